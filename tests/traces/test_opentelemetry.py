import json
import sys
from pathlib import Path

import pytest
from traces.made_up_runs import BODY, FILE, MAKE, PATH, agent_span, span, tool_span
from traces.reading_help import calls, found_loads, jsonl, loads, one, reading_of, said

from skillcov.model.gaps import absence_doubt

RECORDINGS = Path(__file__).parent.parent / "recordings"
LOADED = [("tidy", "loaded", "tool")]
ASK = {"role": "user", "parts": [{"type": "text", "content": "Tidy up."}]}
DONE = {"role": "assistant", "parts": [{"type": "text", "content": "Ok."}]}


def exchange(call_id, tool, arguments, response):
    return [
        {"role": "assistant", "parts": [{"type": "tool_call", "id": call_id, "name": tool, "arguments": arguments}]},
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": call_id, "result": response}]},
    ]


def chat_span(number, history, **fields):
    """The last of `history` is the reply."""
    values = {"gen_ai.input.messages": json.dumps(history[:-1]), "gen_ai.output.messages": json.dumps(history[-1:])}
    return span(number, {"gen_ai.operation.name": "chat", **values}, **fields)


def chats(history):
    return [chat_span(2 * end, history[:end]) for end in range(2, len(history) + 1, 2)]


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "expected"),
    [
        ("skills", {"skill_name": "tidy"}, [{"text": BODY}], ("loaded", "tool")),
        ("skills", {"skill_name": "tidy"}, "Skill 'tidy' not found. Available skills: a", ("failed", "tool")),
        ("app_load_skill", {"skill_name": "tidy"}, {"skill_name": "tidy", "instructions": BODY}, ("loaded", "tool")),
        ("Skill", {"skill": "tidy"}, {"success": True, "commandName": "tidy"}, ("loaded", "tool")),
        ("Read", {"file_path": PATH}, {"type": "text", "file": {"content": FILE}}, ("loaded", "file-read")),
        ("Bash", {"command": f"cat {PATH}"}, {"stdout": FILE, "stderr": ""}, ("loaded", "shell-read")),
        ("read_file", PATH, {"type": "tool", "data": {"content": FILE, "tool_call_id": "c"}}, ("loaded", "file-read")),
        ("read_file", repr({"file_path": PATH}), json.dumps(FILE), ("loaded", "file-read")),
        ("read_file", {"file_path": PATH}, "<elided>", ("unresolved", "file-read")),
    ],
)
def test_loads_in_tool_spans(tool, arguments, result, expected):
    assert found_loads(one([tool_span(2, tool, arguments, result), agent_span()])) == [("tidy", *expected)]


@pytest.mark.parametrize("tool", ["load_skill_resource", "run_skill_script", "unload_skill", "search_skills"])
def test_the_skill_attribute_alone_is_no_load(tool):
    values = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool, "gen_ai.skill.name": "tidy"}
    assert not found_loads(one([agent_span(), span(2, values)]))


def test_calls_that_only_the_models_spans_hold_count_once_each():
    again = exchange("bash_0", "bash", MAKE, "built")
    history = [ASK, *exchange("1", "skills", {"skill_name": "tidy"}, BODY), *again, *again, DONE]
    trace = one([agent_span(), *chats(history), chat_span(20, history)])
    assert (loads(trace), [tool for tool, _ in calls(trace)]) == (LOADED, ["skills", "bash", "bash"])
    assert (said(trace, "user"), said(trace, "assistant"), trace.whole) == (["Tidy up."], ["Ok."], True)


@pytest.mark.parametrize("inner_id", ["call2", ""])
def test_doubled_instrumentation_counts_once(inner_id):
    outer = tool_span(2, "skills", {"skill_name": "tidy"}, BODY, endTimeUnixNano=99)
    inner = tool_span(3, "skills", {"skill_name": "tidy"}, BODY, inner_id, parent=2)
    merged = tool_span(11, "(merged tools)", "N/A", "{}")
    trace = one([agent_span(), outer, outer, inner, merged])
    assert (loads(trace), calls(trace)) == (LOADED, [("skills", "ok")])


def test_an_id_that_is_used_again_is_another_call():
    trace = one([agent_span(), tool_span(2, "bash", MAKE, "", "c"), tool_span(3, "bash", {"command": "rm a"}, "", "c")])
    assert [event.arguments for event in trace.events if event.kind == "call"] == [MAKE, {"command": "rm a"}]


def test_a_tool_span_adds_its_failure_to_the_models_call():
    history = [ASK, *exchange("c", "bash", MAKE, "no rule"), DONE]
    bare = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "bash"}
    trace = one([agent_span(), *chats(history), span(5, bare, status={"code": "STATUS_CODE_ERROR"})])
    assert (calls(trace), trace.blind) == ([("bash", "error")], frozenset())


