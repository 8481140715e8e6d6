"""Logs that real agents wrote: our recordings, and the reference runs where they are at hand."""

from pathlib import Path

import pytest
from traces.reading_help import loads, read_all, reading_of

from skillcov.traces import ReadOptions

RECORDINGS = Path(__file__).parent.parent / "recordings"
PATTERNS = ("claude-code/*.jsonl", "codex*/*.jsonl", "strands/*.messages.json")
LOGS = sorted(path for pattern in PATTERNS for path in RECORDINGS.glob(pattern))


@pytest.mark.parametrize("path", LOGS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_recording_is_whole_and_no_part_of_it_passes_for_whole(path):
    data = path.read_bytes()
    (whole,) = reading_of(data).traces
    assert whole.whole
    line_ends = [index + 1 for index, byte in enumerate(data) if byte == ord("\n")]
    for end in [*line_ends, *range(0, len(data), len(data) // 20)]:
        for trace in reading_of(data[:end]).traces:
            assert trace.ending != "finished" or trace.events == whole.events


def test_a_stream_and_its_session_log_are_one_run():
    traces = read_all(*RECORDINGS.glob("claude-code/*.jsonl")).traces
    runs = {(trace.id, Path(trace.path).name.partition(".")[0]) for trace in traces}
    assert len(runs) == len({name for _, name in runs}) == len({trace.id for trace in traces})


def test_a_stream_cannot_show_a_slash_command():
    session, stream = read_all(*RECORDINGS.glob("claude-code/invoked.*.jsonl")).traces
    assert (loads(session), loads(stream)) == ([("release-note", "loaded", "slash")], [])
    assert "loads" in stream.blind - session.blind


def test_loads_only_agrees_on_the_reference_runs(shared):
    def facts(reading):
        return [
            (trace.id, trace.ending, trace.blind, loads(trace), [trace.events[d.event].line for d in trace.deliveries])
            for trace in reading.traces
        ]

    full = read_all(shared / "corpus/traces")
    quick = read_all(shared / "corpus/traces", options=ReadOptions(loads_only=True))
    assert facts(full) == facts(quick)
    assert full.problems == quick.problems == ()
    assert len({trace.id for trace in full.traces}) == len(full.traces) > 0
