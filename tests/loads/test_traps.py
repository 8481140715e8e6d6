"""Made-up runs that look like a load and are none, or the other way round. Each is tried with and without the skill."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillcov.loads import LoadFinder, missing_lines
from skillcov.model.trace import Delivery, Edit, Event, Execute, Offer, Read, Run, Search, Shell, Trace, Write
from skillcov.skills import skill_from_body

TEXT = """---
name: brew-tea
description: Brew a pot of tea.
---

# Brewing tea

1. Warm the pot before anything else.
2. Use one spoon of leaves for each cup.
3. Never pour boiling water on green tea.

## Serving

Offer milk only with black tea.
"""
LINES = TEXT.splitlines(keepends=True)
BODY = "".join(LINES[5:])
OTHER = "---\nname: bake-bread\ndescription: Bake.\n---\n\n# Bread\n\nKnead the dough for ten minutes.\n"
PATH = "/app/skills/brew-tea/SKILL.md"
SKILL = skill_from_body("brew-tea", TEXT)
MISSING = f"cat: {PATH}: No such file or directory"


def part(first, last=None):
    return "".join(LINES[first - 1 : last])


def numbered(form, first=1, last=None):
    return "".join(form.format(at) + line for at, line in enumerate(LINES[first - 1 : last], first))


def call(action, output="", status="ok", **fields):
    action = Shell(action) if isinstance(action, str) else action
    return Event(kind="call", line=1, actions=(action,), text=output, status=status, **fields)


def said(kind, text):
    return Event(kind=kind, line=1, text=text)


def loads(events, skills, **fields):
    events = tuple(events) if isinstance(events, list) else (events,)
    trace = Trace(id="t", path="t", format="made-up", events=events, ending="finished", run=Run(cwd="/app"), **fields)
    return LoadFinder(skills).find(trace)


def outcomes(events, skills, **fields):
    return [(load.skill, load.status) for load in loads(events, skills, **fields)]


@pytest.fixture(params=[[SKILL], []], ids=["given", "not-given"])
def skills(request):
    return request.param


WHOLE = {
    "read tool": call(Read(PATH), TEXT),
    "lower-case file": call(Read("skills/brew-tea/skill.md"), TEXT),
    "windows read": call(Read("C:\\app\\skills\\brew-tea\\SKILL.md"), "\ufeff" + TEXT.replace("\n", "\r\n")),
    "cat -n": call(f"cat -n {PATH}", numbered("{:6}\t")),
    "nl and sed": call(f"nl -ba {PATH} | sed -n '1,200p'", numbered("{:6}\t")),
    "bat": call(f"bat {PATH}", f"──┬──\n  │ File: {PATH}\n──┼──\n" + numbered("{:4}   │ ") + "──┴──\n"),
    "less": call(f"less {PATH}", TEXT),
    "awk": call(f"awk 'NR<=80 {{print NR\": \"$0}}' {PATH}", numbered("{}: ")),
    "grep for everything": call(f"grep -n '' {PATH}", numbered("{}:")),
    "input redirect": call(f"cat < {PATH}", TEXT),
    "stderr first": call(f"cat 2>/dev/null {PATH}", TEXT),
    "git show": call("git show main:skills/brew-tea/SKILL.md", TEXT),
    "after cd": call("cd skills/brew-tea && cat SKILL.md", TEXT),
    "cd in an earlier call": [call("cd skills/brew-tea"), call("cat ./SKILL.md", TEXT)],
    "variable": call('D=/app/skills/brew-tea; cat "$D/SKILL.md"', TEXT),
    "unknown variable": call('cat "$SKILL_DIR/SKILL.md"', TEXT),
    "root alias": call("sed -n '1,220p' r0/brew-tea/SKILL.md", TEXT),
    "glob of folders": call("cat skills/brew*/SKILL.md", TEXT),
    "glob of files": call("cat skills/brew-tea/*.md", TEXT),
    "find -exec": call("find . -name SKILL.md -exec cat {} +", TEXT),
    "xargs": call("find . -name SKILL.md | grep tea | xargs cat", TEXT),
    "through a variable": call(f'text=$(cat {PATH}); echo "$text"', TEXT),
    "wrapped": call(f"/bin/zsh -lc 'cat {PATH}'", TEXT),
    "python": call(f"python3 -c \"print(open('{PATH}').read())\"", TEXT),
    "python tool": call(Execute(f"print(open('{PATH}').read())", "python"), TEXT),
    "powershell": call(Shell("Get-Content -Raw 'C:\\my app\\brew-tea\\SKILL.md'", dialect="powershell"), TEXT),
    "powershell from bash": call("powershell.exe -Command \"gc 'C:\\s\\brew-tea\\SKILL.md'\"", TEXT),
    "cmd": call(Shell("type skills\\brew-tea\\SKILL.md", dialect="cmd"), TEXT),
    "later command fails": call(f"cat {PATH} && echo --- && false", TEXT + "---\n", "error"),
    "fallback path": call(f"cat a/brew-tea/SKILL.md 2>/dev/null || cat {PATH}", TEXT),
    "two windows": [call(f"sed -n 1,8p {PATH}", part(1, 8)), call(f"sed -n 9,99p {PATH}", part(9))],
    "two windows in a line": call(f"sed -n 1,8p {PATH}; sed -n 9,99p {PATH}", TEXT),
    "frontmatter, then the rest": [call(f"head -4 {PATH}", part(1, 4)), call(f"tail -n +5 {PATH}", part(5))],
    "the end first": [call(Read(PATH, 9, 50), part(9)), call(Read(PATH, 1, 10), part(1, 10))],
    "a rule and a listing after it": call(f"cat {PATH}; echo ---; ls", TEXT + "---\nsrc\n"),
    "a rule before it": call(f"echo ---; cat {PATH}", "---\n" + TEXT),
    "a rule that was never echoed": call(f"cat {PATH} && false && echo ---", TEXT, "error"),
    "colours": call(f"bat -p --color=always {PATH}", "".join(f"\x1b[37m{line[:-1]}\x1b[0m\n" for line in LINES)),
    "then unchanged": [call(Read(PATH), TEXT), call(Read(PATH), "File unchanged since last read.")],
    "arguments withheld": Event(kind="call", line=1, text=TEXT, status="ok"),
    "unknown tool": Event(kind="call", line=1, arguments={"uri": f"file://{PATH}"}, text=TEXT, status="ok"),
    "in tags": said("system", f'<skill id="1">\n{TEXT}</skill>\nBe kind.'),
    "numbered under a banner": call(Read(PATH), f"Here is {PATH}:\n" + numbered("{:05}| ")),
    "read twice": [call(Read(PATH), TEXT), call(Read(PATH), TEXT)],
    "system prompt": said("system", f"Be kind.\n\n{TEXT}"),
    "user prompt": said("user", f"Follow this.\n{TEXT}"),
}


@pytest.mark.parametrize("events", WHOLE.values(), ids=WHOLE)
def test_a_whole_load(events, skills):
    (load,) = loads(events, skills)
    assert (load.skill, load.status, load.seen) == ("brew-tea", "loaded", None)
    assert load.body.strip() == TEXT.strip()


NO_ATTEMPT = {
    "listing": call("ls skills/*/SKILL.md", PATH),
    "frontmatter": call(f"head -n 5 {PATH}", part(1, 5)),
    "half the frontmatter": call(Read(PATH, 1, 3), part(1, 3)),
    "frontmatter and a listing": call(f"head -4 {PATH}; ls", part(1, 4) + "README.md\nsrc\ntests\n"),
    "frontmatter by pattern": call(f"sed -n '/^---/,/^---/p' {PATH}; ls", part(1, 4) + "README.md\nsrc\ntests\n"),
    "title alone": call(f"head -6 {PATH}", part(1, 6)),
    "search hits": call(f"grep -A9 Warm {PATH}", part(8)),
    "search hits from the top": call(f"grep -C7 name: {PATH}", part(1, 9)),
    "search through a pipe": call(f"cat {PATH} | grep tea", part(2, 3)),
    "search tool": call(Search("tea", PATH), TEXT),
    "count": call(f"wc -l < {PATH}", "14"),
    "middle": call(f"sed -n 9,12p {PATH}", part(9, 12)),
    "end": call(f"tail -3 {PATH}", part(12)),
    "discarded": call(f"cat {PATH} > /dev/null && echo ok", "ok"),
    "copied": call(f"cat {PATH} >> notes.md"),
    "powershell count": call(Shell(f"gc {PATH} | Measure-Object -Line", dialect="powershell"), "Lines\n-----\n14"),
    "python count": call(f"python -c \"print(len(open('{PATH}').read()))\"", "240"),
    "diff": call(f"git diff {PATH}", "@@ -0,0 +1,14 @@\n" + "".join("+" + line for line in LINES)),
    "diff context": call(f"git diff {PATH}", "@@ -1,14 +1,15 @@\n" + "".join(" " + line for line in LINES)),
    "written": call(Write(PATH, TEXT), TEXT),
    "edited": call(Edit(PATH, "a", "b"), numbered("{:6}\t")),
    "written with tee": call(f"tee {PATH} <<'E'\n{TEXT}E", TEXT),
    "command only quoted": call(f"echo 'cat {PATH}'", f"cat {PATH}"),
    "command in a heredoc": call(f"cat > todo.txt <<E\ncat {PATH}\nE"),
    "backup": call(f"cat {PATH}.bak", TEXT),
    "another file of the skill": call("cat skills/brew-tea/MY-SKILL.md", "# Notes\n\nOne.\nTwo.\n"),
    "a log that quotes it": call("cat old-run.log", f"Launching skill: brew-tea\n{TEXT}"),
    "frontmatter and a rule": call(f"head -4 {PATH}; echo ---; ls", part(1, 4) + "---\na\nb\nc\n"),
    "survey of frontmatter": call("head -5 skills/*/SKILL.md", f"==> a <==\n{part(1, 5)}\n==> b <==\n{part(1, 5)}"),
    "survey in a loop": call(
        'for f in */SKILL.md; do echo "$f"; head -4 "$f"; done', f"a\n{part(1, 4)}b\n{part(1, 4)}"
    ),
    "survey by find": call("find . -name SKILL.md -print -exec head -4 {} \\;", f"a\n{part(1, 4)}b\n{part(1, 4)}c"),
    "survey by xargs": call("ls */SKILL.md | xargs head -5; ls", part(1, 5) + "README.md\n"),
    "frontmatter by a program": call("kitchen skills list; ls", part(1, 5) + "README.md\n"),
    "survey by awk": call(f"awk '/^---$/{{n++; next}} n==1' {PATH}", part(2, 3)),
    "user quotes it with a margin": said("user", "".join("> " + line for line in LINES)),
    "assistant recites it": said("assistant", TEXT),
    "summary recites it": said("compaction", TEXT),
    "user quotes a load": said("user", f"It said: Launching skill: brew-tea\nBase directory for this skill: {PATH}"),
    "catalog of frontmatter": said("system", part(1, 5) + OTHER.partition("\n#")[0]),
    "a page with frontmatter": call("make page", "---\nname: about\ndescription: Us.\n---\n\nWe sell tea.\n"),
}


@pytest.mark.parametrize("events", NO_ATTEMPT.values(), ids=NO_ATTEMPT)
def test_not_even_an_attempt(events, skills):
    assert loads(events, skills) == ()


FELL_SHORT = {
    "missing": (call(f"cat {PATH}", MISSING, "error"), "failed", "No such file"),
    "masked": (call(f"cat {PATH} || true", MISSING), "failed", "No such file"),
    "silenced": (call(f"cat {PATH} 2>/dev/null || echo none", "none"), "failed", ""),
    "masked by a listing": (call(f"cat {PATH}; ls", f"{MISSING}\na\nb\nc\n"), "failed", "No such file"),
    "silenced, with another file": (call(f"cat {PATH} 2>/dev/null; cat agent.md", OTHER), "failed", ""),
    "error as text": (call(Read(PATH), f"Error: File '{PATH}' not found", "unknown"), "failed", "not found"),
    "denied": (call(f"cat {PATH}", "The user said no.", "denied"), "failed", "said no"),
    "record cut": (call(Read(PATH), "", "unanswered"), "unresolved", "no result"),
    "output cut before it": (call(f"make; cat {PATH}", "cc a.c\ncc b.c\ncc", truncated=True), "unresolved", "cut"),
}


@pytest.mark.parametrize(("event", "status", "reason"), FELL_SHORT.values(), ids=FELL_SHORT)
def test_an_attempt_that_fell_short(event, status, reason, skills):
    (load,) = loads(event, skills)
    assert (load.skill, load.status) == ("brew-tea", status)
    assert load.reason and reason in load.reason


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (f"cat skills/bake-bread/SKILL.md {PATH}", OTHER + TEXT),
        (f"cat skills/bake-bread/SKILL.md {PATH}", OTHER.rstrip() + TEXT),
        ("cat skills/*/SKILL.md", OTHER + TEXT),
        ("head -99 skills/{bake-bread,brew-tea}/SKILL.md", f"==> a <==\n{OTHER}\n==> b <==\n{TEXT}"),
        (
            'for s in bake-bread brew-tea; do echo "== $s"; cat skills/$s/SKILL.md; done',
            f"== bake-bread\n{OTHER}== brew-tea\n{TEXT}",
        ),
    ],
)
def test_several_skills_in_one_command(command, output, skills):
    found = loads(call(command, output), skills)
    assert [(load.skill, load.body.strip()) for load in found] == [
        ("bake-bread", OTHER.strip()),
        ("brew-tea", TEXT.strip()),
    ]


def test_one_of_two_files_is_missing(skills):
    event = call(f"cat {PATH} skills/bake-bread/SKILL.md", f"{MISSING}\n{OTHER}", "error")
    assert sorted(outcomes(event, skills)) == [("bake-bread", "loaded"), ("brew-tea", "failed")]


@pytest.mark.parametrize("name", ["brew-tea-2", "brew_tea", "brew", "my-brew-tea", "brew-teа"])
def test_look_alike_names_stay_apart(name):
    event = call(Read(f"skills/{name}/SKILL.md"), TEXT.replace("brew-tea", name))
    assert outcomes(event, [SKILL]) == [(name, "loaded")]


@pytest.mark.parametrize("name", ["kitchen:tea", "TEA", "brew-tea", "Kitchen:Brew-Tea"])
def test_a_delivery_is_matched_by_any_of_its_names(name):
    delivery = Delivery(name=name, status="loaded", route="tool", event=0, body=BODY)
    found = outcomes(call(Search("x"), BODY), [skill_from_body("tea", TEXT)], deliveries=(delivery,))
    assert found == [("tea", "loaded")]


def test_the_folder_names_the_skill():
    assert outcomes(call("ls; cat skills/tea/SKILL.md", "a\n" + TEXT), []) == [("tea", "loaded")]


def test_what_a_skill_shows_as_examples_stays_in_it():
    text = f"{TEXT}\n```\n1: one\n2: two\n{OTHER}```\n"
    for command in (f"cat {PATH}", f"cat {PATH}; true", f"cat {PATH}; make -s"):
        assert [(load.skill, load.body) for load in loads(call(command, text), [])] == [("brew-tea", text)]


def test_a_format_without_outputs_leaves_a_read_unresolved(skills):
    found = outcomes(call(Read(PATH), "", "ok"), skills, blind=frozenset({"outputs"}))
    assert found == [("brew-tea", "unresolved")]


@given(st.integers(0, len(TEXT)))
def test_output_cut_anywhere_is_never_a_whole_load_and_never_drift(length):
    for load in loads(call(f"cat {PATH}", TEXT[:length], truncated=True), [SKILL]):
        assert load.status != "loaded" or load.seen
        assert not missing_lines(SKILL, load)


@given(st.lists(st.sampled_from([*LINES, MISSING + "\n", "1\t---\n", "2\t\n", "…3 tokens truncated…"])), st.booleans())
def test_no_output_breaks_the_search(lines, truncated):
    commands = [f"cat {PATH}", f"nl {PATH} | tail -n +3; echo ---; cat */SKILL.md", f"tail {PATH}", "make"]
    events = [call(command, "".join(lines), truncated=truncated) for command in commands]
    for skills in ([], [SKILL]):
        assert all(load.body.strip() or load.reason for load in loads(events, skills))


def test_a_skill_without_frontmatter():
    assert loads(call(f"cat {PATH}", BODY), [])[0].body == BODY


@pytest.mark.parametrize("viewer", ["tail -n +5", "sed '1,/^---/d'", "awk 'n>1; /^---/{n++}'"])
def test_a_body_read_past_its_frontmatter(viewer, skills):
    assert outcomes(call(f"{viewer} {PATH}", part(5)), skills) == [("brew-tea", "loaded")]


@pytest.mark.parametrize("output", [TEXT, BODY])
def test_a_program_prints_a_given_skill(output):
    (load,) = loads(call("kitchen skills get tea", output), [SKILL])
    assert (load.skill, load.route, load.seen) == ("brew-tea", "output", None)


def test_a_program_prints_a_skill_of_the_catalog():
    assert outcomes(call("kitchen show tea", TEXT), [], catalog=(Offer("brew-tea"),)) == [("brew-tea", "loaded")]


def test_a_preload_without_frontmatter():
    assert loads(said("system", f"<rules>\n{BODY}</rules>\nBe kind."), [SKILL])[0].route == "preload"


@pytest.mark.parametrize(
    ("events", "seen"),
    [
        (call(f"head -9 {PATH}", part(1, 9)), ((1, 9),)),
        (call(f"head -c {len(part(1, 9))} {PATH}", part(1, 9)), ((1, 9),)),
        (call(f"sed -n '1,/spoon/p' {PATH}", part(1, 9)), ((1, 9),)),
        (call(f"sed -n '1,8p;12,13p' {PATH}", part(1, 8) + part(12, 13)), ((1, 8), (12, 13))),
        (call(f"cat {PATH}", part(1, 9) + "3. Never po", truncated=True), ((1, 9),)),
    ],
)
def test_the_lines_of_a_partial_read(events, seen, skills):
    (load,) = loads(events, skills)
    assert load.seen == seen
    assert not missing_lines(SKILL, load)


def test_a_program_piped_into_head_may_have_printed_only_part():
    (load,) = loads(call("kitchen show tea | head -9", part(1, 9)), [SKILL])
    assert (load.seen, missing_lines(SKILL, load)) == (((1, 9),), set())


def test_output_cut_in_the_middle():
    (load,) = loads(
        call(f"cat {PATH}", part(1, 8) + "2. U…9 tokens truncated…tea.\n" + part(11), truncated=True), [SKILL]
    )
    assert load.seen == ((1, 8), (11, 14))
    assert not missing_lines(SKILL, load)


def test_subagents_and_compactions_start_new_loads(skills):
    events = [call(Read(PATH), TEXT), call(Read(PATH), TEXT, actor="a"), said("compaction", ""), call(Read(PATH), TEXT)]
    assert [(load.event, load.actor) for load in loads(events, skills)] == [(0, ""), (1, "a"), (3, "")]


@pytest.mark.parametrize(
    ("event", "missing"),
    [
        (call(Read(PATH), TEXT.replace(LINES[8], "")), {9}),
        (call(Read(PATH), part(1, 10)), {12, 14}),
        (call(Read(PATH, 1, 10), part(1, 10).replace("one spoon", "two spoons")), {9}),
        (call(Read(PATH), TEXT.replace("one spoon ", "one spoon\n   ").replace("Brew a pot", "Make a pot")), set()),
    ],
)
def test_drift_is_told_from_partial_reading(event, missing):
    assert missing_lines(SKILL, loads(event, [SKILL])[0]) == missing


def test_what_a_harness_fills_in_is_no_drift():
    skill = skill_from_body("brew-tea", TEXT + "Serve $ARGUMENTS from ${SKILL_DIR}/pot at !`date`.\nThank $1 twice.\n")
    delivery = Delivery(
        name="brew-tea", status="loaded", route="slash", event=0, body=BODY + "Serve us from /s/pot at 5."
    )
    assert missing_lines(skill, loads(said("user", "/brew-tea"), [skill], deliveries=(delivery,))[0]) == {16}
