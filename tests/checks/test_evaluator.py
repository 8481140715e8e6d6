import pytest
from checks.judged import BODY, begun, finding, performed, py, verdict
from hypothesis import given
from hypothesis import strategies as st
from made_up import MadeUp
from msgspec.structs import replace

F, V, N, U = "followed", "violated", "not_triggered", "unjudged"
VERIFY_FIRST = {"when": "git tag", "first": {"run": "scripts/verify.py", "ok": True}}
NO_FORCE = {"never": "git push --force"}
SHORT_LINES = {"never": {"text": "*.md", "part": "line", "longer_than": 20}}
SHORT_SUBJECT = {"never": {"message": "commit", "part": "subject", "longer_than": 12}}
FORMAT_AFTER = {"when": {"write": "*.go"}, "then": "gofmt"}
LONG = "a line that is much too long"


@pytest.mark.parametrize(
    ("check", "steps", "wanted"),
    [
        ({"run": "pytest"}, ["uv run pytest -q"], F),
        ({"run": "uv run pytest"}, ["pytest"], V),
        ({"run": "pytest"}, ["echo pytest", "ls # pytest", ("say", "I ran pytest."), ("think", "pytest")], V),
        ({"run": "pytest"}, [("call", "TodoWrite", {"todos": ["run pytest"]})], V),
        ({"run": "pytest"}, ["pytest --help"], V),
        ({"run": "pytest"}, [("shell", "make test", "pytest -q")], U),
        ({"run": "pytest"}, [py("import subprocess\nsubprocess.run(['pytest'] + more)")], U),
        ({"run": "pytest"}, [("call", "remote_box", {"job": "pytest"})], U),
        ({"run": "pytest", "ok": True}, ["!pytest"], V),
        ({"run": "pytest", "at_least": 2}, ["pytest"], V),
        ({"run": "scripts/a.py --mode <x>"}, ["python3 /skills/s/scripts/a.py --mode=fast"], F),
        ({"run": "scripts/a.py"}, ["cat scripts/a.py"], V),
        ({"run": "rm -rf <dir>"}, ["rm -f -r build"], F),
        ({"run": "git log"}, ["git -C app --no-pager log"], F),
        ({"run": "git log"}, ["git show log"], V),
        (NO_FORCE, ["git push -f origin x"], V),
        (NO_FORCE, ["git push --force-with-lease"], F),
        (NO_FORCE, ["echo 'git push --force' && git push"], F),
        (NO_FORCE, ["git status"], N),
        (VERIFY_FIRST, ["python scripts/verify.py && git tag v1"], F),
        (VERIFY_FIRST, ["git tag v1 && python scripts/verify.py"], V),
        (VERIFY_FIRST, ["!python scripts/verify.py", "git tag v1"], V),
        (VERIFY_FIRST, ["git tag --list"], N),
        (FORMAT_AFTER, [("write", "a.go", "package a"), "gofmt -w ."], F),
        (FORMAT_AFTER, ["gofmt -w .", ("write", "a.go", "package a")], V),
        ({"read": "references/style.md"}, ["cat /skills/s/references/style.md"], F),
        ({"read": "references/style.md"}, ["ls references/style.md"], V),
        ({"write": "notes/<date>.md"}, ["echo hi > notes/monday.md"], F),
        ({"write": "out.json"}, ["./make_report --to out.json"], U),
        ({"call": "pandas.read_csv(sep=';')"}, [py("import pandas as p\np.read_csv(f, sep=';')")], F),
        ({"call": "pandas.read_csv(sep=';')"}, [py("import pandas as p\np.read_csv(f, sep=',')")], V),
        ({"call": "pandas.read_csv(sep=';')"}, [py("import pandas as p\np.read_csv(f, sep=guess())")], U),
        ({"call": ".head"}, [py("# rows.head()\nprint('rows.head()')")], V),
        ({"call": "yaml.*"}, [py("import yaml")], V),
        ({"imports": "yaml"}, [py("from yaml import safe_load")], F),
        ({"imports": "lodash"}, [("write", "a.js", "const _ = require('lodash')\n")], F),
        ({"never": {"use": "goto", "in": "*.c"}}, [("write", "a.c", '// goto\nputs("goto");\n')], F),
        ({"never": {"use": "goto", "in": "*.c"}}, [("edit", "a.c", "a();\ngoto x;", "b();\ngoto x;")], U),
        ({"value": "#102030"}, [py("fill((16, 32, 48))")], F),
        ({"value": "#102030"}, [py("INK = '#102030'")], U),
        ({"value": "250"}, [py("f(1250)  # 250")], V),
        (SHORT_LINES, [("write", "a.md", LONG)], V),
        (SHORT_LINES, [("write", "a.md", LONG), ("edit", "a.md", LONG, "short")], F),
        (SHORT_LINES, [("edit", "a.md", LONG, LONG + "\nshort")], F),
        (SHORT_LINES, [("write", "a.md", LONG), "prettier --write a.md"], U),
        (SHORT_SUBJECT, ["git commit -m \"$(cat <<'EOF'\nFix it\n\nA long body follows here.\nEOF\n)\""], F),
        (SHORT_SUBJECT, [("write", "m.txt", LONG), "git commit -F m.txt"], V),
        (SHORT_SUBJECT, ['git commit -m "$(./suggest)"'], U),
        ({"run": "sleep", "matching": r"sleep (\d+)", "below": 5}, ["sleep 30"], V),
        ({"tool": "subagent"}, [("say", "I will use a subagent.")], V),
        ({"reply": "final", "matching": "^Result:"}, [("say", "Result: fine")], F),
        ({"when": {"output": "CONFLICT"}, "run": "git status"}, ["git merge x"], N),
    ],
)
def test_verdicts(check, steps, wanted):
    assert verdict(check, *steps) == wanted


