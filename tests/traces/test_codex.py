import json

from traces.reading_help import jsonl, loads, one, read_all

from skillcov.model.trace import Rejection, Shell, Write

SKILL = "<skill>\n<name>notes</name>\n<path>/s/notes/SKILL.md</path>\n# Notes\n</skill>"
DONE = {"type": "event_msg", "payload": {"type": "task_complete"}}


def meta(name="t1", **fields):
    return {"type": "session_meta", "payload": {"id": name, "cwd": "/p", **fields}}


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def message(role, text, **fields):
    return item("message", role=role, content=[{"type": "input_text", "text": text}], **fields)


def call(name, tool, output, **arguments):
    made = item("function_call", call_id=name, name=tool, arguments=json.dumps(arguments))
    return [made, item("function_call_output", call_id=name, output=output)]


def test_compacted_history_counts_once():
    history = [message("user", "Use $notes"), message("user", SKILL)]
    compacted = {"type": "compacted", "payload": {"replacement_history": [record["payload"] for record in history]}}
    for records in ([*history, compacted, compacted], [compacted]):
        trace = one(jsonl([meta(), *records, DONE]))
        assert loads(trace) == [("notes", "loaded", "mention")]
        assert [event.text for event in trace.events if event.kind == "user"] == ["Use $notes"]


def test_a_long_command_gets_its_exit_status_from_a_later_poll():
    start = call("a", "exec_command", "Process running with session ID 7\nOutput:\n", cmd="make")
    poll = call("b", "write_stdin", "Process exited with code 2\nOutput:\n", session_id=7)
    assert one(jsonl([meta(), *start])).events[0].status == "unknown"
    event = one(jsonl([meta(), *start, *poll])).events[0]
    assert (event.actions, event.status) == ((Shell("make", "/p"),), "error")


def test_endings():
    def ending(*records):
        return one(jsonl([meta(), message("user", "Go."), *records])).ending

    assert ending(message("assistant", "Next.", phase="commentary")) == "cut"
    assert ending(message("assistant", "Done.", phase="final_answer")) == "finished"
    assert ending({"type": "event_msg", "payload": {"type": "error", "message": "x"}}, DONE) == "crashed"
    assert ending({"type": "event_msg", "payload": {"type": "turn_aborted"}}) == "interrupted"


def test_a_script_that_cannot_be_read_is_a_blind_spot():
    script = item("custom_tool_call", call_id="a", name="exec", input="tools.exec_command({cmd: pick()})")
    assert "arguments" in one(jsonl([meta(), script])).blind


def test_a_subagent_joins_its_parent_without_the_copied_history(tmp_path):
    before = [message("user", "Go."), message("user", SKILL), *call("a", "exec_command", "", cmd="ls")]
    parent = tmp_path / "rollout-1.jsonl"
    parent.write_text(jsonl([meta(), *before, *call("b", "spawn_agent", '{"agent_id":"t2"}', message="Help."), DONE]))
    assert "subagents" in read_all(parent).traces[0].blind
    own = [message("user", "Help."), *call("c", "exec_command", "", cmd="make"), DONE]
    (tmp_path / "rollout-2.jsonl").write_text(jsonl([meta("t2", parent_thread_id="t1"), meta(), *before, *own]))
    for path in (parent, tmp_path):
        (trace,) = read_all(path).traces
        shells = [(e.actor, a.command) for e in trace.events for a in e.actions if isinstance(a, Shell)]
        assert (shells, len(trace.deliveries), trace.whole) == ([("", "ls"), ("t2", "make")], 1, True)


def test_exec_events():
    command = {"id": "0", "type": "command_execution", "command": "/bin/bash -lc 'a && b'"}
    change = {"id": "1", "type": "file_change", "changes": [{"path": "f", "kind": "add"}], "status": "completed"}
    records = [
        {"type": "thread.started", "thread_id": "t"},
        {"type": "item.started", "item": command},
        {"type": "item.completed", "item": {**command, "exit_code": 1, "aggregated_output": "no"}},
        {"type": "item.completed", "item": change},
        {"type": "turn.completed"},
    ]
    trace = one("ERROR failed to load skill /s/a/SKILL.md: no name\n" + jsonl(records))
    assert [(event.line, event.actions, event.status) for event in trace.events] == [
        (3, (Shell("a && b"),), "error"),
        (5, (Write("f", None),), "ok"),
    ]
    assert (trace.ending, trace.blind) == ("finished", {"loads", "request", "written-text"})
    assert trace.rejected == (Rejection("a", "no name"),)
