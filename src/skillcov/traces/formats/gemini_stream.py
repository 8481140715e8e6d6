"""Gemini CLI's `stream-json`, whose outputs are what a person would see rather than what the model saw."""

from collections.abc import Iterator

from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.harness.results import Flag, settled
from skillcov.traces.harness.tools import kind_of
from skillcov.traces.jsontext import Node, string, text_of
from skillcov.traces.shapes import Malformed, Record, as_name, feed
from skillcov.traces.source import ReadOptions, Source


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    stream = _Stream(options)
    feed(document, stream.add)
    stream.flush()
    yield from stream.builders


class _Stream:
    def __init__(self, options: ReadOptions) -> None:
        self.builders = [Builder(options)]
        self.deltas: list[tuple[int, str]] = []

    def flush(self) -> None:
        if self.deltas:
            self.builders[-1].assistant(self.deltas[0][0], "".join(text for _, text in self.deltas))
            self.deltas.clear()

    def add(self, node: Node, record: Record) -> None:
        kind, builder, line = as_name(record, "type"), self.builders[-1], node.line
        if kind == "message" and record.get("role") == "assistant":
            self.deltas.append((line, text_of(record.get("content"))))
            return
        self.flush()
        if kind == "init":
            session = string(record, "session_id")
            if session != builder.session and not builder.empty:
                self.builders.append(builder := Builder(builder.options))
            builder.session = session
            builder.describe(agent="gemini-cli", model=string(record, "model"), started=string(record, "timestamp"))
        elif kind == "message":
            builder.user(line, text_of(record.get("content")))
        elif kind == "tool_use":
            builder.call(line, as_name(record, "tool_id"), as_name(record, "tool_name"), record.get("parameters"))
        elif kind == "tool_result":
            _add_result(builder, line, record)
        elif kind == "error":
            builder.note("error", line, string(record, "message"))
        elif kind == "result":
            builder.ending = "finished" if record.get("status") == "success" else "crashed"
        elif "tool_id" in record:
            raise Malformed("a record of an unknown type speaks of a call")


def _add_result(builder: Builder, line: int, record: Record) -> None:
    call_id, error = as_name(record, "tool_id"), record.get("error")
    tool = call.tool if (call := builder.calls.get(call_id)) else ""
    text = text_of(record.get("output"))
    flag: Flag = "unflagged"
    if error or record.get("status") == "error":
        text = string(error, "message") or text
        flag = "denied" if string(error, "type") in ("policy_violation", "invalid_tool_params") else "error"
    elif kind_of(tool) not in ("shell", "write", "edit") and tool != "activate_skill":
        builder.blind.add("outputs")
    builder.result(line, call_id, text, settled(flag, tool, text))
