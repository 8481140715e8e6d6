"""Strands Evals' saved sessions, and the trajectories in its results and reports."""

from collections.abc import Iterator

import msgspec

from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.otel.envelopes import Span
from skillcov.traces.formats.otel.sessions import runs
from skillcov.traces.formats.speech import Chat, Part
from skillcov.traces.jsontext import Node, mapping, string, text_of
from skillcov.traces.shapes import Malformed, Record, as_name, as_object, as_objects, feed, items
from skillcov.traces.source import ReadOptions, Source
from skillcov.traces.times import nanoseconds


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    builders: list[Builder] = []
    seen: set[bytes] = set()

    def add(node: Node, record: Record) -> None:
        if "cases" in record:
            feed(document, add, items(node["cases"]))
        elif "traces" in record:
            builders.extend(_session(document, node, options))
        elif (key := msgspec.json.encode([record.get(name) for name in _CASE_FIELDS])) not in seen:
            seen.add(key)  # a report repeats each case for each evaluator
            builders.extend(_case(document, node, record, options))

    feed(document, add)
    yield from builders


def _case(document: Document, node: Node, case: Record, options: ReadOptions) -> list[Builder]:
    if "input" not in case:
        raise Malformed("a case has no input")
    trajectory = node["actual_trajectory"]
    builders = _session(document, trajectory, options) if isinstance(trajectory.value, dict) else []
    if not builders:
        chat = Chat(Builder(options))
        builders = [chat.builder]
        steps = [] if isinstance(trajectory.value, dict) else list(items(trajectory))
        if not any("role" in mapping(step.value) for step in steps):
            chat.builder.user(node.line, text_of(case["input"]))
            chat.builder.blind.add("calls")  # a list of tools holds what its maker chose to keep
        for step in steps:
            _add_step(chat, step.line, step.value)
        if chat.builder.ending == "cut" and case.get("actual_output"):
            chat.say(node.line, {"role": "assistant", "content": text_of(case["actual_output"])})
    for builder in builders:
        builder.describe(task=string(case, "name"))
    return builders


def _add_step(chat: Chat, line: int, step: object) -> None:
    """A message, a tool's use, or only a tool's name."""
    use = {"name": step} if isinstance(step, str) else as_object(step)
    if "role" in use:
        chat.say(line, use)
        return
    tool, result = as_name(use, "name"), text_of(use.get("tool_result"))
    if "tool_result" not in use:
        chat.builder.blind.add("outputs")
    answer = Part("result", result, tool=tool, flag="error" if use.get("is_error") else "unflagged")
    chat.add(line, [Part("call", tool=tool, arguments=use.get("input")), answer])


def _session(document: Document, node: Node, options: ReadOptions) -> list[Builder]:
    spans: list[Span] = []
    for number, trace in enumerate(items(node["traces"])):
        first, name = len(spans), string(trace.value, "trace_id") or str(number)
        feed(document, lambda one, span: spans.append(_span(one.line, span, len(spans))), items(trace["spans"]))
        # The mappers keep only the spans that they understand, so a parent may well be absent.
        ended = any(span.name == "invoke_agent" for span in spans[first:])
        for span in spans[first:]:
            span.trace, span.remote = name, ended
            span.parent = span.parent or ("" if ended else "the agent's span")
            span.attributes["session.id"] = string(node.value, "session_id") or "session"
    return list(runs(document, spans, options))


def _span(line: int, record: Record, number: int) -> Span:
    """The same span in the words of the GenAI conventions."""
    kind, facts = as_name(record, "span_type"), as_object(record.get("span_info"))
    attributes: Record = {"gen_ai.operation.name": "chat" if kind == "inference" else kind}
    error = None
    if kind == "inference":
        messages = as_objects(record.get("messages"))
        attributes |= {"gen_ai.input.messages": messages[:-1], "gen_ai.output.messages": messages[-1:]}
    elif kind == "execute_tool":
        call, result = as_object(record.get("tool_call")), as_object(record.get("tool_result"))
        attributes |= {"tool.name": as_name(call, "name"), "tool.id": call.get("tool_call_id")}
        attributes |= {"input.value": call.get("arguments"), "output.value": result.get("content")}
        error = string(result, "error") or None
    elif kind == "invoke_agent":
        attributes["gen_ai.system_instructions"] = string(record, "system_prompt")
        attributes["gen_ai.input.messages"] = [{"role": "user", "content": record.get("user_prompt")}]
        attributes["gen_ai.output.messages"] = [{"role": "assistant", "content": record.get("agent_response")}]
    else:
        raise Malformed("the span's type is unknown")
    return Span(
        trace="",
        id=string(facts, "span_id") or str(number),
        parent=string(facts, "parent_span_id"),
        line=line,
        name=kind,
        start=nanoseconds(facts.get("start_time")),
        end=nanoseconds(facts.get("end_time")),
        attributes=attributes,
        error=error,
    )


_CASE_FIELDS = ("name", "input", "actual_output", "actual_trajectory")