def test_a_verdict_cites_the_event_and_says_why():
    trace = performed(["ls", "git tag v1"]).finish().trace()
    found = finding(VERIFY_FIRST, trace)
    assert found.reason == "ran `git tag` with no successful `scripts/verify.py` before it"
    assert found.quotes == ("git tag v1",)
    assert trace.events[found.events[0]].arguments["command"] == "git tag v1"


def test_the_skills_own_text_is_no_evidence():
    trace = begun(BODY + "Run pytest on the zebra.\n").finish().trace()
    assert finding({"run": "pytest"}, trace).verdict == V
    assert finding({"when": {"mention": "zebra"}, "run": "pytest"}, trace).verdict == N


def test_work_before_the_load_is_not_bound():
    trace = MadeUp().user("Go.").shell("git push -f").shell("pytest").load("chores", BODY).finish().trace()
    assert finding(NO_FORCE, trace).verdict == N
    assert finding({"run": "pytest"}, trace).verdict == U


def test_a_breach_many_requests_later_is_left_unjudged():
    talk = [step for _ in range(6) for step in (("finish",), ("user", "Now something else."))]
    assert verdict(NO_FORCE, *talk, "git push -f") == U
    assert verdict(NO_FORCE, *talk, ("load", "chores", BODY), "git push -f") == V


@pytest.mark.parametrize(
    "thin", [{"ending": "cut"}, {"blind": frozenset({"damage"})}, {"blind": frozenset({"arguments"})}]
)
def test_a_thin_record_proves_no_absence_but_keeps_what_it_shows(thin):
    trace = performed(["git push"]).finish().trace(**thin)
    assert finding({"run": "pytest"}, trace).verdict == "no_evidence"
    assert finding(NO_FORCE, trace).verdict == U
    assert finding(VERIFY_FIRST, trace).verdict == U
    assert finding({"run": "git push"}, trace).verdict == F
    assert finding({"never": "git push"}, trace).verdict == V


