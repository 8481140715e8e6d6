import shutil
from datetime import datetime

import pytest
from made_up import MadeUp
from project import BAD, GOOD, SKILL, publishing, verdicts

import skillcov
from skillcov.api import workers
from skillcov.model.results import OTHER_VERSION


def test_a_verdict_cites_the_trace_and_the_skill(project):
    run = publishing(*BAD)
    line = run.line
    project.add(run.finish())
    results = project.check().results
    (verdict,) = (v for v in results.verdicts if v.constraint == "keep")
    assert (verdict.verdict, verdict.evidence[0].line) == ("violated", line)
    assert "--delete" in verdict.evidence[0].quote
    assert results.skills[0].constraints[2].spans == ((10, 10),)


def test_a_rule_that_was_not_in_the_version_that_ran_is_unjudged(project):
    project.add(publishing(*BAD, body=SKILL.replace("3. Never run `rsync --delete`.\n", "")).finish())
    report = project.check()
    assert verdicts(report) == {"build": "followed", "links": "violated", "keep": "unjudged"}
    assert report.results.verdicts[2].reason == OTHER_VERSION


def test_a_rule_that_the_agent_never_read_still_binds(project):
    project.add(MadeUp().user("Publish.").read("skills/publish/SKILL.md", SKILL, limit=9).shell(BAD[1]).finish())
    report = project.check()
    assert [(v.constraint, v.verdict) for v in report.results.verdicts if v.unread] == [("keep", "violated")]
    assert "never read this rule" in report.text()


def test_without_a_file_the_body_in_the_trace_serves(project):
    project.add(publishing(*BAD).finish())
    shutil.rmtree(project.skills)
    (figures,) = skillcov.check(project.runs).analysis.skills
    assert figures.denominator == "extracted from a trace"
    assert any("--delete" in c.constraint.shall and c.standing == "violated" for c in figures.constraints)


def test_a_copy_of_a_run_counts_once(project):
    run = publishing(*GOOD).finish()
    project.add(run, "a")
    project.add(run, "b")
    assert [trace.path[-7:] for trace in project.check().results.traces] == ["a.jsonl"]


def test_results_do_not_depend_on_the_number_of_workers(project, monkeypatch):
    for number in range(6):
        project.add(publishing(*(GOOD, BAD)[number % 2]).finish())
    monkeypatch.setattr(workers, "_BATCH_SOURCES", 2)
    assert project.check(workers=2).results == project.check(workers=1).results


def test_since_leaves_older_runs_out(project):
    for month in (1, 9):
        project.add(MadeUp(started=f"2026-0{month}-05T10:00:00Z").user("Hi").finish(), f"month-{month}")
    assert [t.path[-13:] for t in project.check(since=datetime(2026, 6, 1)).results.traces] == ["month-9.jsonl"]


def test_a_fault_on_one_file_costs_only_that_file_and_passes_no_gate(project, monkeypatch):
    from skillcov.judging import assessor

    project.add(publishing(*GOOD).finish())
    project.add(publishing("explode").finish(), "hard")
    observe = assessor.observe
    monkeypatch.setattr(assessor, "observe", lambda trace: 1 / 0 if "hard" in trace.path else observe(trace))
    report = project.check(require="publish")
    assert (len(report.results.traces), report.status) == (1, 3)
    assert "hard.jsonl" in report.text()


def test_a_misspelt_option_is_refused(project):
    with pytest.raises(TypeError, match="min_coverge"):
        project.check(min_coverge=80)


def test_a_report_cannot_be_mistaken_for_a_pass(project):
    with pytest.raises(TypeError, match="passed"):
        bool(project.check())
