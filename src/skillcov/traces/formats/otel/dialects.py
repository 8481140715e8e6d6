"""What a span means, whichever conventions it follows: GenAI, OpenInference, OpenLLMetry, Strands or ADK."""

from typing import Literal

from msgspec import Struct, field

from skillcov.traces.formats.otel.envelopes import UNSEEN, Span
from skillcov.traces.formats.otel.histories import conventional, logged, messages_of, told_in
from skillcov.traces.formats.otel.values import INPUTS, OUTPUTS, ROLE_KEYS, decoded, first, is_blocks, is_withheld
from skillcov.traces.formats.speech import Part
from skillcov.traces.harness.results import plain_message, plain_result
from skillcov.traces.harness.tools import kind_of
from skillcov.traces.jsontext import mapping, parse, string
from skillcov.traces.shapes import Record, as_name

Role = Literal["tool", "model", "agent", "chain", ""]

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
    **dict.fromkeys(("chat", "generate_content", "text_completion", "completion", "llm"), "model"),
    **dict.fromkeys(("invoke_agent", "agent"), "agent"),
    **dict.fromkeys(("invoke_workflow", "workflow", "chain", "task"), "chain"),
}
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "traceloop.entity.name")
_CALL_IDS = ("gen_ai.tool.call.id", "tool.id", "tool_call.id")
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments", *INPUTS)
_RESULTS = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response", *OUTPUTS)


class Step(Struct, kw_only=True):
    span: Span
    role: Role
    inputs: list[Part] = field(default_factory=list)
    """The history that a model or agent was given, or a tool's call."""
    outputs: list[Part] = field(default_factory=list)
    """The reply, or a tool's result. Empty where that is withheld."""


def step_of(span: Span) -> Step:
    attributes = span.attributes
    for _, content in span.events:
        if any(key.startswith("gen_ai.") for key in content):
            attributes = {**content, **attributes}
    role = next(filter(None, (_ROLES.get(string(attributes, key).lower()) for key in ROLE_KEYS)), None)
    step = Step(span=span, role=role or _unlabelled(span))
    if step.role == "tool":
        _read_tool(step, attributes)
    elif step.role:
        step.inputs, step.outputs = (
            [
                part
                for message in messages_of(span, attributes, side, of_model=step.role == "model")
                for part in told_in(message)
            ]
            for side in ("input", "output")
        )
    return step


def _unlabelled(span: Span) -> Role:
    if span.parent == UNSEEN:
        opening = next((message for _, body in span.events for message in logged(body, "input")), {})
        if mapping(opening.get("content")).get("role") == "tool":
            return "tool"
        return "model" if opening or any(name.startswith("gen_ai.") for name, _ in span.events) else ""
    if "gen_ai.tool.name" in span.attributes:
        return "tool"
    if span.name == "call_llm" or "gcp.vertex.agent.llm_request" in span.attributes:
        return "model"
    return _ROLES.get(span.name.partition(" ")[0], "") if "gen_ai.system" in span.attributes else ""


def _read_tool(step: Step, attributes: Record) -> None:
    span = step.span
    named = first(attributes, _TOOL_NAMES) is not None
    tool = as_name(attributes, *_TOOL_NAMES) if named else span.name.removeprefix("execute_tool ")
    if tool.startswith("(merged"):  # ADK repeats parallel calls in one more span
        step.role = ""
        return
    given, returned = (first(attributes, keys) for keys in (_ARGUMENTS, _RESULTS))
    call_id = string(attributes, *_CALL_IDS) or string(decoded(attributes.get("metadata")), "lc_tool_call_id")
    for name, body in span.events:
        asked, answered = ([message.get("content") for message in logged(body, side)] for side in ("input", "output"))
        # On a tool's span, Strands' `gen_ai.tool.message` is the input.
        for content in [body] if name == "gen_ai.tool.message" else asked[:1]:
            given = mapping(content).get("content", content) if given is None else given
            call_id = call_id or string(content, "id")
        for content in [body] if name == "gen_ai.choice" else answered[:1]:
            returned = mapping(content).get("message", content) if returned is None else returned
    told = [part for side in ("input", "output") for one in conventional(attributes, side) for part in told_in(one)]
    call = next((part for part in told if part.kind == "call"), Part("call"))
    result = next((part for part in told if part.kind == "result"), None)
    if not is_withheld(returned) and not (returned == "{}" and "gcp.vertex.agent.tool_response" in attributes):
        if isinstance(returned, str) and returned.startswith('"') and isinstance(quoted := parse(returned), str):
            returned = quoted
        data = decoded(returned)
        # Text that merely happens to be JSON, such as a file's content, stays as it is.
        text, flag = plain_result(data if isinstance(data, dict) or is_blocks(data) else returned)
        result = Part("result", text, flag=flag)
        call_id = call_id or string(plain_message(mapping(mapping(data).get("output", data))), "tool_call_id")
    arguments = _arguments(tool, given, call.arguments)
    step.inputs = [Part("call", "", call_id or call.id, tool, arguments if arguments or result else None)]
    step.outputs = [result] if result else []
    if span.error is None and (attributes.get("error.type") or attributes.get("gen_ai.tool.status") == "error"):
        span.error = string(attributes, "error.type")


def _arguments(tool: str, given: object, told: object) -> object:
    if is_withheld(given):
        return told
    data = decoded(given)
    if isinstance(data, dict):
        if "input_str" in data:  # OpenLLMetry
            return data.get("inputs") or _arguments(tool, data["input_str"], told)
        return data["kwargs"] if data.keys() >= {"args", "kwargs"} else data
    if not isinstance(data, str) or data.startswith("{"):  # cut by a limit on the length of attributes
        return told
    # LangChain gives a lone argument without its name.
    return {"path": data} if kind_of(tool) == "read" else data
