"""What was not judged never helps a gate, and a split never changes a result."""

import tempfile

from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import MadeUp
from msgspec.structs import replace
from project import BAD, GOOD, SKILL, Project

import skillcov

OTHER = "# Tidy\n\n- Run `make tidy`.\n- Never run `git clean`.\n"
STEPS = {
    **{text: lambda run, text=text: run.shell(text) for text in (*GOOD, *BAD, "make tidy", "git clean -fd")},
    "failing check": lambda run: run.shell("python scripts/links.py", exit=1),
    "load": lambda run: run.load("publish", SKILL),
    "read": lambda run: run.read("skills/publish/SKILL.md", SKILL),
    "refused": lambda run: run.refused("publish"),
    "other": lambda run: run.load("tidy", OTHER),
    "other, later version": lambda run: run.load("tidy", OTHER + "- Run `make site`.\n"),
    "say": lambda run: run.say("On it."),
}
GATES = [
    {"require": "publish"},
    {"forbid": "publish"},
    *({"min_coverage": percent} for percent in (30, 60, 100)),
    *({"min_following": level} for level in ("minimally", "partially", "mostly", "fully")),
]
steps = st.lists(st.sampled_from(sorted(STEPS)), max_size=6)
runs = st.lists(st.one_of(steps, steps.map(lambda rest: ["load", *rest])), min_size=1, max_size=3)


def saved(project, scripts):
    files = []
    for script in scripts:
        run = MadeUp().user("Publish the site.")
        for step in script:
            STEPS[step](run)
        files.append(project.add(run.finish()))
    return files


def failing(report, gates=GATES):
    return {str(gate) for gate in gates if report.gated(**gate).status}


@given(runs, st.randoms(use_true_random=False))
def test_unjudging_a_verdict_never_turns_a_gate_green(scripts, random):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        saved(project, scripts)
        report = project.check()
    fewer = tuple(replace(v, verdict="unjudged") if random.random() < 0.4 else v for v in report.results.verdicts)
    assert failing(report) <= failing(skillcov.Report(replace(report.results, verdicts=fewer)))


def damaged(data):
    lines = data.splitlines(keepends=True)
    for count, line in enumerate(lines):
        before, after = b"".join(lines[:count]), b"".join(lines[count + 1 :])
        yield from (before, before + line[:1], before + line[:25], before + line[:-3])
        yield before + line[: len(line) // 2] + b"\n" + after
    yield b"\0" * len(data)


@settings(max_examples=25)
@given(runs)
def test_cutting_or_ruining_a_trace_never_turns_a_gate_green(scripts):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        file = saved(project, scripts)[0]
        before = failing(project.check())
        gates = [gate for gate in GATES if str(gate) in before]
        for data in damaged(file.read_bytes()):
            file.write_bytes(data)
            assert before == failing(project.check(), gates), data


@settings(max_examples=30)
@given(st.lists(st.tuples(steps, st.sets(st.integers(0, 2), min_size=1)), min_size=1, max_size=5))
def test_combining_any_split_equals_the_single_run(placed):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        files = saved(project, [script for script, _ in placed])
        shards = [project.root / f"{number}.json" for number in range(3)]
        for number, shard in enumerate(shards):
            own = [file for file, (_, homes) in zip(files, placed, strict=True) if number in homes]
            skillcov.check(own, skills=project.skills, require="publish").write(json=shard)
        assert skillcov.combine(shards).results == project.check(require="publish").results
