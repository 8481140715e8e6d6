"""ADK, LangChain, Inspect, Strands and Strands Evals, on made-up runs."""

import io
import json
import zipfile

import pytest
from traces.made_up_runs import BODY, FILE, MAKE, PATH
from traces.reading_help import calls, found_loads, jsonl, loads, one, read_all, reading_of, said, write_files

LOADED = [("tidy", "loaded", "tool")]


def adk_exchange(tool, arguments, response):
    return [
        {"role": "model", "parts": [{"function_call": {"name": tool, "args": arguments}}]},
        {"role": "user", "parts": [{"function_response": {"name": tool, "response": response}}]},
    ]


@pytest.mark.parametrize("as_events", [False, True])
def test_adk_calls_without_ids(as_events):
    contents = [
        {"role": "user", "parts": [{"text": "Tidy up."}]},
        *adk_exchange("load_skill", {"skill_name": "a"}, {"error": "No.", "error_code": "SKILL_NOT_FOUND"}),
        *adk_exchange("my_load_skill", {"skill_name": "tidy"}, {"skill_name": "tidy", "instructions": BODY}),
        *adk_exchange("load_skill_resource", {"skill_name": "b", "file_path": "a.md"}, {"content": "Notes."}),
        *adk_exchange("unload_skill", {"skill_name": "c"}, {"result": "Done."}),
        {"role": "model", "parts": [{"text": "Ok."}]},
    ]
    events = [{"author": "agent" if index else "user", "content": one} for index, one in enumerate(contents)]
    events.insert(-1, {"author": "agent", "partial": True, "content": {"parts": [{"text": "O"}]}})
    trace = one(jsonl(events) if as_events else contents)
    assert (loads(trace), said(trace, "assistant"), trace.whole) == ([("a", "failed", "tool"), *LOADED], ["Ok."], True)


def test_the_deepagents_command_line_invokes_a_skill():
    prompt = f"I'm invoking the skill `tidy`. Follow it.\n\n---\n{FILE}\n---\n\n**User request:** the docs"
    trace = one([{"type": "human", "content": prompt}, {"type": "ai", "content": "Ok."}])
    assert (found_loads(trace), said(trace, "user")) == ([("tidy", "loaded", "slash")], ["the docs"])


def test_a_langgraph_state_holds_the_catalog_and_may_have_lost_history():
    summary = {"type": "human", "content": "So far...", "additional_kwargs": {"lc_source": "summarization"}}
    state = {"messages": [summary, {"type": "ai", "content": "Ok."}], "skills_metadata": [{"name": "tidy"}]}
    trace = one({"values": state})
    assert ([offer.name for offer in trace.catalog], trace.whole) == (["tidy"], False)


def test_an_unknown_role_is_named():
    reading = reading_of(jsonl([{"role": "user", "content": "Go."}, {"role": "robot", "content": "Hm."}]))
    assert [(problem.code, problem.line) for problem in reading.problems] == [("broken-record", 2)]


SKILL_OUTPUT = f'<command-message>The "tidy" skill is running</command-message>\nBase Path: {PATH}\n\n{BODY}'
USE = {
    "role": "assistant",
    "content": "",
    "tool_calls": [{"id": "c", "function": "skill", "arguments": {"command": "tidy"}}],
}
MESSAGES = [{"role": "user", "content": "Tidy up."}, {"role": "assistant", "content": "Ok."}]
LOG = {"status": "success", "eval": {"task": "chores", "run_id": "r"}}


def test_each_inspect_sample_is_a_run():
    answer = {"role": "tool", "tool_call_id": "c", "function": "skill", "content": "attachment://h"}
    samples = [
        {"id": 1, "epoch": 1, "messages": [USE, answer], "attachments": {"h": SKILL_OUTPUT}, "limit": {"type": "time"}},
        {"id": 1, "epoch": 2, "messages": MESSAGES, "scores": {"match": {"value": "C"}}},
        {"id": 2, "epoch": 1, "messages": MESSAGES, "scores": {"match": {"value": "I"}}, "error": {"message": "No"}},
    ]
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps(LOG))
        for sample in samples:
            archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
    for data in ({**LOG, "samples": samples}, packed.getvalue()):
        traces = reading_of(data).traces
        assert [(loads(trace), trace.ending, trace.run.task, trace.run.succeeded) for trace in traces] == [
            (LOADED, "interrupted", "chores/1", None),
            ([], "finished", "chores/1", True),
            ([], "crashed", "chores/2", False),
        ]


