"""Made-up logs that have lost a part, and ones that only look so."""

import bz2
import uuid
import zipfile

import pytest
from made_up import MadeUp
from traces.reading_help import FULL, jsonl, one, read_all, reading_of

from skillcov.activity import observe
from skillcov.traces import ReadOptions

SUMMARY = "This session is being continued from a previous conversation that ran out of context."
BOTH = pytest.mark.parametrize("options", [FULL, ReadOptions(loads_only=True)])


def session():
    return MadeUp().user("Go.").shell("ls").shell("pwd").shell("make").finish().records


def native(records):
    """With ids like the harness's own."""

    def random(name):
        return name and str(uuid.UUID(bytes=name.encode().ljust(16), version=4))

    return [{**one, **{key: random(one[key]) for key in ("uuid", "parentUuid", "sessionId")}} for one in records]


@BOTH
@pytest.mark.parametrize(
    ("kept", "line"), [((3, 4, 5, 6, 7), 1), ((5, 6, 7), 1), ((0, 3, 4, 5, 6, 7), 2), ((0, 1, 2, 7), 4)]
)
def test_a_lost_start_or_middle_is_named(kept, line, options):
    records = session()
    reading = reading_of(jsonl(records[at] for at in kept), options)
    assert not reading.traces[0].whole
    assert [(problem.code, problem.line) for problem in reading.problems] == [("missing-record", line)]


def test_links_that_prove_nothing():
    hooked = MadeUp().record("attachment").user("Go.").shell("ls").record("progress").shell("make").finish().records
    listed = MadeUp().user("Go.").offer({"a": "A."}).shell("ls").record("progress").shell("make").finish().records
    rewound = session()
    rewound[5]["parentUuid"] = rewound[2]["uuid"]
    for records in (
        [{**record, "parentUuid": "p"} for record in session()],
        [{**record, "parentUuid": None} for record in session()],
        MadeUp().shell("ls").finish().records,
        rewound,
        hooked,
        hooked[1:],
        [record for record in native(listed) if record["type"] != "progress"],
        [record for record in native(hooked) if "message" in record],
    ):
        assert one(jsonl(records)).whole


def test_a_gap_in_a_log_that_keeps_its_bookkeeping():
    run = MadeUp().record("attachment", attachment={"type": "reminder"})
    records = native(run.user("Go.").shell("ls").shell("make").finish().records)
    assert one(jsonl(records)).whole
    assert not one(jsonl(records[:4] + records[6:])).whole


def test_a_summary_is_a_loss_only_at_the_start():
    assert not MadeUp().user(SUMMARY).shell("ls").finish().trace().whole
    assert MadeUp().user("Go.").shell("ls").user(SUMMARY).finish().trace().whole


def test_a_stream_without_its_start():
    ids = {
        "parent_tool_use_id": None,
        "session_id": str(uuid.UUID(int=1, version=4)),
        "uuid": str(uuid.UUID(int=2, version=4)),
    }
    reply = {
        "type": "assistant",
        "message": {"role": "assistant", "model": "m", "content": [{"type": "text", "text": "Done."}]},
        **ids,
    }
    records = [{"type": "system", "subtype": "init", **ids}, reply, {"type": "result", "subtype": "success", **ids}]
    assert one(jsonl(records)).whole
    assert not one(jsonl(records[1:])).whole


@pytest.mark.parametrize(("opening", "whole"), [((0, 1), True), ((0,), True), ((1,), True), ((), False)])
def test_a_rollout_needs_its_header_or_its_request(opening, whole):
    payloads = [
        ("session_meta", {"id": "s"}),
        ("response_item", {"type": "message", "role": "user", "content": "Go."}),
        ("response_item", {"type": "message", "role": "assistant", "content": "Done."}),
        ("event_msg", {"type": "task_complete"}),
    ]
    records = [{"timestamp": "", "type": payloads[at][0], "payload": payloads[at][1]} for at in (*opening, 2, 3)]
    assert one(jsonl(records)).whole is whole


@BOTH
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("Bash", {}), ("Bash", {"command": "[REDACTED]"}), ("Bash", "<elided>"), ("Write", {"file_path": "[REDACTED]"})],
)
def test_a_call_with_withheld_arguments_may_have_done_anything(tool, arguments, options):
    trace = one(MadeUp().user("Go.").call(tool, arguments, "ok").finish().text(), options)
    assert trace.blind == {"arguments"}
    assert observe(trace).opaque == (1,)


def test_a_refused_empty_call_hides_nothing():
    refusal = "<tool_use_error>InputValidationError: no command</tool_use_error>"
    trace = MadeUp().user("Go.").call("Bash", {}, refusal, error=True).finish().trace()
    assert not trace.blind
    assert not observe(trace).opaque


@BOTH
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("Bash", {}), ("Bash", {"command": "cat skills/*/SKILL.md"}), ("Skill", {}), ("Skill", {"skill": "[REDACTED]"})],
)
def test_a_load_may_hide_where_neither_call_nor_output_names_the_skill(tool, arguments, options):
    assert "loads" in one(MadeUp().user("Go.").call(tool, arguments, "[REDACTED]").finish().text(), options).blind


def test_traces_packed_in_another_way_are_unread(tmp_path):
    (tmp_path / "a.jsonl.bz2").write_bytes(bz2.compress(jsonl(session()).encode()))
    for name, member in (("runs.zip", "runs/a.jsonl"), ("photos.zip", "a.png")):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(member, "x")
    reading = read_all(tmp_path)
    assert [problem.file for problem in reading.problems if problem.unread] == [
        str(tmp_path / name) for name in ("a.jsonl.bz2", "runs.zip")
    ]
    assert reading.passed_over == 1
