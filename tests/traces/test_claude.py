import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import MadeUp
from traces.reading_help import jsonl, loads, one, read_all, reading_of

from skillcov.model.trace import Delegate, Edit, Offer, Read, Shell, Write
from skillcov.traces import ReadOptions, find

BODY = "# Notes\n\nRun `make check`."
BASE = "Base directory for this skill: /p/skills/notes\n\n" + BODY


def meta(run, text, **fields):
    return run.record("user", message={"role": "user", "content": text}, isMeta=True, **fields)


def work():
    run = MadeUp("s").user("Go.").offer({"tools:notes": "Write: notes"}).think("Hm.").load("notes", BODY).say("Now é.")
    return (
        run.shell("make", "no", exit=2).read("a.py", "x\ny\nz", offset=2).write("b", "1").edit("b", "1", "2").finish()
    )


def test_events_actions_and_lines():
    trace = work().trace()
    calls = [(event.line, event.actions, event.status) for event in trace.events if event.actions]
    assert calls == [
        (8, (Shell("make", "/home/dev/app"),), "error"),
        (10, (Read("a.py", 2),), "ok"),
        (12, (Write("b", "1"),), "ok"),
        (14, (Edit("b", "1", "2"),), "ok"),
    ]
    assert [event.text for event in trace.events if event.line in (8, 10)] == ["no", "y\nz"]
    assert (trace.whole, trace.blind, trace.deliveries[0].body) == (True, frozenset(), BODY)
    assert trace.catalog == (Offer("tools:notes", "Write: notes"),)


@given(st.integers(1, len(work().text()) - 2))
def test_a_cut_anywhere_is_never_finished(end):
    reading = reading_of(work().text().encode()[:end])
    assert [trace.ending for trace in reading.traces] == ["cut"] or reading.problems[0].unread


def test_final_thinking_is_not_the_end():
    run = MadeUp().user("Go.").think("Hm.")
    run.records[-1]["message"]["stop_reason"] = "end_turn"
    assert run.trace().ending == "cut"


def test_bookkeeping_and_built_in_commands_leave_a_session_finished():
    run = work().record("last-prompt").user("<command-name>/exit</command-name>")
    trace = run.user("<local-command-stdout>Bye</local-command-stdout>").trace()
    assert (trace.ending, loads(trace)) == ("finished", [("notes", "loaded", "tool")])


def test_other_endings():
    assert MadeUp().user("Go.").interrupt().trace().ending == "interrupted"
    assert MadeUp().user("Go.").crash().trace().ending == "crashed"
    assert work().user("More.").trace().ending == "cut"
    assert MadeUp().user("Go.").say("Ok.").record("system", subtype="turn_duration").trace().ending == "finished"


def test_slash_command():
    trace = MadeUp().slash("notes", BODY + "\n\nARGUMENTS: now", "now").finish().trace()
    assert (loads(trace), trace.deliveries[0].body) == ([("notes", "loaded", "slash")], BODY)
    assert (trace.events[0].kind, trace.events[0].text) == ("user", "/notes now")


@pytest.mark.parametrize(
    "run",
    [
        MadeUp().user("Go.").shell("cat old.log", "Launching skill: notes"),
        MadeUp().user("Go.").shell("cat old.log", BASE),
        MadeUp().user(BASE),
        MadeUp().user("Why does <command-name>/notes</command-name> fail?"),
        MadeUp().user("Go.").say(BASE),
        meta(MadeUp().user("<command-name>/init</command-name>"), "Please analyze this codebase."),
        meta(MadeUp().user("<command-name>/model</command-name>"), "<local-command-caveat>x</local-command-caveat>"),
    ],
)
def test_quotes_and_built_in_commands_are_no_loads(run):
    assert run.finish().trace().deliveries == ()


def test_failed_and_unresolved_attempts():
    trace = MadeUp().user("Go.").refused("nots").call("Skill", {"skill": "notes"}, None).trace()
    assert loads(trace) == [("nots", "failed", "tool"), ("notes", "unresolved", "tool")]
    assert trace.deliveries[0].reason == "Unknown skill: nots"


