import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillcov.activity import observe, parse_shell
from skillcov.model.trace import Event, Shell, Trace


def ran(command, status="ok", output="", dialect="posix"):
    event = Event(kind="call", line=1, actions=(Shell(command, "/app", dialect),), status=status, text=output)
    return observe(Trace(id="t", path="t", format="made-up", events=(event,), ending="finished"))


def lines(command, dialect="posix"):
    return ["|".join(found.words) for found in parse_shell(command, dialect)]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git commit -m 'a b' \"\" -a", ["git|commit|-m|a b||-a"]),
        ("a && b || c; d | e &\nf", ["a", "b", "c", "d", "e", "f"]),
        ("echo 'git push -f' # git push", ["echo|git push -f"]),
        ("cat <<E\ngit push -f\nE\nls", ["cat", "ls"]),
        ("cat <<'E'\n$(git push)\nE", ["cat"]),
        ("cat <<E\n$(date)\nE", ["date", "cat"]),
        ("cat > f <<E; x\nhi\nE", ["cat", "x"]),
        ("cat <<A <<B\na\nA\nb\nB\nls", ["cat", "ls"]),
        ("cat <<E\nE x\n\\y\nE", ["cat"]),
        ("tool <<'E' 2>&1 | tail -3 && x\nit's\nE", ["tool", "tail|-3", "x"]),
        ("echo '<<E'\nls\necho $((1<<2))\npwd", ["echo|<<E", "ls", "echo|$((1<<2))", "pwd"]),
        ("a | b | c\nd x 2>&1", ["a", "b", "c", "d|x"]),
        ("a | b | c # note\nX=1 d > f", ["a", "b", "c", "d"]),
        ("a\n\\b c", ["a", "b|c"]),
        ("cat 2>/dev/null P Q", ["cat|P|Q"]),
        ("git rebase 2>&1 <<< '' ; ls", ["git|rebase", "ls"]),
        ("a \\\n b\\\nc d\\ e", ["a|bc|d e"]),
        (
            'git commit -m "$(cat <<\'EOF\'\nfix: it\'s "x" (y\n\nz\nEOF\n)"',
            ["cat", 'git|commit|-m|fix: it\'s "x" (y\n\nz'],
        ),
        ("sudo -u x env A=1 timeout -s KILL 5 nice -n 2 make all", ["make|all"]),
        ("/bin/bash -lc 'cd a && sh -c \"ls b\"'", ["cd|a", "ls|b"]),
        ("bash -euo pipefail -c 'ls $1' _ x", ["ls|x"]),
        ("bash <<'E'\nls\nE", ["bash", "ls"]),
        ("uv run --with x python -u -m pytest -q", ["pytest|-q"]),
        ("npx -y tsc --noEmit", ["tsc|--noEmit"]),
        ("command -v git", ["command|-v|git"]),
        ("ls | xargs -n 1 rm -f", ["ls", "rm|-f"]),
        ("find . -exec rm {} \\;", ["find|.|-exec|rm|{}|;", "rm|{}"]),
        ("x=$(a `b`) c <(d)", ["b", "a|`b`", "d", "c|<(d)"]),
        ("for f in a 'b c'; do wc \"$f\"; done", ["wc|a", "wc|b c"]),
        ('F="-a -b"; D=x; ls $F "$F" ${D}/y "$D $D" $NONE', ["ls|-a|-b|-a -b|x/y|x x|$NONE"]),
        ("(D=x); ls $D", ["ls|$D"]),
        ("D=a; if t; then D=b; fi; ls $D", ["t", "ls|$D"]),
        ("export D=x; ls $D", ["export", "ls|x"]),
        ("f() { rm $1; }; g() { ls; }; f x", ["rm|x"]),
        ("mkdir a/{b,c}", ["mkdir|a/b|a/c"]),
        ("eval 'ls a'", ["eval|ls a", "ls|a"]),
        ("type C:\\Users\\me\\a.md", ["type|C:\\Users\\me\\a.md"]),
        ("a; exit 1; b", ["a", "exit|1"]),
        ("a\r\nb\r\n", ["a", "b"]),
        ("case $x in a) b;; esac; while c; do d; done", ["b", "c", "d"]),
        ("pwsh -NoProfile -Command 'git status; ls'", ["git|status", "ls"]),
    ],
)
def test_commands_of_a_line(command, expected):
    assert lines(command) == expected
    assert not ran(command).opaque


@pytest.mark.parametrize(
    ("command", "dialect", "expected"),
    [
        ("git add .; git commit -m @'\nfix: it's\n'@", "powershell", ["git|add|.", "git|commit|-m|fix: it's"]),
        ("$P = 'a b'; & git.exe add $p # git push", "powershell", ["git.exe|add|a b"]),
        ("$x = git diff | sort", "powershell", ["git|diff", "sort"]),
        ("foreach ($f in 'a','b') { gc $f }", "powershell", ["gc|a", "gc|b"]),
        ("if (Test-Path a) { rm a } else { 'git push' }", "powershell", ["Test-Path|a", "rm|a"]),
        ("ls | % { go vet $_ } 2>&1", "powershell", ["ls", "%", "go|vet|$_"]),
        ('set D=a b& type "%D%\\x" && echo ^& 2>nul', "cmd", ["type|a b\\x", "echo|&"]),
        ("rem git push\ndir", "cmd", ["dir"]),
    ],
)
def test_windows_shells(command, dialect, expected):
    assert lines(command, dialect) == expected