@pytest.mark.parametrize(("span", "expected"), [("solver", LOADED), ("tool", LOADED), ("scorers", [])])
def test_inspect_events_hold_the_calls_that_the_messages_lack(span, expected):
    events = [
        {"event": "span_begin", "id": "s", "type": span},
        {"event": "model", "span_id": "s", "input": MESSAGES[:1], "output": {"choices": [{"message": USE}]}},
        {"event": "tool", "span_id": "s", "id": "c", "function": "skill", "result": SKILL_OUTPUT},
    ]
    trace = one({**LOG, "samples": [{"id": 1, "messages": MESSAGES, "events": events}]})
    assert (loads(trace), said(trace, "assistant"), trace.whole) == (expected, ["Ok."], True)


STRANDS = [
    {"role": "user", "content": [{"text": "Tidy up."}]},
    {
        "role": "assistant",
        "content": [{"toolUse": {"toolUseId": "c", "name": "skills", "input": {"skill_name": "tidy"}}}],
    },
    {"role": "user", "content": [{"toolResult": {"toolUseId": "c", "status": "success", "content": [{"text": BODY}]}}]},
    {"role": "assistant", "content": [{"text": "Ok."}]},
]


def snapshot(messages, removed=0):
    return {
        "scope": "agent",
        "data": {"messages": messages, "conversation_manager_state": {"removed_message_count": removed}},
    }


def test_strands_snapshots_repeat_each_other(tmp_path):
    files = {"snapshots/immutable_history/snapshot_1.json": snapshot(STRANDS[:3])}
    (trace,) = read_all(write_files(tmp_path, {**files, "snapshots/snapshot_latest.json": snapshot(STRANDS)})).traces
    assert (loads(trace), said(trace, "user"), trace.whole) == (LOADED, ["Tidy up."], True)
    assert not one(snapshot(STRANDS[3:], removed=3)).whole


def test_strands_messages_are_in_the_order_of_their_numbers(tmp_path):
    messages = [STRANDS[0], STRANDS[3]] * 4 + STRANDS
    files = {
        f"agents/agent_a/messages/message_{n}.json": {"message": one, "message_id": n} for n, one in enumerate(messages)
    }
    (trace,) = read_all(write_files(tmp_path, files)).traces
    assert (loads(trace), trace.whole) == (LOADED, True)
    assert not read_all(tmp_path / "agents/agent_a/messages/message_11.json").traces[0].whole


def test_a_strands_evals_report_gives_each_case_once():
    uses = [{"name": "shell", "input": MAKE, "tool_result": "no rule", "is_error": True}]
    trajectories = {"messages": STRANDS, "uses": uses, "names": ["shell"], "none": None}
    cases = [
        {"name": name, "input": "Tidy up.", "actual_output": "Ok.", "actual_trajectory": steps, "evaluator": evaluator}
        for evaluator in ("One", "Two")
        for name, steps in trajectories.items()
    ]
    assert [(trace.run.task, calls(trace), trace.whole) for trace in reading_of({"cases": cases}).traces] == [
        ("messages", [("skills", "ok")], True),
        ("uses", [("shell", "error")], False),
        ("names", [("shell", "unknown")], False),
        ("none", [], False),
    ]


def test_files_that_are_only_named_like_a_session_stay_apart(tmp_path):
    files = {"message_1.json": STRANDS, "message_2.json": STRANDS, "snapshots/snapshot_a.json": {"width": 3}}
    reading = read_all(write_files(tmp_path, files))
    assert (len(reading.traces), reading.problems, reading.passed_over) == (2, (), 1)
