"""Copilot CLI, OpenHands, pi, Cursor and raw ACP, on made-up runs."""

import json

import pytest
from traces import made_up_runs as made
from traces.made_up_runs import BODY, FILE, MAKE, PATH, RUNS, text
from traces.reading_help import calls, found_loads, jsonl, loads, one, read_all, reading_of, said, write_files

from skillcov.loads import LoadFinder
from skillcov.model.gaps import absence_doubt
from skillcov.model.trace import Edit, Shell, Write


@pytest.mark.parametrize("name", RUNS)
def test_each_format_tells_the_same_run(name):
    trace = one(RUNS[name])
    (load,) = LoadFinder([]).find(trace)
    assert (trace.format, trace.whole, trace.blind) == (name, True, frozenset())
    assert (load.skill, load.status, BODY in load.body) == ("tidy", "loaded", True)
    assert (said(trace, "user"), said(trace, "assistant")) == (["Tidy up."], ["Ok."])
    ran = [event for event in trace.events if any(isinstance(action, Shell) for action in event.actions)]
    assert [(event.actions[0].command, event.status, event.text.strip()) for event in ran] == [("make", "ok", "built")]


@pytest.mark.parametrize("name", [name for name, run in RUNS.items() if isinstance(run, list)])
def test_a_run_that_stops_among_its_calls_is_not_whole(name):
    for end in range(2, len(RUNS[name]) - 1):
        assert not any(trace.whole for trace in reading_of(jsonl(RUNS[name][:end])).traces)


@pytest.mark.parametrize(("trigger", "route"), [("user-invoked", "slash"), ("context-load", "preload")])
@pytest.mark.parametrize("kind", ["skill.invoked", "skill.invoked_ref"])
def test_copilot_loads_without_a_call(kind, trigger, route):
    context = made.copilot("user.message", content=f'<skill-context name="tidy">\n{BODY}\n</skill-context>')
    trace = one(made.copilot_run(made.copilot(kind, name="tidy", path=PATH, trigger=trigger), context))
    assert (found_loads(trace), trace.deliveries[0].body) == ([("tidy", "loaded", route)], BODY)


def test_copilot_may_record_the_body_before_the_result():
    *asking, answer = made.copilot_call("1", "skill", {"skill": "tidy"}, 'Skill "tidy" loaded successfully.')
    trace = one(made.copilot_run(*asking, made.copilot("skill.invoked", name="tidy", content=BODY), answer))
    assert (loads(trace), trace.deliveries[0].body) == ([("tidy", "loaded", "tool")], BODY)


@pytest.mark.parametrize(
    "result",
    [
        {"success": False, "result": None, "error": {"message": "No luck"}},
        {"toolTelemetry": {"properties": {"found": "false"}}},
        {"result": {"content": 'Skill "tidy" not found. Available skills: other'}},
    ],
)
def test_copilot_refusals(result):
    trace = one(made.copilot_run(*made.copilot_call("1", "skill", {"skill": "tidy"}, "Hm.", **result)))
    assert loads(trace) == [("tidy", "failed", "tool")]


def test_copilot_skills_loaded_is_only_the_catalog():
    skills = [{"name": "lint", "description": "Lint."}, {"name": "off", "enabled": False}]
    warning = made.copilot("session.warning", message="Failed to load skill /s/bad/SKILL.md: missing description")
    trace = one(made.copilot_run(made.copilot("session.skills_loaded", skills=skills), warning))
    assert (loads(trace), [offer.name for offer in trace.catalog]) == ([], ["tidy", "lint"])
    assert [rejection.name for rejection in trace.rejected] == ["bad"]


def test_copilot_subagents_share_the_file():
    *asking, answer = made.copilot_call("t", "task", {"prompt": "Help."}, "Helped.")
    inner = made.copilot_call("1", "view", {"path": PATH}, FILE, agent="t")
    trace = one(made.copilot_run(*asking, *inner, answer))
    assert (trace.whole, [load.actor for load in LoadFinder([]).find(trace)]) == (True, ["t"])
    assert not one(made.copilot_run(*asking, answer)).whole


def test_copilot_errors_and_compactions():
    notes = made.copilot("session.compaction_complete", summaryContent="So far."), made.copilot("assistant.turn_start")
    failure = made.copilot("session.error", message="Out of quota."), made.copilot("session.idle")
    trace = one([*made.copilot_run()[:-1], *notes, *failure])
    assert [(e.kind, e.text) for e in trace.events[-2:]] == [("compaction", "So far."), ("error", "Out of quota.")]
    assert trace.ending == "crashed"


