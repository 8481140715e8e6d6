"""Made-up records, in the formats of which we have no recording. Each run in `RUNS` loads `tidy` and runs `make`."""

import json

BODY = "# Tidy\n\nRun `make` before you finish."
FILE = f"---\nname: tidy\ndescription: Tidy the project.\n---\n\n{BODY}\n"
PATH = "/app/skills/tidy/SKILL.md"
CATALOG = "<available_skills><skill><name>tidy</name><description>Tidy.</description></skill></available_skills>"


def text(words):
    return [{"type": "text", "text": words}]


def copilot(kind, agent=None, **data):
    return {"type": kind, "data": data, "id": "e", **({"agentId": agent} if agent else {})}


def copilot_call(call_id, tool, arguments, output, agent=None, **result):
    request = {"toolCallId": call_id, "name": tool, "arguments": arguments}
    answer = {"success": True, "result": {"content": output}, **result}
    return [
        copilot("assistant.message", agent, content="", toolRequests=[request]),
        copilot("tool.execution_start", agent, toolCallId=call_id, toolName=tool, arguments=arguments),
        copilot("tool.execution_complete", agent, toolCallId=call_id, **answer),
    ]


def copilot_run(*events):
    opening = [copilot("session.start", sessionId="s"), copilot("system.message", content=CATALOG)]
    return [*opening, copilot("user.message", content="Tidy up."), *events, copilot("assistant.message", content="Ok.")]


def openhands_call(call_id, tool, action, output, **observation):
    ids = {"id": call_id, "tool_name": tool, "tool_call_id": call_id}
    seen = {"content": text(output), "is_error": False, **observation}
    return [
        {"kind": "ActionEvent", "source": "agent", "action": {**action, "kind": "Action"}, **ids},
        {"kind": "ObservationEvent", "source": "environment", "observation": seen, **ids},
    ]


def openhands_run(*events, context=f"<SKILLS>{CATALOG}</SKILLS>", **message):
    prompts = {"system_prompt": {"text": "Work."}, "dynamic_context": {"text": context}}
    return [
        {"kind": "SystemPromptEvent", "source": "agent", "id": "first", **prompts},
        {"kind": "MessageEvent", "source": "user", "llm_message": {"content": text("Tidy up.")}, **message},
        *events,
        *openhands_call("end", "finish", {"message": "Ok."}, "Ok."),
    ]


def pi_call(call_id, tool, arguments, output, failed=False):
    call = {"type": "toolCall", "id": call_id, "name": tool, "arguments": arguments}
    return [
        {"role": "assistant", "content": [call], "stopReason": "toolUse"},
        {"role": "toolResult", "toolCallId": call_id, "toolName": tool, "content": text(output), "isError": failed},
    ]


def pi_run(*messages, prompt="Tidy up.", kind="message", stop="stop"):
    last = {"role": "assistant", "content": text("Ok."), "stopReason": stop}
    messages = [{"role": "user", "content": text(prompt)}, *messages, last]
    return [{"type": "session", "id": "s", "cwd": "/app"}, *({"type": kind, "message": one} for one in messages)]


def cursor_call(call_id, tool, arguments, **result):
    states = {"started": {"args": arguments}, "completed": {"args": arguments, "result": result}}
    return [
        {"type": "tool_call", "subtype": state, "call_id": call_id, "tool_call": {f"{tool}ToolCall": call}}
        for state, call in states.items()
    ]


def cursor_run(*events, prompt="Tidy up."):
    return [
        {"type": "system", "subtype": "init", "apiKeySource": "login", "cwd": "/app", "session_id": "s"},
        {"type": "user", "message": {"role": "user", "content": text(prompt)}},
        *events,
        {"type": "assistant", "message": {"role": "assistant", "content": text("Ok.")}},
        {"type": "result", "subtype": "success", "is_error": False},
    ]


def acp(kind, /, **update):
    given = {"sessionId": "s", "update": {"sessionUpdate": kind, **update}}
    return {"jsonrpc": "2.0", "method": "session/update", "params": given}


def acp_call(call_id, kind, title, arguments, output, status="completed"):
    content = [{"type": "content", "content": text(output)[0]}]
    return [
        acp("tool_call", toolCallId=call_id, kind=kind, title=title, status="pending", rawInput={}),
        acp("tool_call_update", toolCallId=call_id, rawInput=arguments),
        acp("tool_call_update", toolCallId=call_id, status=status, content=content),
    ]


