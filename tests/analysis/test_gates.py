import json

import pytest
from made_up import MadeUp
from msgspec.structs import replace
from project import BAD, GOOD, RULES, SKILL, VAGUE_RULE, idle, publishing

import skillcov
from skillcov.model.results import Agreement

RUNS = {
    "good": lambda: publishing(*GOOD).finish(),
    "bad": lambda: publishing(*BAD).finish(),
    "built": lambda: publishing("make site").finish(),
    "cut": lambda: publishing(*GOOD),
    "idle": lambda: idle().finish(),
    "crashed": lambda: idle().crash(),
    "refused": lambda: idle().refused("publish").finish(),
    "textless": lambda: idle().load("other").finish(),
}
NO_VIOLATIONS = {"max_violations": 0, "min_judged": 50}


@pytest.mark.parametrize(
    ("runs", "gates", "status"),
    [
        ("bad", {}, 0),
        ("idle", {}, 3),
        ("good", {"require": "publish"}, 0),
        ("good", {"require": "tools:Publish"}, 0),
        ("cut", {"require": "publish"}, 0),
        ("good idle", {"require": "publish"}, 1),
        ("refused", {"require": "publish"}, 1),
        ("crashed", {"require": "publish"}, 3),
        ("crashed idle", {"require": "publish"}, 1),
        ("idle", {"forbid": "publish"}, 0),
        ("refused", {"forbid": "publish"}, 1),
        ("crashed", {"forbid": "publish"}, 3),
        ("idle", {"forbid": "pubilsh"}, 2),
        ("good", {"min_coverage": 100}, 0),
        ("bad", {"min_coverage": 100}, 0),
        ("built", {"min_coverage": 50}, 1),
        ("idle", {"min_coverage": 1}, 1),
        ("good", {"min_following": "fully"}, 0),
        ("bad", {"min_following": "partially"}, 1),
        ("cut", {"min_following": "minimally"}, 3),
        ("good idle", {"min_following": "fully"}, 3),
        ("good textless", {"min_following": "fully"}, 3),
        ("good", NO_VIOLATIONS, 0),
        ("bad", NO_VIOLATIONS, 1),
        ("bad", {"max_violations": 2, "min_judged": 50}, 0),
        ("idle", NO_VIOLATIONS, 3),
        ("good cut", NO_VIOLATIONS, 3),
        ("good textless", NO_VIOLATIONS, 3),
        ("good", {"max_missed": 0}, 0),
        ("crashed", {"max_missed": 0}, 3),
        ("good", {"min_coverage": 100, "min_agreement": 80}, 3),
    ],
)
def test_exit_status(project, runs, gates, status):
    for name in runs.split():
        project.add(RUNS[name]())
    assert project.check(**gates).status == status


@pytest.mark.parametrize("gates", [{"min_coverage": 100}, {"min_following": "fully"}, {"min_judged": 100}])
def test_a_gate_that_hangs_on_an_unjudged_rule_is_incomplete(project, gates):
    project.write("skills/publish/evals/constraints.yaml", RULES + VAGUE_RULE)
    project.add(RUNS["good"]())
    assert project.check(**gates).status == 3


def test_without_a_gate_nothing_passes(project):
    project.add(RUNS["good"]())
    report = project.check()
    assert (report.status, report.passed) == (0, False)
    assert "pass" not in report.text().lower()


def test_a_broken_file_in_a_folder_spoils_a_gate_but_not_a_report(project):
    project.add(RUNS["good"]())
    broken = project.write("runs/broken.jsonl", RUNS["good"]().text()[:70])
    assert project.check().status == 0
    assert project.check(require="publish").status == 3
    assert project.check([project.runs, broken]).status == 3


def test_no_traces_at_all_is_incomplete(project):
    assert skillcov.check([], skills=project.skills, min_coverage=0).status == 3


def test_a_calibrated_judge_may_decide(project):
    project.add(RUNS["good"]())
    results = project.check(min_coverage=100, min_agreement=80).results
    statuses = [
        skillcov.Report(replace(results, agreements=(Agreement(judge="checks", pairs=50, agreed=45, low=low),))).status
        for low in (79.9, 80)
    ]
    assert statuses == [3, 0]


def test_a_frontmatter_name_is_an_alias(project):
    project.write("skills/publish/SKILL.md", SKILL.replace("name: publish", "name: ship-site"))
    project.add(MadeUp().user("Go.").load("ship-site").finish())
    assert [project.check(require=name).status for name in ("publish", "ship-site")] == [0, 0]


def test_loads_alone_never_passes_a_gate_on_verdicts(project):
    project.add(RUNS["good"]())
    assert skillcov.check_loads(project.runs, skills=project.skills, require="publish").status == 0
    assert skillcov.check_loads(project.runs, skills=project.skills, min_coverage=0).status == 3


def with_cases(project, cases, **options):
    return project.check(cases=project.write("cases.json", json.dumps(cases)), **options)


def test_each_case_expects_its_own_loads(project):
    project.add(RUNS["good"]())
    project.add(RUNS["idle"]())
    cases = [{"query": "publish  the site.", "should_trigger": True}]
    cases += [{"query": "What time is it?", "should_trigger": False}]
    assert with_cases(project, cases, min_following="fully").status == 0
    report = with_cases(project, [*cases, {"query": "Deploy.", "should_trigger": True}])
    assert report.status == 3
    assert "no trace matches this case" in report.text()


@pytest.mark.parametrize(
    ("runs", "should", "status"),
    [("ll-", True, 0), ("l--", True, 1), ("l--", False, 0), ("ll-", False, 1), ("llx", True, 3), ("--x", False, 3)],
)
def test_a_trigger_case_is_held_to_its_rate_and_a_crash_leaves_it_open(project, runs, should, status):
    makers = {"l": lambda: publishing(request="Go.").finish(), "-": lambda: idle("Go.").finish()}
    for letter in runs:
        project.add(makers.get(letter, lambda: idle("Go.").crash())())
    assert with_cases(project, [{"query": "Go.", "should_trigger": should}]).status == status


def test_written_expectations_are_judged_like_constraints(project):
    project.add(RUNS["good"]())
    case = {"id": "a", "prompt": "Publish the site.", "expectations": ["Never run `make site`", "It is polite"]}
    report = with_cases(project, {"evals": [case]}, **NO_VIOLATIONS)
    assert [(v.constraint, v.verdict) for v in report.analysis.expectations] == [
        ("a/1", "violated"),
        ("a/2", "unjudged"),
    ]
    assert report.status == 1


def test_an_unread_trace_may_have_loaded_a_skill_that_no_other_did(project):
    project.add(RUNS["idle"]())
    project.write("runs/broken.jsonl", RUNS["good"]().text()[:70])
    report = project.check(min_coverage=50)
    assert (str(report.analysis.coverage), report.status) == ("0–100%", 3)
    assert "never loaded" not in report.text()
