"""BenchFlow's record of an ACP session."""

from collections.abc import Iterator

from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.acp import add_call
from skillcov.traces.jsontext import mapping, string
from skillcov.traces.source import ReadOptions, Source


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    builder = Builder(options)
    for node in document.nodes():
        record = mapping(node.value)
        kind, text = record.get("type"), string(record, "text")
        builder.record_count += 1
        if kind == "user_message":
            builder.user(node.line, text)
        elif kind in ("agent_message", "agent_thought"):
            builder.assistant(node.line, text, "assistant" if kind == "agent_message" else "thinking")
            builder.ending = "finished" if kind == "agent_message" and text else builder.ending
        elif kind == "tool_call":
            add_call(builder, node.line, record)
        elif kind == "agent_timeout":
            builder.note("error", node.line, string(record, "reason"))
            builder.ending = "interrupted"
    builder.open_ended = True
    yield builder
