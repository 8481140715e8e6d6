import gzip
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import MadeUp
from traces.reading_help import chat, jsonl, loads, one, reading_of

from skillcov.traces import ReadOptions, document, storage

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LOG = MadeUp("s").user("Go é.").load("notes", "# Notes").shell("make").finish().text()
CHAT = chat("skills", {"skill_name": "notes"}, "# Notes")
PRETTY = json.dumps({"model": "m", "messages": CHAT}, indent=2)


def codes(reading):
    return [(problem.code, problem.line) for problem in reading.problems]


@pytest.mark.parametrize("text", [LOG, PRETTY, json.dumps(CHAT, indent=1), jsonl(CHAT)], ids=range(4))
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.rstrip(),
        lambda text: text + "\n \n",
        lambda text: gzip.compress(text.encode()),
        lambda text: zstd.compress(text.encode()),
    ],
)
def test_ways_of_saving(text, save):
    assert reading_of(save(text)) == reading_of(text)
    assert loads(one(text)) == [("notes", "loaded", "tool")]


@pytest.mark.parametrize("text", [LOG, PRETTY], ids=range(2))
def test_half_a_surrogate_pair_and_bad_bytes(text):
    reading = reading_of(text.encode().replace(b"Done.", rb"\ud83d \\ud83d \ud83d\ude00" + b"\xff"))
    assert (reading.traces[0].events[-1].text, reading.problems) == ("\ufffd \\ud83d 😀\ufffd", ())


def test_not_a_number():
    assert one([{"role": "user", "content": "NaN", "score": float("nan")}]).events[0].text == "NaN"


@pytest.mark.parametrize("value", [CHAT, {"system": "[", "messages": CHAT}])
def test_true_lines_in_a_document(value):
    lines = json.dumps(value, indent=2).split("\n")
    opened = [lines[event.line].strip() for event in one("\n".join(lines)).events if event.kind != "system"]
    assert opened == ['"role": "user",', '"role": "assistant",', '"role": "assistant",']


def test_pretty_printed_records():
    trace = one("\n".join(json.dumps(json.loads(line), indent=2) for line in LOG.splitlines()))
    assert (trace.id, trace.ending) == (one(LOG).id, "finished")


def test_stray_lines_cost_one_problem():
    first, rest = LOG.split("\n", 1)
    reading = reading_of(f'[warn] x\n{first}\n{{"level": "warn"}}\n' + "noise\n" * 10_000 + f"oops: {rest}")
    assert codes(reading) == [("stray-line", 1)]
    assert (reading.traces[0].id, reading.traces[0].whole) == (one(LOG).id, True)


@pytest.mark.parametrize("line", [0, 3, 4])
@pytest.mark.parametrize("part", [slice(40), slice(40, None)])
def test_a_broken_record_is_damage(line, part):
    lines = LOG.splitlines()
    lines[line] = lines[line][part]
    reading = reading_of("\n".join(lines))
    assert codes(reading) == [("broken-record", line + 1)]
    assert "damage" in reading.traces[0].blind


def test_a_cut_last_line():
    reading = reading_of(LOG + '{"type": "us')
    assert (codes(reading), reading.traces[0].ending) == ([("truncated-trace", 8)], "cut")


@pytest.mark.parametrize("text", [PRETTY, json.dumps(CHAT), json.dumps(CHAT, indent=2), jsonl(CHAT)], ids=range(4))
def test_a_cut_document_keeps_its_whole_messages_and_is_never_finished(text):
    assert loads(one(text[: text.index("Done")])) == [("notes", "loaded", "tool")]
    for end in range(len(text.rstrip())):
        reading = reading_of(text[:end])
        assert [trace.ending for trace in reading.traces] == ["cut"] or reading.problems[0].unread


def test_cut_compression():
    packed = gzip.compress(LOG.encode())
    assert one(packed[:-4]).ending == "cut"


def test_limits(monkeypatch):
    deep = LOG.replace('"make"', "[" * 100_000 + "]" * 100_000)
    assert codes(reading_of(deep)) == [("record-too-large", 5)]
    assert "damage" in one(LOG.replace('"make"', "[" * 200 + "]" * 200)).blind
    monkeypatch.setattr(document, "MAX_LINE_BYTES", 1000)
    assert codes(reading_of(LOG.replace("make", "x" * 1000))) == [("record-too-large", 5)]
    monkeypatch.setattr(storage, "MAX_BYTES", 1000)
    assert codes(reading_of(gzip.compress(LOG.encode()))) == [("unreadable-trace", 0)]


@given(st.sampled_from([LOG, PRETTY]), st.integers(0, 2000), st.integers(0, 40), st.binary(max_size=6))
def test_spoilt_input_gives_a_trace_or_says_why_not_and_loads_only_agrees(text, start, length, junk):
    data = text.encode()[:start] + junk + text.encode()[start + length :]
    full, quick = reading_of(data), reading_of(data, ReadOptions(loads_only=True))
    assert full.traces or full.problems[0].unread
    assert full.problems == quick.problems
    assert [(t.id, t.ending, t.blind, loads(t)) for t in full.traces] == [
        (t.id, t.ending, t.blind, loads(t)) for t in quick.traces
    ]


@pytest.mark.parametrize("text", [LOG, PRETTY], ids=range(2))
def test_a_message_from_an_unknown_speaker_is_damage(text):
    assert "damage" in one(text.replace('"user"', '"USER"', 1)).blind
