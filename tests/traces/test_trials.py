import json

import pytest
from made_up import MadeUp
from traces.reading_help import chat, jsonl, loads, one, read_all

from skillcov.model.trace import Read, Run, Shell, Write


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return folder


def atif(*steps, **fields):
    return {"schema_version": "ATIF-v1.7", "session_id": "s", "agent": {"name": "a"}, "steps": steps, **fields}


def step(tool, arguments, output, result=(), **fields):
    call = {"tool_call_id": tool, "function_name": tool, "arguments": arguments}
    results = [{"source_call_id": tool, "content": output, **dict(result)}]
    return {"source": "agent", "message": "", "tool_calls": [call], "observation": {"results": results}, **fields}


def acp(kind, title, *texts):
    content = [{"type": "content", "content": {"type": "text", "text": text}} for text in texts]
    return {"type": "tool_call", "kind": kind, "title": title, "status": "completed", "content": content}


ASK, DONE = {"source": "user", "message": "Go."}, {"source": "agent", "message": "Done."}
LOAD = step("Skill", {"skill": "notes"}, "Launching skill: notes")
ACP = [
    {"type": "user_message", "text": "Go."},
    {"type": "agent_message", "text": "Looking."},
    acp("other", "Skill", "Launching skill: notes"),
    {"type": "agent_message", "text": "Done."},
]
RESULT = {"task_name": "t", "finished_at": "2026-09-01"}


def test_a_continuation_joins_and_copied_steps_count_once(tmp_path):
    first = atif(ASK, LOAD, continued_trajectory_ref="run.cont-1.json")
    put(tmp_path, {"run.json": first})
    assert read_all(tmp_path).traces[0].ending == "cut"
    put(tmp_path, {"run.cont-1.json": atif(*({**one, "is_copied_context": True} for one in (ASK, LOAD)), DONE)})
    (trace,) = read_all(tmp_path).traces
    assert ([event.kind for event in trace.events], trace.whole) == (["user", "call", "assistant"], True)
    assert trace.events[-1].file.endswith("run.cont-1.json")
    assert '"Skill"' not in (tmp_path / "run.json").read_text().split("\n")[trace.events[1].line - 1]
    assert '"tool_call_id"' in (tmp_path / "run.json").read_text().split("\n")[trace.events[1].line]


@pytest.mark.parametrize("reference", ["../other.json", "run.json", "a\0"])
def test_a_reference_never_leads_out_or_round(tmp_path, reference):
    put(tmp_path, {"in/run.json": atif(ASK, DONE, continued_trajectory_ref=reference), "other.json": atif(LOAD, DONE)})
    (trace,) = read_all(tmp_path / "in").traces
    assert (trace.deliveries, trace.ending, len(trace.events)) == ((), "cut", 2)


def test_an_embedded_subagent():
    spawn = step("Task", {"prompt": "Help."}, "", {"subagent_trajectory_ref": [{"trajectory_id": "k"}]})
    assert "subagents" in one(atif(ASK, spawn, DONE)).blind
    trace = one(atif(ASK, spawn, DONE, subagent_trajectories=[atif(LOAD, DONE, trajectory_id="k")]))
    assert (trace.events[trace.deliveries[0].event].actor, trace.whole) == ("k", True)


def test_a_harbor_trial_is_one_trace_from_its_fullest_record(tmp_path):
    result = {
        **RESULT,
        "agent_info": {"name": "claude-code", "model_info": {"name": "m"}},
        "verifier_result": {"rewards": {"reward": 0.0}},
    }
    native = MadeUp().user("Go.").load("notes", "# Notes").shell("make").finish().text()
    files = {"result.json": result, "agent/trajectory.json": atif(ASK, LOAD, DONE), "agent/sessions/p/s.jsonl": native}
    put(tmp_path / "trial", {**files, "artifacts/data.json": chat("t", {}, "")})
    (trace,) = read_all(tmp_path).traces
    assert (trace.path, trace.format, trace.whole) == (str(tmp_path / "trial"), "claude-code", True)
    assert (trace.run.task, trace.run.model, trace.run.succeeded) == ("t", "m", False)
    assert trace.events[0].file.endswith("s.jsonl")
    assert read_all(tmp_path / "trial/agent/trajectory.json").traces[0].run.task == "t"