def test_traces_are_grouped_by_session():
    first = [agent_span(), tool_span(2, "skills", {"skill_name": "tidy"}, BODY)]
    second = [agent_span("More.", trace="a2", startTimeUnixNano=20_000, endTimeUnixNano=30_000)]
    apart = span(1, {"gen_ai.operation.name": "invoke_agent"}, trace="a3", startTimeUnixNano=40_000)
    health_check = span(1, {"http.route": "/ping"}, trace="a4")
    traces = reading_of(jsonl([*second, *first, apart, health_check])).traces
    assert [(said(trace, "user"), loads(trace)) for trace in traces] == [(["Tidy up.", "More."], LOADED), ([], [])]


def test_a_subagents_spans_have_its_own_actor():
    task = tool_span(2, "task", {"prompt": "Help."}, "Helped.", endTimeUnixNano=99)
    trace = one([agent_span(), task, tool_span(3, "bash", MAKE, "built", parent=2)])
    assert ([bool(event.actor) for event in trace.events if event.kind == "call"], trace.whole) == ([False, True], True)
    assert not one([agent_span(), task]).whole


@pytest.mark.parametrize(
    ("spans", "ending"),
    [
        ([agent_span()], "finished"),
        ([agent_span(parent=9)], "cut"),
        ([agent_span(parent=9, flags=0x301)], "finished"),
        ([agent_span(), tool_span(3, "bash", MAKE, "", parent=2)], "cut"),
        ([tool_span(1, "bash", MAKE, "")], "cut"),
        ([tool_span(2, "bash", MAKE, "", parent=3), tool_span(3, "bash", MAKE, "", parent=2)], "cut"),
        ([agent_span(status={"code": 2})], "crashed"),
        ([chat_span(1, [ASK, DONE])], "finished"),
    ],
)
def test_a_run_has_finished_only_with_all_its_parents(spans, ending):
    assert one(spans).ending == ending


@pytest.mark.parametrize(
    "spans",
    [
        [agent_span(), tool_span(2, "bash", "[REDACTED]", "[REDACTED]")],
        [agent_span("__REDACTED__")],
        [agent_span("/tidy")],
        [agent_span(droppedEventsCount=3)],
        [agent_span(), span(2, {"gen_ai.operation.name": "chat", "gen_ai.response.finish_reasons": ["tool_use"]})],
        [agent_span(), span(2, {"gen_ai.operation.name": "chat", "gen_ai.input.messages": '[{"role": "us'})],
    ],
)
def test_withheld_content_proves_no_absence(spans):
    assert absence_doubt(one(spans))
    assert not absence_doubt(one([agent_span()]))


def test_a_collectors_file_with_content_in_log_records():
    def pairs(values):
        return [{"key": key, "value": {"stringValue": value}} for key, value in values.items()]

    call = {"id": "c", "function": {"name": "skills", "arguments": '{"skill_name": "tidy"}'}}
    events = [
        ("gen_ai.user.message", {"content": "Tidy up."}),
        ("gen_ai.assistant.message", {"tool_calls": json.dumps([call])}),
        ("gen_ai.tool.message", {"id": "c", "content": BODY}),
        ("gen_ai.choice", {"message": "Ok."}),
    ]
    ids = {"traceId": "a1", "spanId": "b1"}
    records = [{**ids, "eventName": name, "body": {"kvlistValue": {"values": pairs(body)}}} for name, body in events]
    spans = [span(1, pairs({"gen_ai.operation.name": "chat"}))]
    lines = [{"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}, {"resourceMetrics": []}]
    trace = one(jsonl([*lines, {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}]))
    assert (loads(trace), trace.whole) == (LOADED, True)
    assert (loads(alone := one(jsonl(lines))), alone.whole) == (LOADED, False)


def test_a_collectors_protobuf_file():
    requests = [(RECORDINGS / name).read_bytes() for name in ("adk/load.otlp.pb", "strands/refusal.otlp.pb")]
    data = b"".join(len(request).to_bytes(4) + request for request in requests)
    assert sorted(loads(trace)[0][1] for trace in reading_of(data).traces) == ["failed", "loaded"]
    assert [trace.ending for trace in reading_of(data[:-9]).traces] == ["cut"]


def test_protobuf_without_the_extra_names_the_fix(monkeypatch):
    monkeypatch.setitem(sys.modules, "opentelemetry.proto.trace.v1.trace_pb2", None)
    (problem,) = reading_of((RECORDINGS / "adk/load.otlp.pb").read_bytes()).problems
    assert (problem.code, problem.unread, "`otlp` extra" in problem.message) == ("missing-extra", True, True)


def test_a_call_that_history_repeats_without_its_id_counts_once():
    with_id, without = (exchange(call_id, "skills", {"skill_name": "tidy"}, BODY) for call_id in ("c", None))
    trace = one([agent_span(), chat_span(2, [ASK, with_id[0]]), chat_span(3, [ASK, *without, DONE])])
    assert (loads(trace), trace.whole) == (LOADED, True)