def test_copilot_idle_after_an_abort_is_no_finish():
    assert one([*made.copilot_run()[:-1], made.copilot("abort"), made.copilot("session.idle")]).ending == "interrupted"


def test_openhands_keyword_trigger():
    heading = 'The following information has been included based on a keyword match for "tidy".\n'
    extra = text(f"<EXTRA_INFO>\n{heading}Skill location: {PATH}\n\n{BODY}\n</EXTRA_INFO>")
    (delivery,) = one(made.openhands_run(activated_skills=["tidy"], extended_content=extra)).deliveries
    assert (delivery.name, delivery.route, delivery.body, delivery.path) == ("tidy", "mention", BODY, PATH)


def test_openhands_always_on_skill():
    context = f"<REPO_CONTEXT>\n[BEGIN context from [tidy]]\n{BODY}\n[END Context]\n</REPO_CONTEXT>"
    assert found_loads(one(made.openhands_run(context=context))) == [("tidy", "loaded", "preload")]


@pytest.mark.parametrize("refusal", ["Unknown skill 'tidy'.", "Skill 'tidy' cannot be invoked directly."])
def test_openhands_refusals(refusal):
    events = made.openhands_call("1", "invoke_skill", {"name": "tidy"}, refusal, is_error=True)
    assert loads(one(made.openhands_run(*events))) == [("tidy", "failed", "tool")]


def test_openhands_call_without_an_action():
    ids = {"source": "agent", "tool_name": "invoke_skill", "tool_call_id": "1"}
    action = {"kind": "ActionEvent", "action": None, "tool_call": {"arguments": '{"name": "tidy"}'}, **ids}
    trace = one(made.openhands_run(action, {"kind": "AgentErrorEvent", "error": "Bad arguments", **ids}))
    assert loads(trace) == [("tidy", "failed", "tool")]


def test_openhands_result_without_its_call_still_loads():
    trace = one([event for index, event in enumerate(RUNS["openhands"]) if index != 2])
    assert (loads(trace), trace.whole) == ([("tidy", "loaded", "tool")], False)


def test_an_openhands_folder_is_one_run(tmp_path):
    files = {f"c/events/event-{number}-id.json": event for number, event in enumerate(RUNS["openhands"])}
    write_files(tmp_path, {**files, "c/base_state.json": {"workspace": {"working_dir": "/app"}}})
    for given in ([tmp_path], [tmp_path / "c/events"], [tmp_path / name for name in files]):
        (trace,) = read_all(*given).traces
        assert (loads(trace), trace.whole) == ([("tidy", "loaded", "tool")], True)
    assert read_all(tmp_path).traces[0].run.cwd == "/app"
    assert trace.events[trace.deliveries[0].event].file.endswith("event-2-id.json")
    (tmp_path / "c/events/event-1-id.json").unlink()
    reading = read_all(tmp_path)
    assert (reading.traces[0].whole, [problem.code for problem in reading.problems]) == (False, ["missing-record"])


@pytest.mark.parametrize("kind", ["message", "message_end"])
def test_pi_slash_command(kind):
    prompt = f'<skill name="tidy" location="{PATH}">\n{BODY}\n</skill>\n\nthe docs'
    records = made.pi_run(prompt=prompt, kind=kind)
    trace = one([*records, {"type": "turn_end", "message": records[-1]["message"]}])
    assert (found_loads(trace), said(trace, "user")) == ([("tidy", "loaded", "slash")], ["the docs"])
    assert said(trace, "assistant") == ["Ok."]


def test_pi_failed_read_and_endings():
    trace = one(made.pi_run(*made.pi_call("1", "read", {"path": PATH}, "ENOENT", failed=True), stop="aborted"))
    assert (found_loads(trace), trace.ending) == ([("tidy", "failed", "file-read")], "interrupted")


def cursor_transcript(prompt, *uses):
    replies = ([{"type": "tool_use", "name": tool, "input": given}] for tool, given in uses)
    messages = [("user", text(prompt)), *(("assistant", reply) for reply in replies), ("assistant", text("Ok."))]
    lines = [{"role": role, "message": {"content": content}} for role, content in messages]
    return jsonl([*lines, {"type": "turn_ended", "status": "success"}])


def test_a_cursor_transcript_proves_neither_a_read_nor_an_absence():
    trace = one(cursor_transcript("<user_query>\nTidy up.\n</user_query>", ("Read", {"path": PATH}), ("Shell", MAKE)))
    assert (found_loads(trace), said(trace, "user")) == ([("tidy", "unresolved", "file-read")], ["Tidy up."])
    assert (trace.format, calls(trace)) == ("cursor", [("Read", "unknown"), ("Shell", "unknown")])
    assert absence_doubt(trace)


