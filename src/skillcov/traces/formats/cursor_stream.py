"""Cursor's `stream-json`."""

from collections.abc import Iterator

from skillcov.model.trace import Action, Edit, Write
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.cursor import add_prompt
from skillcov.traces.harness.outputs import Status
from skillcov.traces.harness.results import plain_result, settled
from skillcov.traces.jsontext import Node, mapping, string, text_of
from skillcov.traces.shapes import Malformed, Record, as_name, as_object, feed
from skillcov.traces.source import ReadOptions, Source


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    builders: dict[str, Builder] = {}

    def add(node: Node, record: Record) -> None:
        kind, session = as_name(record, "type"), string(record, "session_id") or next(reversed(builders), "")
        if not (builder := builders.get(session)):
            builder = builders[session] = Builder(options)
            builder.session, builder.hidden_load = session, r"(?:^|\s)/[\w.:-]+(?:\s|$)"
        _add_event(builder, node.line, kind, record)

    feed(document, add)
    yield from builders.values()


def _add_event(builder: Builder, line: int, kind: str, record: Record) -> None:
    if kind == "system":
        builder.describe(agent="cursor", cwd=string(record, "cwd"), model=string(record, "model"))
    elif kind == "user":
        add_prompt(builder, line, text_of(as_object(record.get("message")).get("content")))
    elif kind == "assistant":
        # With partial output, the pieces have a time but no model call, and the whole text follows them.
        piece = "timestamp_ms" in record and "model_call_id" not in record
        builder.assistant(line, "" if piece else text_of(as_object(record.get("message")).get("content")))
    elif kind == "tool_call":
        _add_call(builder, line, record)
    elif kind == "result":
        builder.ending = "finished" if record.get("subtype") == "success" and not record.get("is_error") else "crashed"


def _add_call(builder: Builder, line: int, record: Record) -> None:
    call_id, wrapper = as_name(record, "call_id"), as_object(record.get("tool_call"))
    if not (key := next((key for key in wrapper if key.endswith("ToolCall") or key == "function"), "")):
        raise Malformed("the call names no tool")
    call = as_object(wrapper[key])
    tool, arguments = string(call, "name") or key.removesuffix("ToolCall"), call.get("args", call.get("arguments"))
    if key == "mcpToolCall":
        tool, arguments = f"mcp__cursor__{string(arguments, 'toolName', 'name')}", mapping(arguments).get("args", {})
    if call_id not in builder.calls:
        builder.call(line, call_id, tool, arguments, _edit(mapping(arguments), None) if tool == "edit" else None)
    if record.get("subtype") == "completed":
        result = as_object(call.get("result", {}))
        outcome = next((name for name, value in result.items() if isinstance(value, dict)), "")
        details = mapping(result.get(outcome))
        event = builder.result(line, call_id, *_answer(tool, outcome, details))
        if event and tool == "edit":
            event.actions = _edit(event.arguments or {}, details) or event.actions
        if event and details.get("exceededLimit"):
            event.truncated = True


def _edit(arguments: Record, result: Record | None) -> tuple[Action, ...] | None:
    """The edit tool streams either a whole file or a piece of one. Only its result tells which."""
    path, streamed = string(arguments, "path"), arguments.get("streamContent")
    if not path or not isinstance(streamed, str):
        return None
    if isinstance(after := mapping(result).get("afterFullFileContent"), str) and after.strip() == streamed.strip():
        return (Write(path, after),)
    return (Edit(path, None, streamed),)


def _answer(tool: str, outcome: str, details: Record) -> tuple[str, Status]:
    if outcome in ("success", "failure"):
        if tool == "read":
            return text_of(details.get("content")), "ok" if outcome == "success" else "error"
        text, flag = plain_result(details)
        return text, settled(flag, tool, text) if outcome == "success" else "error"
    text = string(details, "errorMessage", "modelVisibleError", "error", "reason") or outcome
    return text, "denied" if outcome in ("rejected", "permissionDenied") else "error" if outcome else "unknown"