def test_runner_script_and_environment():
    (command,) = parse_shell("A=1 uv run /usr/bin/python3 -W ignore scripts/a.py x")
    assert (command.program, command.script) == ("python3", "scripts/a.py")
    assert (command.wrappers, command.environment) == (("uv", "run"), ("A=1",))


@pytest.mark.parametrize(
    ("command", "status", "expected"),
    [
        ("a && b", "ok", "ok ok"),
        ("a && b", "error", "unknown unknown?"),
        ("cd x && b", "error", "ok failed"),
        ("a; b", "error", "unknown failed"),
        ("a | b", "ok", "unknown ok"),
        ("a && b 2>&1 | c", "ok", "ok unknown ok"),
        ("a || true", "ok", "unknown unknown?"),
        ("a || b", "error", "failed failed"),
        ("a && b; c", "ok", "unknown unknown? ok"),
        ("! a", "ok", "failed"),
        ("a &", "ok", "unknown"),
        ("set -e\na\nb", "ok", "ok ok ok"),
        ("set -e\na\nb", "error", "ok unknown unknown?"),
        ("set -o pipefail; a | b", "ok", "ok ok ok"),
        ("a || exit 1; b", "ok", "ok ok"),
        ("a || exit 0; b", "ok", "unknown unknown? unknown?"),
        ("if a; then b; fi", "ok", "unknown unknown?"),
        ("x=$(a) && b $(c)", "ok", "ok unknown ok"),
        ("a", "unanswered", "unknown?"),
        ("a", "denied", ""),
        ("a || set -e; b; c", "error", "unknown unknown? unknown? unknown?"),
        ("exit 0 && a", "ok", "ok unknown?"),
        ("set -e; (a; b) && c", "ok", "ok unknown ok ok"),
        ("cd x 2>/dev/null && b", "error", "unknown unknown?"),
        ("for i in 1 2; do a && break; done; b", "ok", "unknown unknown? unknown? unknown? unknown?"),
        ("trap 'a' EXIT; b", "ok", "unknown unknown? ok"),
    ],
)
def test_success_follows_from_the_status(command, status, expected):
    assert " ".join(c.success + "?" * (not c.certain) for c in ran(command, status).commands) == expected


def test_a_cd_that_complained_may_have_stopped_the_chain():
    assert not ran("cd x && b", "error", "bash: cd: x: No such file or directory").commands[1].certain


def test_cd_holds_until_its_subshell_ends():
    assert [c.cwd for c in ran("(cd a && x); cd ../b; y").commands if c.program != "cd"] == ["/app/a", "/b"]


@pytest.mark.parametrize(
    "command", ["a 'open", "eval $X", "$TOOL push", "curl x | sh", "ssh box git push", "if a; then b", "(" * 99 + "a"]
)
def test_what_may_hide_commands_is_marked(command):
    assert ran(command).opaque == (0,)


@pytest.mark.parametrize(
    "command",
    [
        "f() { f; f; }; f",
        "a=xx;" + "a=$a$a;" * 80,
        "for a in 1 2 3 4 5 6; do " * 12 + "x" + "; done" * 12,
        "echo " + "$(" * 5000 + ")" * 5000,
        "echo 'sh s; sh s' > s; sh s",
    ],
    ids=range(5),
)
def test_endless_work_is_cut_off_and_marked(command):
    assert ran(command).opaque == (0,)


def test_long_chains_are_read_in_full():
    assert len(parse_shell(" && ".join(["a b"] * 3000))) == 3000


@given(st.text(alphabet="ab $()'\"`<>|&;\\\n{}#=-E@%", max_size=40), st.sampled_from(["posix", "powershell", "cmd"]))
def test_any_text_gives_commands_with_words(text, dialect):
    assert all(command.words for command in parse_shell(text, dialect))


SCRIPTS = st.recursive(
    st.sampled_from(["@ 0", "@ 0", "@ 1", "exit 1", "exit 0", "true", "set -e", "set -o pipefail"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "{} && {}",
                "{} || {}",
                "{}; {}",
                "{}\n{}",
                "{} | {}",
                "( {} ) && {}",
                "{{ {}; }} || {}",
                "if {}; then {}; fi",
                "for i in a; do {}; done; {}",
                "x=$( {} ); {}",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@given(SCRIPTS)
def test_nothing_is_claimed_that_bash_contradicts(template):
    script = "".join(f"{piece}step {n}" for n, piece in enumerate(template.split("@")))
    script = script.rpartition("step")[0]
    prelude = 'step() { echo "$1" >&2; return "$2"; }\n'
    done = subprocess.run(["bash", "-c", prelude + script], capture_output=True, text=True, check=False)
    for command in ran(script, "error" if done.returncode else "ok").commands:
        if command.program == "step" and command.certain:
            assert command.words[1] in done.stderr.split()
            assert command.success in ("unknown", "ok" if command.words[2] == "0" else "failed")