@pytest.mark.parametrize("before", ["", "<timestamp>Monday</timestamp>\n"])
def test_cursor_attached_skills(before):
    skills = f"<manually_attached_skills>\nSkill Name: tidy\nPath: {PATH}\n{BODY}\n</manually_attached_skills>"
    trace = one(cursor_transcript(f"{before}{skills}\n<user_query>\n/tidy now\n</user_query>"))
    assert (found_loads(trace), said(trace, "user")) == ([("tidy", "loaded", "slash")], ["/tidy now"])
    assert not loads(one(cursor_transcript(f"<user_query>\nWhat is this?\n{skills}\n</user_query>")))


def test_cursor_subagents_belong_to_their_transcript(tmp_path):
    parent = cursor_transcript("Go.", ("Task", {"prompt": "Help."}))
    write_files(tmp_path, {"id/id.jsonl": parent, "id/subagents/a.jsonl": cursor_transcript("Help.", ("Shell", MAKE))})
    for given in (tmp_path, tmp_path / "id/id.jsonl"):
        (trace,) = read_all(given).traces
        assert (trace.whole, [tool for tool, _ in calls(trace)]) == (True, ["Task", "Shell"])


def test_cursor_stream_outcomes():
    trace = one(
        made.cursor_run(
            *made.cursor_call("1", "read", {"path": PATH}, error={"errorMessage": "File not found"}),
            *made.cursor_call("2", "shell", MAKE, failure={"exitCode": 2, "stderr": "no rule"}),
            *made.cursor_call("3", "shell", MAKE, rejected={"reason": ""}),
            *made.cursor_call("4", "edit", {"path": "a", "streamContent": "x"}, success={"afterFullFileContent": "x"}),
            *made.cursor_call("5", "edit", {"path": "a", "streamContent": "y"}, success={"afterFullFileContent": "xy"}),
        )
    )
    assert found_loads(trace) == [("tidy", "failed", "file-read")]
    assert [status for _, status in calls(trace)] == ["error", "error", "denied", "ok", "ok"]
    assert [event.actions for event in trace.events[4:6]] == [(Write("a", "x"),), (Edit("a", None, "y"),)]


@pytest.mark.parametrize("run", [made.cursor_run, made.acp_run])
def test_a_slash_command_that_leaves_no_mark_hides_a_load(run):
    assert absence_doubt(one(run(prompt="/tidy now")))
    assert not absence_doubt(one(run(prompt="Look at src/tidy.")))


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (("other", "Skill", {"skill": "tidy"}, "Launching skill: tidy"), ("loaded", "tool")),
        (("other", "Skill", {"skill": "tidy"}, "Unknown skill: tidy", "failed"), ("failed", "tool")),
        (("other", "Loaded skill: tidy", {"name": "tidy"}, f'<skill_content name="tidy">\n{BODY}'), ("loaded", "tool")),
        (("other", '"tidy": Tidy.', {}, "Skill **tidy** activated."), ("loaded", "tool")),
        (("read", "Read SKILL.md", {"command": ["bash", "-lc", f"cat {PATH}"]}, FILE), ("loaded", "shell-read")),
    ],
)
def test_raw_acp_loads(call, expected):
    assert found_loads(one(jsonl(made.acp_run(*made.acp_call("1", *call))))) == [("tidy", *expected)]


def test_raw_acp_sessions_and_endings():
    other = json.loads(json.dumps(made.acp_run(stop="cancelled")).replace('"s"', '"t"'))
    assert [trace.ending for trace in reading_of(jsonl(made.acp_run() + other)).traces] == ["finished", "interrupted"]


def test_an_openhands_trigger_in_a_plain_message_list():
    extra = f"<EXTRA_INFO>\nThe following information has been included.\nSkill location: {PATH}\n{BODY}\n</EXTRA_INFO>"
    assert loads(one([{"role": "user", "content": text("Tidy up.") + text(extra)}])) == [("tidy", "loaded", "mention")]


def test_the_headless_output_of_openhands():
    trace = one("".join(f"--JSON Event--\n{json.dumps(event, indent=2)}\n" for event in RUNS["openhands"]))
    assert (loads(trace), trace.whole) == ([("tidy", "loaded", "tool")], True)


def test_lines_that_end_in_a_lone_carriage_return():
    assert one(jsonl(RUNS["pi"]).replace("\n", "\r")).events == one(jsonl(RUNS["pi"])).events
