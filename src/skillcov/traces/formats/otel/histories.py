"""The messages that the span of a model or an agent holds, in each dialect's place."""

from collections.abc import Iterator
from typing import Any

from skillcov.traces.formats.otel.envelopes import Span
from skillcov.traces.formats.otel.values import (
    INPUTS,
    OUTPUTS,
    ROLE_KEYS,
    WITHHELD,
    blocks,
    decoded,
    first,
    is_withheld,
)
from skillcov.traces.formats.speech import ROLES, Part, parts_of
from skillcov.traces.jsontext import mapping, mappings, string
from skillcov.traces.shapes import Malformed, Record, as_object

_FILLERS = ("message", "message_content", "tool_call")


def messages_of(span: Span, attributes: Record, side: str, *, of_model: bool) -> list[Any]:
    """The `input` or `output`, from the first of the dialects that the span speaks."""
    values = [first(attributes, INPUTS if side == "input" else OUTPUTS)]
    records = [message for _, body in span.events for message in logged(body, side)]
    # AgentCore moves OpenInference's values to the front of the log record, and leaves the other texts without roles.
    moved = records and any(key in attributes for key in ROLE_KEYS[1:])
    values += [records[0].get("content")] if moved else []
    messages = (
        conventional(attributes, side)
        or _from_adk(attributes, side)
        or (_from_langchain(values[-1]) if moved else [])
        or (_flattened(attributes, side) if not moved else [])
        or list(_from_events(span, side))
        or _from_langchain(values[0])
        or [_from_event(string(message, "role"), message.get("content")) for message in records]
    )
    if not messages and isinstance(text := decoded(values[0]), str) and not of_model:
        messages = [{"role": "user" if side == "input" else "assistant", "content": text}]
    instructions = first(attributes, ("gen_ai.system_instructions", "system_prompt")) if side == "input" else None
    return [{"role": "system", "content": blocks(instructions)}, *messages] if instructions else messages


def conventional(attributes: Record, side: str) -> list[Any]:
    value = attributes.get(f"gen_ai.{side}.messages")
    if is_withheld(value):
        return []
    if not isinstance(messages := decoded(value), list):
        raise Malformed("the messages are no list")
    return messages


def _from_adk(attributes: Record, side: str) -> list[Any]:
    value = attributes.get("gcp.vertex.agent.llm_request" if side == "input" else "gcp.vertex.agent.llm_response")
    record = {} if is_withheld(value) else as_object(decoded(value))
    if side == "output":
        return [{"role": "model", **content} for content in mappings([record.get("content")])]
    instruction = mapping(record.get("config")).get("system_instruction")
    system = [{"role": "system", "content": mapping(instruction).get("parts", instruction)}] if instruction else []
    return system + mappings(record.get("contents"))


def _from_langchain(value: object) -> list[Any]:
    data = mapping(decoded(value))
    data = mapping(data.get("inputs") or data.get("outputs")) or data
    listed = data.get("messages") or data.get("generations")
    if not isinstance(listed, list) or not listed:
        return []
    if isinstance(listed[0], list) and mappings(listed[0]):  # a batch of one
        listed = listed[0]
    messages = (mapping(item).get("message", item) for item in listed)
    return [message for message in messages if isinstance(message, dict | list)]


def _flattened(attributes: Record, side: str) -> list[Any]:
    """Messages spread over keys such as `llm.input_messages.0.message.tool_calls.0.tool_call.id`."""
    prefixes = (f"llm.{side}_messages.", "gen_ai.prompt." if side == "input" else "gen_ai.completion.")
    tree: Record = {}
    for key, value in attributes.items():
        if key.startswith(prefixes):
            *path, last = key.split(".")[2:12]
            branch = tree
            for word in path:
                branch = branch if word in _FILLERS else as_object(branch.setdefault(word, {}))
            branch[last] = value
    messages = _listed(tree)
    default = "user" if side == "input" else "assistant"
    return [{"role": default, "content": one.get("contents"), **one} for one in mappings(messages)]


def _listed(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if tree and all(key.isdecimal() and len(key) < 10 for key in tree):
        return [_listed(tree[key]) for key in sorted(tree, key=int)]
    return {key: _listed(value) for key, value in tree.items()}


def _from_events(span: Span, side: str) -> Iterator[Record]:
    for name, body in span.events:
        if name == "gen_ai.choice" and side == "output":
            yield _from_event("assistant", body)
        elif side == "input" and (role := name.removeprefix("gen_ai.").removesuffix(".message")) in ROLES:
            yield _from_event(role, body)


def _from_event(role: str, body: object) -> Record:
    """An event's body holds the message, its blocks or their JSON."""
    record = body if isinstance(body, dict) else {"content": body}
    content = record.get("message", record.get("content"))
    if "role" in mapping(message := decoded(content)):
        return as_object(message)
    if isinstance(content, dict) and not content.keys().isdisjoint(("parts", "content", "tool_calls")):
        return {"role": role, **content}
    calls = decoded(record.get("tool_calls"))
    return {"role": role, "content": blocks(content), "tool_calls": calls, "tool_call_id": record.get("id")}


def logged(body: Record, side: str) -> list[Record]:
    return mappings(mapping(body.get(side)).get("messages"))


def told_in(message: object) -> list[Part]:
    parts = [part for part in parts_of(message) if part.text not in WITHHELD]
    for call in parts:
        if call.kind == "call":
            call.arguments = None if is_withheld(call.arguments) else decoded(call.arguments)
    return parts
