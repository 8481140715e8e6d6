import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillcov.activity import calls_in, observe
from skillcov.model.activity import Code
from skillcov.model.trace import Edit, Event, Execute, Patch, Read, Run, Shell, Trace, Write


def did(*actions, cwd="/app", text="", failing=()):
    events = tuple(
        Event(
            kind="call",
            line=at,
            actions=(Shell(action) if isinstance(action, str) else action,),
            status="error" if at in failing else "ok",
            text=text,
        )
        for at, action in enumerate(actions)
    )
    return observe(Trace(id="t", path="t", format="made-up", events=events, ending="finished", run=Run(cwd=cwd)))


def powershell(command):
    return Shell(command, dialect="powershell")


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("cat a", [(1, None, True)]),
        ("head -5 a", [(1, 5, True)]),
        ("tail -n +7 a | head -n 3", [(7, 3, True)]),
        ("tail -3 a", [(0, 3, True)]),
        ("sed -n '3,9p;20,$p' a", [(3, 7, True), (20, None, True)]),
        ("nl -ba a | sed -n 5,6p", [(5, 2, True)]),
        ("awk 'NR>=2 && NR<=4' a", [(2, 3, True)]),
        ("bat -r 2:4 a", [(2, 3, True)]),
        ("git show HEAD:a", [(1, None, True)]),
        ("cat < a", [(1, None, True)]),
        ("cat a | wc -l", [(1, None, False)]),
        ("cat a > /dev/null", [(1, None, False)]),
        ("x=$(cat a)", [(1, None, False)]),
        (powershell("Get-Content -LiteralPath .\\a -TotalCount 4"), [(1, 4, True)]),
        (powershell("gc a | Select-Object -Skip 2 -First 4"), [(3, 4, True)]),
        (Read("a", 4, 2), [(4, 2, True)]),
    ],
)
def test_reads_and_their_windows(action, expected):
    files = did(action).files
    assert {(use.path, use.mode) for use in files} == {("/app/a", "read")}
    assert [(use.first_line, use.line_count, use.shown) for use in files] == expected


@pytest.mark.parametrize(
    ("actions", "content"),
    [
        (["cat > a <<'E'\n$x\nE"], "$x\n"),
        (["x=1; cat <<-E | tee a\n\t$x \\$x\n\tE"], "1 $x\n"),
        (["echo one > a", "printf '%s\\n' two three >> a"], "one\ntwo\nthree\n"),
        (["{ echo one; echo two; } > a"], "one\ntwo\n"),
        (["echo $UNKNOWN > a"], None),
        (["make > a"], None),
        (["x=$(date); echo $x > a"], None),
        (["cat > a <<E\n$(date)\nE"], None),
        (["echo one > a", "test -f b || echo two > a; ls", "echo three >> a"], None),
        (["echo one >> a"], None),
        (["echo one > b; mv b a"], "one\n"),
        (["cd sub", "echo one > ../a"], "one\n"),
        (["echo 'x x' > a", "sed -i 's/x/y/' a"], "y x\n"),
        (["echo x > a", "sed -i '/x/d' a"], None),
        ([Write("a", "one two"), Edit("/app/a", "two", "2")], "one 2"),
        ([Write("a", "one"), Edit("a", "absent", "2")], None),
        ([Patch("*** Begin Patch\n*** Add File: a\n+one\n*** End Patch")], "one\n"),
        (
            [
                Write("b", "f\nx\ng\nx\n"),
                "apply_patch <<'E'\n*** Begin Patch\n*** Update File: b\n*** Move to: a\n"
                "@@ g\n-x\n+y\n*** End Patch\nE",
            ],
            "f\nx\ng\ny\n",
        ),
        ([powershell("Set-Content -Path a -Value 'one'; 'two' | Add-Content a")], "one\ntwo\n"),
        ([powershell("@'\none\n'@ | Out-File -Encoding utf8 a")], "one\n"),
        ([Execute("from pathlib import Path\nPath('a').write_text('one')", "python")], "one"),
    ],
)
def test_content_after_the_last_change(actions, content):
    assert [use for use in did(*actions).files if use.path == "/app/a"][-1].content == content


def test_an_edit_applies_to_a_file_that_was_read():
    assert did(Read("a"), Edit("a", "two", "2"), text="one\ntwo").files[-1].content == "one\n2\n"


def test_a_failed_write_changes_nothing():
    assert did(Write("a", "x"), Write("a", "y"), Edit("a", "x", "z"), failing={1}).files[-1].content == "z"


LINES = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- c\n", "++ d\n"]), min_size=1, max_size=12)


@given(LINES, LINES, st.integers(0, 2))
def test_a_unified_diff_gives_the_new_file(old, new, context):
    diff = "".join(difflib.unified_diff(old, new, "a/f", "b/f", n=context))
    assert did(Write("f", "".join(old)), Patch(diff)).files[-1].content == "".join(new)


def test_a_windows_file_has_one_path():
    activity = did(Read("d:\\app\\a"), "cat /d/app/a", powershell("gc .\\a"), cwd="D:\\app")
    assert {use.path for use in activity.files} == {"D:/app/a"}


def test_python_touches_files_only_when_it_runs():
    program = "import pandas as pd\nOUT = 'out'\npd.read_csv('in.csv')\nopen(f'{OUT}/r.json', 'w')\n# open('no')"
    uses = did(Write("p.py", program), "python p.py").files
    assert [(use.event, use.mode, use.path) for use in uses[1:]] == [
        (1, "read", "/app/in.csv"),
        (1, "write", "/app/out/r.json"),
    ]


def test_commands_of_scripts_are_not_certain():
    activity = did(
        Write("s.sh", "git push $1"),
        "./s.sh -f",
        "python -c \"import subprocess as s; s.run(['git', 'tag', name]); s.run('ls a', shell=True)\"",
    )
    assert [c.words for c in activity.commands if not c.certain] == [
        ("git", "push", "-f"),
        ("git", "tag", "${name}"),
        ("ls", "a"),
    ]


def test_code_is_found_wherever_it_was_written():
    activity = did(Write("a.go", "x"), Write("a.md", "x"), "python - <<E\ny\nE", "node -e z", Execute("w", "python"))
    assert [(code.language, code.text.strip()) for code in activity.code] == [
        ("go", "x"),
        ("python", "y"),
        ("javascript", "z"),
        ("python", "w"),
    ]


def facts(text, language="python"):
    return calls_in(Code(event=0, position=0, language=language, text=text))


def test_python_facts():
    found = facts(
        '"""Uses eval()."""\nimport numpy as np\nfrom a.b import c as d\nK = -2\nn = 1\nn = 2\n'
        "np.linalg.norm(x, ord=K).round(n)  # exec()\nd('s', np.pi)\n"
    )
    assert found.parsed
    assert found.imports == {"numpy", "a", "a.b", "a.b.c"}
    assert {call.name: [(a.keyword, a.value) for a in call.arguments] for call in found.calls} == {
        "numpy.linalg.norm": [("", None), ("ord", "-2")],
        "numpy.linalg.norm().round": [("", None)],
        "a.b.c": [("", "s"), ("", None)],
    }
    assert "numpy.pi" in found.attributes
    assert found.literals == {"1", "2", "s"}
    assert "eval" not in found.text and "exec" not in found.text


def test_broken_python_is_not_called_parsed():
    assert not facts("def f(:\n").parsed


def test_comments_leave_other_languages_but_strings_stay():
    assert facts('a("http://x") // b\n/* c\n */d', "go").text == 'a("http://x") \n\nd'
