import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from project import command

from skillcov.analysis.calibration import calibrate, kappa, read_agreements
from skillcov.errors import UsageError
from skillcov.judging.labels import Label, read_labels
from skillcov.model.results import Results, SkillResult, TraceResult, Verdict
from skillcov.model.skill import Constraint


def results_of(verdicts, judge="checks", paths=("runs/first.jsonl",)):
    rules = tuple(Constraint(id=f"r{n}", shall=f"do {n}", spans=()) for n in range(len(verdicts)))
    traces = tuple(
        TraceResult(id=f"t{n}", path=path, format="x", ending="finished", loads=(), missed=())
        for n, path in enumerate(paths)
    )
    found = tuple(
        Verdict(trace=trace.id, skill="s", constraint=rule.id, verdict=verdict, judge=judge)
        for trace in traces
        for rule, verdict in zip(rules, verdicts, strict=True)
    )
    skills = (SkillResult(name="s", constraints=rules),)
    return Results(format=1, version="0", traces=traces, skills=skills, verdicts=found)


def labels_of(verdicts, trace="t0"):
    return [Label(trace=trace, constraint=f"r{n}", verdict=verdict) for n, verdict in enumerate(verdicts)]


def test_figures_of_a_table_worked_by_hand():
    # Agreement 35/50; chance (25*30 + 25*20) / 2500 = 0.5; so kappa is 0.4.
    cells = [("followed", "followed")] * 20 + [("followed", "violated")] * 5 + [("violated", "followed")] * 10
    cells += [("violated", "violated")] * 15 + [("violated", "unjudged")] * 5
    labels, verdicts = zip(*cells, strict=True)
    (judge,) = calibrate([results_of(verdicts)], labels_of(labels)).judges
    assert (judge.decided.count, judge.decided.total, judge.agreement.count) == (50, 55, 35)
    assert (judge.agreement.low, judge.agreement.high) == pytest.approx((56.25, 80.90), abs=0.01)
    assert (judge.kappa.value, judge.kappa.low) == pytest.approx((0.4, 0.125), abs=0.001)
    assert (judge.violations_passed.count, judge.violations_caught.count, judge.violations_passed.total) == (10, 15, 30)
    assert judge.confusion["violated"]["unjudged"] == 5
    assert (judge.covered_agreement.count, judge.covered_kappa) == (50, None)
    assert (len(judge.disagreements), judge.disagreements[0].label) == (15, "violated")


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3))))
def test_kappa_lies_in_an_interval_that_never_claims_certainty(answers):
    if found := kappa(answers):
        assert -1 <= found.low <= found.value <= found.high <= 1
        assert found.low < 1
    else:
        assert len({answer for pair in answers for answer in pair}) <= 1


def test_repeats_count_once_and_each_judge_by_itself():
    checks, model = results_of(["followed", "unjudged"]), results_of(["violated", "followed"], "a-model")
    labels = labels_of(["followed", "followed"]) + labels_of(["followed"], "first")
    judges = calibrate([checks, checks, model], labels).judges
    assert [(j.judge, j.agreement.count, j.agreement.total) for j in judges] == [("a-model", 1, 2), ("checks", 1, 1)]
    with pytest.raises(UsageError, match="two verdicts"):
        calibrate([checks, results_of(["violated", "unjudged"])], labels)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"trace": "nowhere"}, "no trace"),
        ({"trace": "run"}, "several pairs"),
        ({"constraint": "r9"}, "no verdict on"),
        ({"skill": "other"}, "no verdict on"),
        ({"second_verdict": "violated"}, "disagree"),
        ({"wording": "w0"}, "reworded"),
        ({"verdict": "unsure"}, "unsure"),
        ({"verdict": ""}, "empty"),
    ],
)
def test_a_label_that_does_not_count_is_listed(fields, reason):
    results = results_of(["followed"], paths=("a/run.jsonl", "b/run.jsonl"))
    good = {"trace": "a\\run.jsonl", "constraint": "R0", "verdict": "followed"}
    assert calibrate([results], [Label(**good)]).pairs == 1
    calibration = calibrate([results], [Label(**good | fields)])
    assert (calibration.pairs, reason in calibration.unused[0].reason) == (0, True)


@pytest.mark.parametrize(
    "content",
    [
        b'{"format": 1, "trace": "t0", "constraint": "r0", "verdict": "not_triggered"}\n\n',
        b"trace,constraint,label\nt0,r0,not_triggered",
        b'\xef\xbb\xbfsep=;\r\nMy labels;;\r\n\r\n"Trace ID";Constraint;Verdict\r\n t0 ;\'r0;Not triggered\r\n;;\r\n',
        'note\tLabel\tverdict\trun\tconstraint\n"two\nlines"\tN\tfollowed\tt0\tr0\n'.encode("utf-16"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (file := tmp_path / "labels").write_bytes(content)
    assert [(x.trace, x.constraint, x.verdict) for x in read_labels(file)] == [("t0", "r0", "not_triggered")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trace,constraint,label\n\nt0,r0,good", ":3: `good` is no verdict"),
        ("trace,constraint,label\n,r0,followed", ":2: this label names no trace"),
        ('trace,constraint,label\nt0,r0,"followed\nt0,r1,f', ":2: this row is no CSV"),
        ("trace,constraint,label\nt0,r0,f,v", ":2: this row has more cells"),
        ("trace,constraint,label,label\n", ":1: two columns"),
        ("trace,constraint,verdict,judge\nt0,r0,followed,checks", "the judge's own"),
        ("a,b\n1,2", "no header"),
        ('{"format": 2}', ":1: the label is of format 2"),
        ('{"trace": "t0", "constraint": "r0", "verdict": "f"}\n{"trace"', ":2: this is no label"),
    ],
)
def test_bad_labels_name_their_line(tmp_path, text, message):
    (file := tmp_path / "labels").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_labels(file)


@given(st.sampled_from(["", "{", "trace,constraint,label\n"]), st.text('tf0,;"\n\t\0{}:'))
def test_no_text_gives_a_traceback(tmp_path, start, text):
    (file := tmp_path / "labels").write_text(start + text)
    try:
        assert all(label.trace and label.constraint for label in read_labels(file))
    except UsageError as error:
        assert str(file) in str(error)


def test_the_command_and_its_file(tmp_path, monkeypatch):
    import msgspec

    monkeypatch.chdir(tmp_path)
    (tmp_path / "results.json").write_bytes(msgspec.json.encode(results_of(["followed"] * 10)))
    (tmp_path / "labels.csv").write_text("trace,constraint,label\n" + "".join(f"first,r{n},f\n" for n in range(10)))
    (tmp_path / "none.csv").write_text("trace,constraint,label\nother,r0,f\n")

    def run(labels, out):
        return command("calibrate", "results.json", "--labels", labels, "--json", out)

    done = run("labels.csv", "out.json")
    assert (done.exit_code, "100% (72–100%), 10 of 10" in done.output) == (0, True)
    assert "Violations passed  not measured" in done.output
    (agreement,) = read_agreements(tmp_path / "out.json")
    assert (agreement.judge, agreement.pairs, round(agreement.low, 1)) == ("checks", 10, 72.2)
    assert json.loads(run("labels.csv", "-").stdout)["pairs"] == 10
    assert run("labels.csv", "labels.csv").exit_code == 2
    assert run("none.csv", "out.json").exit_code == 3
    assert read_agreements(tmp_path / "out.json") == ()
    with pytest.raises(UsageError, match="no calibration"):
        read_agreements(tmp_path / "results.json")