def test_a_replay_after_compaction_counts_only_what_is_new():
    replay = {"type": "invoked_skills", "skills": [{"name": name, "content": BODY} for name in ("notes", "older")]}
    trace = MadeUp().user("Go.").load("notes", BODY).record("attachment", attachment=replay).trace()
    assert loads(trace) == [("notes", "loaded", "tool"), ("older", "loaded", "preload")]


def test_history_repeated_on_resuming_counts_once():
    assert len(one(work().text() * 2).events) == len(work().trace().events)


def test_joined_logs_are_separate_runs():
    reading = reading_of(MadeUp().user("A").finish().text() + MadeUp().user("B").text())
    assert [trace.ending for trace in reading.traces] == ["finished", "cut"]


def delegating(folder, child):
    parent = MadeUp("s").user("Go.").call("Agent", {"prompt": "Help."}, "Helped.").shell("ls").finish()
    for record in child.records:
        record.update(isSidechain=True, agentId="a1")
    child.save(folder / "s/subagents/agent-a1.jsonl")
    (folder / "s/subagents/agent-a1.meta.json").write_text("{}")
    return parent.save(folder / "s.jsonl")


def test_a_subagent_is_placed_after_its_call(tmp_path):
    path = delegating(tmp_path, MadeUp("s").user("Help.").load("notes", BODY).say("Helped."))
    for paths in ([tmp_path], [path], sorted(tmp_path.rglob("*.jsonl"))):
        (trace,) = read_all(*paths).traces
        assert [event.actor for event in trace.events] == ["", "", "a1", "a1", "a1", "a1", "", ""]
        assert trace.events[1].actions == (Delegate("Help."),)
        assert trace.events[trace.deliveries[0].event].file.endswith("agent-a1.jsonl")
        assert trace.whole
    assert find([str(tmp_path)]).passed_over == 0


def test_a_missing_or_cut_subagent_is_a_blind_spot(tmp_path):
    path = delegating(tmp_path, MadeUp("s").user("Help.").say("First I look."))
    assert "subagents" in read_all(path).traces[0].blind
    assert "subagents" in one(path.read_bytes()).blind


@pytest.mark.parametrize(("name", "expected"), [("out.txt", "all of it"), ("link.txt", ""), ("../../secret", "")])
def test_spilled_output_comes_only_from_the_sessions_folder(tmp_path, name, expected):
    (tmp_path / "secret").write_text("secret")
    (spills := tmp_path / "s/tool-results").mkdir(parents=True)
    (spills / "out.txt").write_text("all of it")
    (spills / "link.txt").symlink_to(tmp_path / "secret")
    output = f"<persisted-output>\nOutput too large (9KB). Full output saved to: {spills}/{name}\n\n"
    run = MadeUp("s").user("Go.").shell("make", output + "Preview (first 2KB):\nall\n...\n</persisted-output>")
    event = read_all(run.save(tmp_path / "s.jsonl")).traces[0].events[1]
    assert (event.text, event.truncated, event.full_output) == ("all", True, expected)


def test_a_stream_ends_only_with_its_result():
    said = {"content": [{"type": "text", "text": "Ok."}], "stop_reason": "end_turn"}
    records = [{"type": "assistant", "message": said, "session_id": "s", "parent_tool_use_id": None}]
    assert one(jsonl(records)).ending == "cut"
    records.append({"type": "result", "subtype": "success", "session_id": "s"})
    assert one(jsonl(records)).ending == one(json.dumps(records)).ending == "finished"


def test_loads_only_keeps_what_may_hold_a_skill():
    run = work().shell("cat .agents/Skills/a/x", "text").shell("./show", "---\ndescription: x\n---").shell("ls")
    trace = one(run.text(), ReadOptions(loads_only=True))
    commands = [action.command for event in trace.events for action in event.actions]
    assert commands == ["cat .agents/Skills/a/x", "./show"]
    assert (trace.id, trace.ending, loads(trace)) == (one(run.text()).id, "cut", [("notes", "loaded", "tool")])
