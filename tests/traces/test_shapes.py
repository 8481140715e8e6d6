"""A value of the wrong type either changes nothing that was done, or leaves a gap on record."""

import json
from pathlib import Path

import pytest
from traces.made_up_runs import RUNS
from traces.reading_help import calls, found_loads, jsonl, reading_of

from skillcov.model.gaps import absence_doubt
from skillcov.traces.document import Document

RECORDINGS = Path(__file__).parent.parent / "recordings"
NAMES = (
    *("gemini/refusal.chat.jsonl", "gemini/refusal.stream.jsonl", "opencode/refusal.export.json"),
    *("adk/refusal.session.json", "deepagents/refusal.dumps.json", "deepagents/refusal.messages.json"),
    *("strands/refusal.messages.json", "strands/refusal.evals-session.json"),
)
SOUND = {name: run if isinstance(run, list) else [run] for name, run in RUNS.items()} | {
    name: [node.value for node in Document(str(RECORDINGS / name)).nodes()] for name in NAMES
}


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        if key not in ("arguments", "args", "parameters", "rawInput", "action"):  # a model may well send anything
            yield from places(inner)


def deeds(trace):
    return set(range(len(calls(trace)))) | {name for name, _, _ in found_loads(trace)}


@pytest.mark.parametrize("name", SOUND)
def test_no_call_or_load_vanishes_unnoticed(name):
    records = json.loads(json.dumps(SOUND[name]))
    (sound,) = reading_of(jsonl(records)).traces
    vanished = []
    for holder, key in list(places(records)):
        holder[key], original = 7, holder[key]
        reading = reading_of(jsonl(records))
        holder[key] = original
        assert reading.traces or reading.problems[0].unread
        assert not any("Error" in problem.message for problem in reading.problems)
        if reading.traces and not any(
            absence_doubt(one) or one.blind or deeds(one) >= deeds(sound) for one in reading.traces
        ):
            vanished.append((key, str(original)[:60]))
    assert not vanished
