import json

import pytest
from manual import blocks
from project import BAD, GOOD, Project, idle, publishing

import skillcov
from skillcov.integrations.assertions import Runs


def run_pytest(pytester, *arguments):
    return pytester.runpytest_subprocess("-p", "no:hypothesispytest", "-p", "no:anyio", *arguments)


def test_the_documented_test_passes_and_then_fails_with_evidence(pytester):
    project = Project(pytester.path)
    pytester.makepyfile(blocks("docs/ci.md", "python")[0])
    project.add(publishing(*GOOD).finish())
    run_pytest(pytester).assert_outcomes(passed=1)
    project.add(publishing(*BAD).finish(), "bad")
    result = run_pytest(pytester)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*bad.jsonl: violated*", "*bad.jsonl:7*rsync -a --delete*"])


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_coverage_is_summed_over_the_session(pytester, workers):
    project = Project(pytester.path)
    project.add(publishing(*GOOD).finish(), "a")
    project.add(publishing(*BAD).finish(), "b")
    pytester.makeini("[pytest]\nskillcov_skills = skills")
    pytester.makepyfile("\n".join(f"def test_{n}(check_skills): check_skills('runs/{n}.jsonl')" for n in "ab"))
    run_pytest(pytester, "--skillcov-json", "all.json", *workers).stdout.fnmatch_lines(["2 runs, 2 loads of 1 skill*"])
    assert len(json.loads((pytester.path / "all.json").read_text())["verdicts"]) == 6


@pytest.mark.parametrize(
    ("assertion", "message"),
    [
        (lambda runs: runs.assert_loaded("publish"), "INCOMPLETE"),
        (lambda runs: runs.assert_not_loaded("publish"), "INCOMPLETE"),
        (lambda runs: runs.assert_not_loaded("pubilsh"), "WRONG USAGE"),
        (lambda runs: runs.assert_following(), "INCOMPLETE"),
        (lambda runs: runs.assert_coverage(10), "INCOMPLETE"),
        (lambda runs: runs.assert_no_violations(min_judged=0), "INCOMPLETE"),
        (lambda runs: runs.assert_none_missed(), "INCOMPLETE"),
        (lambda runs: runs.assert_followed("publish", "links"), "INCOMPLETE"),
        (lambda runs: runs.assert_passed(), "INCOMPLETE"),
    ],
)
def test_no_assertion_passes_on_a_crashed_run(project, assertion, message):
    with pytest.raises(AssertionError, match=message):
        assertion(Runs(skillcov.check(skillcov.Recording(idle().crash().records))))


@pytest.mark.parametrize(("rule", "message"), [("links", "not_triggered"), ("link", "It has: build, links, keep")])
def test_a_rule_that_never_arose_or_does_not_exist_was_not_followed(project, rule, message):
    runs = Runs(skillcov.check(skillcov.Recording(publishing("make site").finish().text())))
    with pytest.raises(AssertionError, match=message):
        runs.assert_followed("publish", rule)


def test_a_gate_given_to_the_fixture_needs_no_assertion(project, check_skills):
    project.add(idle().finish())
    with pytest.raises(AssertionError, match="FAILED"):
        check_skills("runs", require="publish")