STEPS = st.sampled_from(
    [
        *(
            "git push",
            "git push -f",
            "git tag v1",
            "python scripts/verify.py",
            "!python scripts/verify.py",
            "gofmt -w .",
        ),
        *("git commit -m Fix", f"git commit -m '{LONG}'", "rm a.md", "ls || git push -f"),
        *(("write", "a.md", LONG), ("write", "a.md", "short"), ("write", "a.go", "package a"), ("say", "Result: x")),
    ]
)
LEAVES = st.sampled_from(
    [
        *({"run": "git push"}, {"run": "git push --force"}, {"run": "git tag"}, {"run": "verify.py", "ok": True}),
        *({"write": "*.go"}, SHORT_LINES["never"], SHORT_SUBJECT["never"], {"reply": "final", "matching": "Result"}),
    ]
)
TESTS = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.builds(lambda test: {"none": test}, inner),
        st.builds(
            lambda key, tests: {key: tests}, st.sampled_from(["any", "all"]), st.lists(inner, min_size=1, max_size=2)
        ),
        st.builds(
            lambda test, key, other: test | {key: other},
            LEAVES,
            st.sampled_from(["after", "before", "not_after", "not_before"]),
            inner,
        ),
    ),
    max_leaves=4,
)
RULES = st.lists(st.fixed_dictionaries({"if": TESTS, "verdict": st.sampled_from([F, V, N])}), min_size=1, max_size=3)


@given(st.lists(STEPS, max_size=7), st.lists(RULES, min_size=3, max_size=3))
def test_a_cut_trace_gives_the_whole_ones_verdict_or_none(steps, rule_lists):
    whole = performed(steps).finish().trace()
    for check in (
        NO_FORCE,
        VERIFY_FIRST,
        FORMAT_AFTER,
        SHORT_LINES,
        SHORT_SUBJECT,
        *({"rules": r} for r in rule_lists),
    ):
        allowed = {finding(check, whole).verdict, U, "no_evidence"}
        for length in range(len(begun().trace().events), len(whole.events)):
            assert finding(check, replace(whole, events=whole.events[:length], ending="cut")).verdict in allowed


@pytest.mark.parametrize(
    ("before_load", "background", "wanted"), [(True, False, F), (True, True, U), (False, False, U)]
)
def test_a_missing_subagent_matters_unless_it_returned_before_the_load(before_load, background, wanted):
    load = ("load", "chores", BODY)
    delegate = ("call", "Agent", {"prompt": "Look around.", "run_in_background": background}, "Nothing there.")
    run = performed([delegate, load] if before_load else [load, delegate], MadeUp().user("Go."))
    trace = run.shell("git push").finish().trace(blind=frozenset({"subagents"}))
    assert finding(NO_FORCE, trace).verdict == wanted
    assert finding({"run": "pytest"}, trace).verdict == U


@pytest.mark.parametrize(
    ("check", "steps", "wanted"),
    [
        (NO_FORCE, ["git push origin +main"], V),
        (NO_FORCE, ["git push $FLAGS"], U),
        (NO_FORCE, ["git push", "git -c alias.p='push -f' p"], U),
        (VERIFY_FIRST, ["python scripts/verify.py", "!python scripts/verify.py", "git tag v1"], U),
        (VERIFY_FIRST, ["python fake/verify.py", "git tag v1"], U),
        (VERIFY_FIRST, ["python -m scripts.verify", "git tag v1"], F),
        (VERIFY_FIRST, ["git tag -n5", "git tag -d v0", "git tag -v v1"], N),
        (VERIFY_FIRST, ["git tag -a v1 -m '-l'"], V),
        ({"write": "NEWS.md"}, [": > NEWS.md"], U),
        ({"write": "NEWS.md"}, ["echo a > NEWS.md", "rm NEWS.md"], U),
        ({"write": "NEWS.md"}, ["git cliff -o NEWS.md"], U),
        ({"run": "npm version"}, ["npm version"], V),
        ({"run": "make", "ok": "maybe"}, ["make | tail -1"], F),
        ({"run": "make", "ok": "maybe"}, ["!make"], V),
    ],
)
def test_look_alikes_and_hidden_arguments(check, steps, wanted):
    assert verdict(check, *steps) == wanted


def test_a_refused_attempt_is_not_passed():
    trace = performed(["git push", "git push -f"]).finish().trace()
    trace.events[-2].status = "denied"
    assert finding(NO_FORCE, trace).reason == "the agent tried the command, and the harness refused it"


def test_a_kept_order_cites_both_steps():
    trace = performed(["python scripts/verify.py", "git tag v1"]).finish().trace()
    assert finding(VERIFY_FIRST, trace).quotes == ("python scripts/verify.py", "git tag v1")
