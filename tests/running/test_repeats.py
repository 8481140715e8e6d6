"""Figures from made-up trials."""

import json

import pytest
from made_up import MadeUp
from project import BAD, GOOD, idle, publishing

from skillcov.analysis import Share
from skillcov.analysis.baseline import baseline
from skillcov.analysis.repeats import repeats

REQUEST = "Publish the site."


def analysis(project, runs, without=(), prompts=(REQUEST,)):
    for number, run in enumerate([*runs, *without]):
        run.save(project.runs / f"{number}/trace.jsonl")
        project.write(f"runs/{number}/skillcov-run.json", json.dumps({"baseline": number >= len(runs)}))
    cases = project.write("cases.json", json.dumps({"evals": [{"prompt": prompt} for prompt in prompts]}))
    return project.check(cases=cases).analysis


def bare(*commands):
    run = MadeUp().user(REQUEST)
    for command in commands:
        run.shell(command)
    return run


def test_rates_pass_k_and_flaky_rules(project):
    runs = [publishing(*GOOD), publishing(*GOOD), publishing(*BAD), idle(REQUEST)]
    found = repeats(analysis(project, [run.finish() for run in runs]))
    (case,) = found.cases
    assert (case.triggered, case.clean, str(case.interval)) == (Share(3, 3, 4), Share(2, 2, 4), "30–96%")
    assert [figure.loading[0] for figure in found.pass_k] == [75, 50, 25, 0]
    assert found.pass_k[1].clean == pytest.approx((100 / 6, 100 / 6))
    assert {(rule.constraint, rule.followed, rule.violated) for rule in found.flaky} == {
        ("links", 2, 1),
        ("keep", 2, 1),
    }


def test_a_crashed_run_is_neither_a_pass_nor_a_failure(project):
    found = repeats(analysis(project, [publishing(*GOOD).finish(), idle(REQUEST).crash()]))
    assert found.cases[0].triggered == Share(1, 2, 2)
    assert found.pass_k[1].clean == (0, 100)


def test_different_cases_that_differ_are_not_flaky(project):
    runs = [publishing(*GOOD), publishing(*GOOD), publishing(*BAD, request="Hurry.")]
    assert not repeats(analysis(project, [run.finish() for run in runs], prompts=(REQUEST, "Hurry."))).flaky


def test_the_baseline_tells_what_the_skill_changes(project):
    runs = [publishing(*GOOD[:2], BAD[1]).finish() for _ in range(5)]
    found = baseline(analysis(project, runs, [bare(*BAD).finish() for _ in range(5)]))
    assert {rule.constraint: (rule.effect, rule.beyond_chance) for rule in found.rules} == {
        "build": ("kept_anyway", False),
        "links": ("improved", True),
        "keep": ("broken_either_way", False),
    }


def test_a_baseline_that_had_the_skill_or_cannot_prove_otherwise_is_left_out(project):
    spoilt = [publishing(*GOOD).finish(), bare(*GOOD).offer({"publish": "Publish."}).finish(), bare(*GOOD)]
    whole = analysis(project, [publishing(*GOOD).finish()], spoilt)
    found = baseline(whole)
    assert (found.runs, len(found.doubtful), whole.decision.status) == (0, 3, 3)
    assert {rule.effect for rule in found.rules} == {"not_compared"}