def acp_run(*updates, prompt="Tidy up.", stop="end_turn"):
    return [
        {"jsonrpc": "2.0", "id": 3, "method": "session/prompt", "params": {"sessionId": "s", "prompt": text(prompt)}},
        *updates,
        *(acp("agent_message_chunk", content=text(piece)[0]) for piece in ("O", "k.")),
        {"jsonrpc": "2.0", "id": 3, "result": {"stopReason": stop}},
    ]


def span(number, attributes, parent=1, trace="a1", **fields):
    """The span numbered 1 is the root, and lasts throughout."""
    times = {"startTimeUnixNano": number * 10, "endTimeUnixNano": 10_000 if number == 1 else number * 10 + 5}
    ids = {"traceId": trace, "spanId": f"b{number}", "parentSpanId": "" if number == parent else f"b{parent}"}
    return {**ids, "name": "span", **times, "attributes": attributes, **fields}


def agent_span(prompt="Tidy up.", **fields):
    values = {"openinference.span.kind": "AGENT", "input.value": prompt, "output.value": "Ok.", "session.id": "s"}
    return span(1, values, **fields)


def tool_span(number, tool, arguments, result, call_id=None, **fields):
    values = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool}
    values["gen_ai.tool.call.id"] = f"call{number}" if call_id is None else call_id
    values["gen_ai.tool.call.arguments"] = arguments if isinstance(arguments, str) else json.dumps(arguments)
    values["gen_ai.tool.call.result"] = result if isinstance(result, str) else json.dumps(result)
    return span(number, values, **fields)


def log(number, asked, answered):
    """AgentCore's record of the content of the span of this number."""
    body = {"input": {"messages": asked}, "output": {"messages": answered}}
    return {"traceId": "a1", "spanId": f"b{number}", "timeUnixNano": number * 10, "attributes": {}, "body": body}


def cloudwatch_call(number, tool, arguments, output):
    values = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool, "gen_ai.tool.call.id": f"c{number}"}
    asked = {"role": "tool", "content": {"content": json.dumps(arguments), "role": "tool", "id": f"c{number}"}}
    answered = {"role": "assistant", "content": {"message": json.dumps([{"text": output}]), "id": f"c{number}"}}
    return [span(number, values), log(number, [asked], [answered])]


def cloudwatch_run(*records):
    asked = [
        {"role": "system", "content": CATALOG},
        {"role": "user", "content": {"content": json.dumps([{"text": "Tidy up."}])}},
    ]
    answered = [{"role": "assistant", "content": {"message": "Ok."}}]
    agent = span(1, {"gen_ai.operation.name": "invoke_agent"}, parent=99, kind="SERVER")
    return {"sessionSpans": [agent, log(1, asked, answered), *records]}


MAKE = {"command": "make"}
RUNS = {
    "copilot": copilot_run(
        *copilot_call("1", "skill", {"skill": "tidy"}, 'Skill "tidy" loaded successfully.'),
        copilot("skill.invoked", name="tidy", path=PATH, content=FILE, trigger="agent-invoked"),
        copilot("user.message", content=f'<skill-context name="tidy">\n{BODY}\n</skill-context>', source="skill-tidy"),
        *copilot_call("2", "bash", MAKE, "built\n<exited with exit code 0>"),
    ),
    "openhands": openhands_run(
        *openhands_call("1", "invoke_skill", {"name": "tidy"}, BODY, skill_name="tidy"),
        *openhands_call("2", "terminal", MAKE, "built", exit_code=0),
    ),
    "pi": pi_run(*pi_call("1", "read", {"path": PATH}, FILE), *pi_call("2", "bash", MAKE, "built")),
    "cursor-stream": cursor_run(
        *cursor_call("1", "read", {"path": PATH}, success={"content": FILE}),
        *cursor_call("2", "shell", MAKE, success={"exitCode": 0, "stdout": "built", "stderr": ""}),
    ),
    "acp": acp_run(
        *acp_call("1", "read", "Read File", {"file_path": PATH}, FILE),
        *acp_call("2", "execute", "Terminal", MAKE, "built"),
    ),
    "opentelemetry": cloudwatch_run(
        *cloudwatch_call(2, "skills", {"skill_name": "tidy"}, f"{BODY}\n---\nLocation: {PATH}"),
        *cloudwatch_call(3, "shell", MAKE, json.dumps({"output": "built", "error": "", "exit_code": 0})),
    ),
}
