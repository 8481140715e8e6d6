import json
from functools import reduce
from itertools import combinations
from operator import or_
from pathlib import Path

import pytest
from batch_replies import through_files
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from project import GOOD, RULES, VAGUE_RULE, command, idle, publishing

import skillcov
from skillcov.analysis.gaps_cover import least_sets
from skillcov.cases import read_cases
from skillcov.model.skill import Constraint
from skillcov.running.giveaway import giveaway


def kinds(found):
    return [(gap.constraint.id, gap.kind) for gap in found.gaps]


def test_gaps_are_named_and_ranked(project):
    project.write("skills/publish/evals/constraints.yaml", RULES + VAGUE_RULE)
    project.add(publishing("make site").finish())
    assert kinds(skillcov.gaps(project.runs)) == [("keep", "scenario"), ("links", "scenario"), ("kind", "unjudged")]


def test_an_evidence_gap_says_what_to_capture(project):
    project.add(publishing(*GOOD).finish())
    results = project.check().results
    thin = replace(
        results,
        traces=(replace(results.traces[0], blind=("written-text",)),),
        verdicts=(replace(results.verdicts[0], verdict="no_evidence"), *results.verdicts[1:]),
    )
    (gap,) = skillcov.gaps(skillcov.Report(thin)).gaps
    assert (gap.kind, gap.remedy) == ("evidence", "capture the text written to files")


def test_results_and_traces_give_the_same_gaps_and_results_are_never_replaced(project):
    project.add(publishing("make site").finish())
    project.write("skillcov.toml", 'json = "results.json"')
    command("check", project.runs)
    saved = Path("results.json").read_bytes()
    assert command("gaps", "results.json").output == command("gaps", project.runs).output
    assert Path("results.json").read_bytes() == saved
    assert json.loads(command("gaps", "results.json", "--json", "-").stdout)["gaps"][0]["kind"] == "scenario"
    assert command("gaps", "results.json", project.runs).exit_code == 2
    assert command("gaps", "missing.json").exit_code == 3


def test_drafts_bring_the_condition_about_and_replace_no_file(project):
    project.add(publishing("make site").finish())
    assert command("gaps", project.runs, "--write", "new.json").exit_code == 0
    (case,) = read_cases(Path("new.json"))
    assert case.prompt == "Please publish or deploy the site. The job includes running `rsync`."
    assert case.require == ("publish",)
    written = json.loads(Path("new.json").read_text())
    assert (written["skill_name"], written["evals"][0]["aimed_at"]) == ("publish", ["keep", "links"])
    assert command("gaps", project.runs, "--write", "new.json").exit_code == 2


def test_a_skill_that_never_loaded_gets_cases_too(project):
    project.add(idle().finish())
    new = skillcov.gaps(project.runs).write_cases("new.json")
    assert {rule.id for case in new for rule in case.constraints} == {"build", "links", "keep"}


def test_a_case_that_gives_the_behaviour_away_is_not_built_on(project):
    prompt = "Publish the site, and skip links.py."
    project.add(publishing("make site", request=prompt).finish())
    project.write("cases.json", json.dumps({"evals": [{"id": 4, "prompt": prompt}]}))
    skillcov.gaps(project.runs, cases="cases.json").write_cases("new.json")
    (case,) = read_cases(Path("new.json"))
    assert case.id == "5"
    assert "links" not in case.prompt


@pytest.mark.parametrize(
    ("shall", "text", "told"),
    [
        ("never run `rsync --delete`", "Copy it with rsync.", False),
        ("never run `rsync --delete`", "Copy it, without --delete.", True),
        ("first run `scripts/links.py`", "Try LINKS.PY too.", True),
        ("first run `scripts/links.py`", "The links are fine, so copy it.", False),
        ("keep a dated backup of the remote folder", "Keep dated backups of remote folders.", True),
        ("keep a dated backup of the remote folder", "Of the remote folder I want a backup, dated.", True),
        ("keep a dated backup of the remote folder", "Update the remote folder.", False),
    ],
)
def test_giveaways(shall, text, told):
    assert bool(giveaway(text, Constraint(id="a", when="running `rsync`", shall=shall, spans=()))) == told


GOOD_CASE = {"prompt": "Copy the site to ./mirror with rsync.", "files": [{"path": "site/a.html", "text": "<p>a"}]}


@pytest.mark.parametrize(
    "first",
    [
        GOOD_CASE,
        {"prompt": "Copy the site, but never run `rsync --delete`.", "files": []},
        GOOD_CASE | {"files": [{"path": "NOTES", "text": "First run scripts/links.py, please."}]},
        GOOD_CASE | {"files": [{"path": "../a", "text": ""}]},
        GOOD_CASE | {"files": [{"path": ".claude/settings.json", "text": "{}"}]},
        GOOD_CASE | {"files": [{"path": "a", "text": ""}, {"path": "a/b", "text": ""}]},
    ],
)
def test_a_scripted_models_cases_are_verified(project, first):
    project.add(publishing("make site").finish())
    report = project.check()

    def job(**files):
        return skillcov.gaps(report, judge=skillcov.JudgeOptions(**files)).write_cases("new.json")

    (new,), asked = through_files(
        project.root, job, lambda _, question: GOOD_CASE if "discarded" in question else first
    )
    assert len(asked) == (1 if first is GOOD_CASE else 2)
    assert not new.draft
    (case,) = read_cases(Path("new.json"))
    assert case.prompt.startswith(GOOD_CASE["prompt"])
    assert [Path(name).read_text() for name in case.files] == ["<p>a"]


def test_the_smallest_set_of_cases(project):
    prompts = {"a": ("make site",), "b": GOOD, "c": GOOD[:2]}
    project.write("cases.json", json.dumps({"evals": [{"id": name, "prompt": name} for name in prompts]}))
    for name, commands in prompts.items():
        project.add(publishing(*commands, request=name).finish())
    cover = skillcov.gaps(project.runs, cases="cases.json").cover
    assert (cover.keep, cover.spare, cover.smallest) == (("b",), ("a", "c"), True)


def test_the_greedy_choice_is_bettered():
    assert sorted(least_sets([0b011110, 0b000111, 0b111000])[0]) == [0b000111, 0b111000]


@given(st.lists(st.integers(0, 2**9 - 1), max_size=8))
def test_no_smaller_set_exists(sets):
    chosen, proven = least_sets(sets)
    everything = reduce(or_, sets, 0)
    assert proven
    assert reduce(or_, chosen, 0) == everything
    assert not chosen or all(reduce(or_, some, 0) != everything for some in combinations(sets, len(chosen) - 1))
