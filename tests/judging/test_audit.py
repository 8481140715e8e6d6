import csv
import json
from collections import Counter
from pathlib import Path

import pytest
from made_up import MadeUp
from project import command

from skillcov.constraints import constraints_for
from skillcov.judging.audit import sample_pairs
from skillcov.judging.labels import read_labels
from skillcov.model.results import Verdict
from skillcov.skills import find_skills

SKILL = """---
name: ship
description: Ship a build.
---
- Always run `make lint`.
- Never run `git push --force`.
- Write a friendly summary and thank the reviewer.
- Always run `make docs`.
"""
PAIRS = ("audit", "pairs", "results.json")


def rules():
    return constraints_for(find_skills([Path("ship")])[0]).constraints


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ship").mkdir()
    Path("ship/SKILL.md").write_text(SKILL)


@pytest.fixture
def checked():
    run = MadeUp().user("Ship it.").load("ship", SKILL).shell("make lint", "all \x1b[31mclean password=hunter2secret")
    run.shell("git push --force").finish().save("runs/run.jsonl")
    assert command("check", "runs", "--skills", "ship", "--json", "results.json").exit_code == 0
    return json.loads(Path("results.json").read_text())


def test_review_saves_each_answer_and_resumes():
    before = rules()
    assert "1 of" in command("audit", "constraints", "ship", stdin="what\na\n").output
    assert [rule.reviewed for rule in rules()] == [True] + [False] * (len(before) - 1)
    typed = "e\npushing\nnot force\nrule\nprohibition\ns\nwrite a summary\nthank the reviewer\n\nd too strict\nq\n"
    command("audit", "constraints", "ship", stdin=typed)
    after = {rule.shall: rule for rule in rules()}
    assert (after["not force"].when, after["not force"].id) == ("pushing", before[1].id)
    assert after["write a summary"].spans == after["thank the reviewer"].spans
    assert before[3].id not in {rule.id for rule in after.values()}
    assert "too strict" in Path("ship/evals/constraints.yaml").read_text()


def test_going_back_takes_back_a_drop():
    first = rules()[0]
    command("audit", "constraints", "ship", stdin="d\nb\na\n")
    assert (rules()[0].id, rules()[0].reviewed) == (first.id, True)


def test_a_review_with_no_answer_writes_nothing():
    assert command("audit", "constraints", "ship", stdin="n\ns\nonly one\n\ne\nhalf\n").exit_code == 0
    assert not Path("ship/evals").exists()


def test_labelling_stops_resumes_and_corrects(checked):
    total = len(checked["verdicts"])
    assert f"2 of {total} pairs are labelled" in command(*PAIRS, stdin="f\nb\nv a note\nu\n").output
    assert [label.verdict for label in read_labels(Path("labels.jsonl"))] == ["violated", "unsure"]
    resumed = command(*PAIRS, stdin="n\n" * total).output
    assert ("── 3 of" in resumed, "── 2 of" in resumed, "Next:" in resumed) == (True, False, True)
    assert len({label.constraint for label in read_labels(Path("labels.jsonl"))}) == total


def test_nothing_shown_depends_on_the_verdicts(checked):
    typed = "t\nk\n/lint\n5\nf\n" * len(checked["verdicts"])
    shown = command(*PAIRS, stdin=typed).output
    assert "make lint" in shown and "clean" in shown
    assert "hunter2" not in shown and "\x1b" not in shown
    for verdict in checked["verdicts"]:
        verdict.update(verdict="no_evidence", reason="other", judge="other", evidence=[])
    checked["traces"][0]["timeline"] = []
    Path("results.json").write_text(json.dumps(checked))
    Path("labels.jsonl").unlink()
    assert command(*PAIRS, stdin=typed).output == shown


def test_traces_that_have_moved(checked):
    Path("runs").rename("moved")
    assert "--traces" in command(*PAIRS, stdin="f\n").output
    assert "1 of" in command(*PAIRS, "--traces", "moved", stdin="f\n").output.splitlines()[-2]


def test_another_file_is_never_taken_for_the_labels(checked):
    before = Path("results.json").read_text()
    assert command(*PAIRS, "--labels", "results.json", stdin="f\n").exit_code == 2
    assert Path("results.json").read_text() == before


def test_a_filled_sheet_calibrates_the_judge_for_a_gate(checked):
    assert command(*PAIRS, "--labels", "sheet.csv", "--decided").exit_code == 0
    assert command(*PAIRS, "--labels", "sheet.csv").exit_code == 2
    truth = {verdict["constraint"]: verdict["verdict"] for verdict in checked["verdicts"]}
    header, *rows = csv.reader(Path("sheet.csv").read_text("utf-8-sig").splitlines())
    with Path("sheet.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *([truth[row[6].lstrip("'")], *row[1:]] for row in rows)])
    assert command("calibrate", "results.json", "--labels", "sheet.csv", "--json", "judge.json").exit_code == 0
    gate = ("report", "results.json", "--min-judged", "10", "--calibration", "judge.json", "--min-agreement")
    assert (command(*gate, "20").exit_code, command(*gate, "90").exit_code) == (0, 3)


def test_the_sample_is_seeded_proportional_and_grows():
    outcomes = ["followed"] * 6 + ["unjudged"] * 3 + ["violated"]
    verdicts = [
        Verdict(trace=f"t{n}", skill=skill, constraint=f"{outcome}/{number}", verdict=outcome, judge="checks")
        for n in range(50)
        for skill in "ab"
        for number, outcome in enumerate(outcomes)
    ]
    for seed in range(5):
        sample = sample_pairs(verdicts, 100, seed)
        assert Counter(rule[0] for _, _, rule in sample) == {"f": 60, "u": 30, "v": 10}
        assert Counter(skill for _, skill, _ in sample) == {"a": 50, "b": 50}
        assert sample == sample_pairs(verdicts[::-1], 100, seed) != sample_pairs(verdicts, 100, seed + 1)
        assert set(sample) < set(sample_pairs(verdicts, 150, seed))
    assert len(sample_pairs(verdicts, 5000, 0, decided_only=True)) == 700