def test_the_steps_of_a_trial_are_one_run(tmp_path):
    files = {"steps/a/agent/trajectory.json": atif(ASK, DONE), "steps/b/agent/trajectory.json": atif(ASK, LOAD, DONE)}
    (trace,) = read_all(put(tmp_path, {"result.json": RESULT, **files})).traces
    assert (len(trace.events), len(trace.deliveries), trace.whole) == (5, 1, True)


def test_a_trial_without_a_record_is_unread(tmp_path):
    reading = read_all(put(tmp_path, {"result.json": RESULT, "agent/setup.txt": "ok"}))
    assert (reading.traces, [problem.unread for problem in reading.problems]) == ((), [True])


@pytest.mark.parametrize(
    ("records", "facts", "ending"),
    [
        (ACP, {}, "finished"),
        (ACP[:2], {}, "cut"),
        (ACP, {"partial_trajectory": True}, "cut"),
        (ACP, {"error": "Agent timed out"}, "interrupted"),
        (ACP, {"error": "Agent died"}, "crashed"),
    ],
)
def test_its_result_overrules_how_a_benchflow_run_seems_to_end(tmp_path, records, facts, ending):
    result = {**RESULT, "trajectory_summary": {"steps": 4}, "rewards": {"reward": 1.0}, **facts}
    (trace,) = read_all(
        put(tmp_path, {"result.json": result, "trajectory/acp_trajectory.jsonl": jsonl(records)})
    ).traces
    assert (trace.ending, trace.run.succeeded) == (ending, True)
    assert one(jsonl(records)).ending == "finished"


def test_what_acp_gives_away():
    written = {**acp("edit", "Write"), "content": [{"type": "diff", "path": "f", "oldText": None, "newText": "x"}]}
    calls = [
        acp("execute", "Terminal", "Look", "```console\nLaunching skill: quoted\n```"),
        acp("execute", "`git status`", "clean"),
        acp("read", "Read docs/a.md (3 - 4)", "```\n3\ta\n4\tb\n```"),
        written,
    ]
    trace = one(jsonl(ACP + calls))
    assert [(event.actions, event.text) for event in trace.events[4:]] == [
        ((), "Launching skill: quoted"),
        ((Shell("git status"),), "clean"),
        ((Read("docs/a.md", 3, 2),), "a\nb"),
        ((Write("f", "x"),), ""),
    ]
    assert (loads(trace), trace.blind) == ([("notes", "loaded", "tool")], {"arguments"})


def test_logged_requests_repeat_their_history_once():
    messages = chat("skills", {"skill_name": "notes"}, "# Notes")
    exchanges = [
        {
            "request": {"body": {"messages": messages[:end], "tools": [{}]}},
            "response": {"body": {"choices": [{"message": messages[end]}]}},
        }
        for end in (1, 3)
    ]
    trace = one(jsonl(exchanges))
    assert ([event.kind for event in trace.events], trace.ending) == (["user", "call", "assistant"], "finished")
    assert loads(trace) == [("notes", "loaded", "tool")]


@pytest.mark.parametrize(("prompt", "blind"), [("Go.", set()), ("Use $notes.", {"loads"})])
def test_a_trial_of_our_own(tmp_path, prompt, blind):
    said = {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}
    record = jsonl([{"type": "thread.started", "thread_id": "t"}, said, {"type": "turn.completed"}])
    facts = {"case": "c", "baseline": True, "prompt": prompt}
    put(tmp_path / "1", {"skillcov-run.json": facts, "out.jsonl": record})
    put(tmp_path / "2", {"skillcov-run.json": {**facts, "ending": "interrupted"}, "out.jsonl": record})
    put(tmp_path / "3", {"skillcov-run.json": facts, "out.jsonl": record})
    traces = read_all(tmp_path).traces
    assert [trace.ending for trace in traces] == ["finished", "interrupted", "finished"]
    assert len({trace.id for trace in traces}) == 3
    assert (traces[0].run, traces[0].blind) == (Run(agent="codex", case="c", baseline=True), blind)
    assert (traces[0].events[0].kind, traces[0].events[0].text) == ("user", prompt)


def test_two_of_our_own_trials_are_two_runs_whatever_ids_they_hold(tmp_path):
    record = jsonl([{"type": "init", "session_id": "same"}, {"type": "message", "role": "user", "content": "Go."}])
    files = {f"{name}/{file}": data for name in "ab" for file, data in (("skillcov-run.json", {}), ("out", record))}
    assert len({trace.id for trace in read_all(put(tmp_path, files)).traces}) == 2
