"""The events of `codex exec --json`."""

import shlex
from collections.abc import Iterator
from typing import Any

from skillcov.model.trace import Edit, Patch, Write
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.harness.outputs import Status
from skillcov.traces.jsontext import mapping, mappings, string, text_of
from skillcov.traces.source import ReadOptions, Source


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    builder, turn = _start(options), 0
    for node in document.nodes():
        record = mapping(node.value)
        kind = string(record, "type")
        if kind == "thread.started":
            if string(record, "thread_id") != builder.session and not builder.empty:
                yield builder
                builder = _start(options)
            builder.session, builder.ending = string(record, "thread_id"), "cut"
        elif kind == "turn.started":
            builder.ending, turn = "cut", turn + 1
        elif kind == "turn.completed":
            builder.ending = "finished"
        elif kind in ("turn.failed", "error"):
            builder.note("error", node.line, string(record, "message") or string(record.get("error"), "message"))
            builder.ending = "crashed"
        elif kind in ("item.started", "item.completed"):
            _add(builder, node.line, mapping(record.get("item")), turn, done=kind == "item.completed")
    yield builder


def _start(options: ReadOptions) -> Builder:
    builder = Builder(options)
    builder.describe(agent="codex")
    builder.hidden_load = r"\$[A-Za-z]"
    return builder


def _add(builder: Builder, line: int, item: dict[str, Any], turn: int, done: bool) -> None:
    kind = string(item, "type", "item_type")
    if kind in ("agent_message", "assistant_message", "reasoning"):
        if done:
            builder.assistant(line, string(item, "text"), "thinking" if kind == "reasoning" else "assistant")
    elif kind == "error":
        builder.note("error", line, string(item, "message"))
    elif kind != "todo_list":
        call_id = f"{turn}/{item.get('id')}"  # ids start again in each turn
        if call_id not in builder.calls or builder.calls[call_id].status != "unanswered":
            _call(builder, line, call_id, kind, item)
        if done:
            output = item.get("aggregated_output") or mapping(item.get("result")).get("content")
            builder.result(line, call_id, text_of(output) or string(item.get("error"), "message"), _status(item))


def _call(builder: Builder, line: int, call_id: str, kind: str, item: dict[str, Any]) -> None:
    if kind == "command_execution":
        builder.call(line, call_id, kind, {"command": _unwrapped(string(item, "command"))})
    elif kind == "file_change":
        builder.blind.add("written-text")
        changes = [(string(change, "kind"), string(change, "path")) for change in mappings(item.get("changes"))]
        actions = tuple(
            Patch(f"*** Begin Patch\n*** Delete File: {path}\n*** End Patch")
            if change == "delete"
            else (Write(path, None) if change == "add" else Edit(path, None, None))
            for change, path in changes
        )
        builder.call(line, call_id, kind, {"changes": item.get("changes")}, actions)
    elif kind == "mcp_tool_call":
        builder.call(line, call_id, f"mcp__{item.get('server')}__{item.get('tool')}", item.get("arguments") or {})
    else:
        arguments = {key: value for key, value in item.items() if key not in ("id", "type", "status")}
        builder.call(line, call_id, string(item, "tool") or kind, arguments)


def _unwrapped(command: str) -> str | list[str]:
    """The words of `bash -lc SCRIPT` and the like, from which the tool rules take the script."""
    try:
        words = shlex.split(command) if len(command) < 100_000 else []
    except ValueError:
        return command
    wrapped = 2 < len(words) < 6 and words[0].lower().removesuffix(".exe").endswith(("sh", "shell", "cmd"))
    return words if wrapped and words[-2].lower() in ("-lc", "-c", "-command", "/c") else command


def _status(item: dict[str, Any]) -> Status:
    if item.get("status") == "declined":
        return "denied"
    if item.get("status") == "failed" or item.get("exit_code"):
        return "error"
    return "unknown" if item.get("status") == "in_progress" else "ok"
