"""What an earlier release stored opens whole."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from project import command
from report_text import report_text

import skillcov
from skillcov.constraints import constraints_for
from skillcov.reports.formats import FORMATS
from skillcov.skills import find_skills

STORED = Path(__file__).with_name("format-1")
RESULTS, LABELS, CALIBRATION = (STORED / name for name in ("results.json", "labels.jsonl", "calibration.json"))


def losses(old, new, place="$"):
    """The places of `old` that `new` lacks or has otherwise. It may have further keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [lost for key in old for lost in losses(old[key], new.get(key, ...), f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [lost for n, item in enumerate(old) for lost in losses(item, new[n], f"{place}[{n}]")]
    return [] if old == new else [place]


def test_results_redraw_every_report_with_the_stored_figures(tmp_path):
    pytest.importorskip("pyarrow")
    done = command("report", RESULTS, *(f"--{name}={tmp_path / name}" for name in FORMATS))
    texts = {name: report_text((tmp_path / name).read_bytes()) for name in FORMATS}
    stored = json.loads(RESULTS.read_bytes())
    assert done.exit_code == stored["summary"]["status"] == 1
    assert losses(stored, json.loads(texts.pop("json"))) == []
    assert "Skill coverage 58–66%, pair coverage 73–86%" in done.output
    for name in ("html", "junit", "markdown", "sarif", "grading"):
        text = texts.pop(name).replace("\\u2013", "–")
        assert "58–66%" in text and "73–86%" in text, name
    coverage = stored["summary"]["coverage"]
    first_row = next(csv.DictReader(texts.pop("csv").splitlines()))
    assert {end: int(first_row[end]) for end in coverage} == coverage == {"sure": 7, "possible": 8, "total": 12}
    branches = ElementTree.fromstring(texts.pop("cobertura"))
    assert (branches.get("branches-covered"), branches.get("branches-valid")) == ("7", "12")
    assert texts.pop("parquet").split("\n").count("violated") == stored["summary"]["verdicts"]["violated"] == 2
    assert not texts


def test_constraints_give_the_rules_that_the_results_hold(tmp_path):
    (stored,) = (skill for skill in skillcov.read_results(RESULTS).results.skills if skill.constraints_path)
    (tmp_path / stored.name).mkdir()
    (tmp_path / stored.name / "SKILL.md").write_text(stored.text, "utf-8")
    rules = constraints_for(find_skills([tmp_path])[0], [STORED])
    assert (rules.constraints, rules.stale) == (stored.constraints, ())
    assert [(rule.reviewed, bool(rule.check)) for rule in rules.constraints[::5]] == [(True, True), (False, False)]


def test_labels_give_the_stored_calibration():
    done = command("calibrate", RESULTS, "--labels", LABELS, "--json", "-")
    stored = json.loads(CALIBRATION.read_bytes())
    del stored["version"]
    assert (done.exit_code, stored["pairs"], stored["unused"]) == (0, 5, [])
    assert losses(stored, json.loads(done.stdout)) == []


@pytest.mark.parametrize(("needed", "state"), [(50, "held"), (60, "incomplete")])
def test_a_calibration_decides_whether_the_judge_is_trusted(needed, state):
    gates = {"min_judged": 40, "min_agreement": needed, "calibration": CALIBRATION}
    items = skillcov.read_results(RESULTS).gated(**gates).analysis.decision.items
    (judged,) = (item for item in items if item.gate == "min-judged 40")
    assert judged.state == state
