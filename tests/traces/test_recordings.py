"""Real agents, driven by a scripted model: every format must tell the same story."""

import csv
import shutil
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from traces.reading_help import calls, one, read_all, reading_of

from skillcov import api
from skillcov.model.gaps import absence_doubt

FOLDER = Path(__file__).parent.parent / "recordings"
SKILLS = FOLDER / "skills"
with (FOLDER / "expected.tsv").open(encoding="utf-8") as table:
    ROWS = list(csv.DictReader(table, delimiter="\t"))

# These lack the commands, their exit codes or the files' text.
THIN = ("adk/load.otlp.", "adk/load.spans", "gemini/load.stream", "inspect/", "/load.exec.")


def rows(*scenarios):
    return pytest.mark.parametrize(
        "row", [row for row in ROWS if not scenarios or row["scenario"] in scenarios], ids=lambda row: row["path"]
    )


@cache
def results_of(path):
    return api.check([FOLDER / path], skills=[SKILLS]).results


def verdicts_of(path):
    return {verdict.constraint: verdict.verdict for verdict in results_of(path).verdicts}


@rows()
def test_a_recording_is_one_finished_run_with_the_expected_loads(row):
    results = api.check_loads([FOLDER / row["path"]], skills=[SKILLS]).results
    (trace,) = results.traces
    expected = [(row[status], status) for status in ("loaded", "failed") if row[status]]
    assert [(load.skill, load.status) for load in trace.loads] == expected
    assert (trace.whole, results.problems) == (True, ())


@rows("invoked-unseen")
def test_a_stream_that_hides_a_load_proves_no_absence(row):
    (trace,) = read_all(FOLDER / row["path"]).traces
    assert absence_doubt(trace)


@rows("load", "invoked")
def test_the_same_run_gets_the_same_verdicts_in_every_format(row):
    expected, found = verdicts_of("claude-code/load.session.jsonl"), verdicts_of(row["path"])
    assert {"followed", "violated"} <= set(expected.values())
    assert found.keys() == expected.keys()
    differences = {verdict for constraint, verdict in found.items() if verdict != expected[constraint]}
    assert differences <= ({"no_evidence", "unjudged"} if any(part in row["path"] for part in THIN) else set())


@rows("denied")
def test_a_denied_command_never_ran(row):
    (trace,) = read_all(FOLDER / row["path"]).traces
    assert [event.status for event in trace.events if "git push" in str(event.arguments)] == ["denied"]


@pytest.mark.parametrize(
    "copies",
    [
        ("strands/load.otlp.json", "strands/load.otlp.pb", "strands/load.spans.json"),
        ("strands/load.evals-session.json", "strands/load.evals-result.json", "strands/load.evals-report.json"),
        ("opencode/load.export.json", "opencode/load.store.db"),
        ("adk/load.session.json", "adk/load.store.db"),
        ("inspect/load.log.json", "inspect/load.log.eval"),
    ],
    ids=lambda copies: copies[0],
)
def test_copies_of_a_run_share_an_id(copies):
    traces = read_all(*(FOLDER / path for path in copies)).traces
    assert (len(traces), len({trace.id for trace in traces})) == (len(copies), 1)


@pytest.mark.parametrize(
    "path",
    ["strands/load.otlp.json", "strands/load.session", "strands/load.snapshots", "adk/load.session.json",
     "deepagents/load.spans.json", "inspect/load.log.eval", "gemini/load.chat.jsonl"],
)  # fmt: skip
def test_the_catalog_is_found(path):
    (trace,) = read_all(FOLDER / path).traces
    assert "release-note" in {offer.name for offer in trace.catalog}


@pytest.mark.parametrize("stderr", sorted(FOLDER.glob("*/*.stderr.txt")), ids=lambda path: path.parent.name)
@pytest.mark.parametrize("joined", [False, True], ids=["own-file", "2>&1"])
def test_a_refusal_at_start_up_is_found_on_stderr(tmp_path, stderr, joined):
    stream = (FOLDER / "gemini/none.stream.jsonl").read_text("utf-8")
    (tmp_path / "skillcov-run.json").write_text("{}")
    (tmp_path / "stdout.jsonl").write_text(stderr.read_text("utf-8") + stream if joined else stream, "utf-8")
    if not joined:
        shutil.copy(stderr, tmp_path / "stderr.txt")
    (trace,) = read_all(tmp_path).traces
    assert [(rejection.name, bool(rejection.reason)) for rejection in trace.rejected] == [("broken-header", True)]
    assert trace.whole


@rows("load", "invoked", "invoked-unseen", "refusal")
@settings(max_examples=4)
@given(share=st.floats(0, 1), at_line=st.booleans(), choice=st.integers(0, 99))
def test_cutting_a_recording_short_never_passes_a_gate(tmp_path_factory, row, share, at_line, choice):
    original, copy = FOLDER / row["path"], tmp_path_factory.mktemp("cut") / Path(row["path"]).name
    (shutil.copytree if original.is_dir() else shutil.copy)(original, copy)
    files = sorted(copy.rglob("*.json")) if copy.is_dir() else [copy]
    file = files[choice % len(files)]
    data = file.read_bytes()[: int(file.stat().st_size * share)]
    file.write_bytes(data[: data.rfind(b"\n") + 1] if at_line else data)
    report = api.check([copy], skills=[SKILLS])
    assert "internal-error" not in {problem.code for problem in report.results.problems}
    whole = api.Report(results_of(row["path"]))
    for gate in ({"forbid": [row["failed"] or "release-note"]}, {"min_following": "fully"}):
        assert whole.gated(**gate).status != 0
        assert report.gated(**gate).status != 0


@pytest.mark.parametrize("row", [row for row in ROWS if row["path"].endswith(".jsonl")], ids=lambda row: row["path"])
def test_a_log_that_is_cut_before_a_call_is_not_whole(row):
    lines = (FOLDER / row["path"]).read_bytes().splitlines(keepends=True)
    every_call = calls(one(b"".join(lines)))
    for end in range(1, len(lines)):
        assert all(calls(trace) == every_call for trace in reading_of(b"".join(lines[:end])).traces if trace.whole)
