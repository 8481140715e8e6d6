"""pi's session files and its JSON mode. Every branch of a session's tree was run, so all of them count."""

from collections.abc import Iterator

from skillcov.model.trace import Ending
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.speech import ROLES, Chat, parts_of
from skillcov.traces.jsontext import Node, string, text_of
from skillcov.traces.shapes import Record, as_name, as_object, feed
from skillcov.traces.source import ReadOptions, Source

_ENDINGS: dict[str, Ending] = {"error": "crashed", "aborted": "interrupted", "length": "interrupted", "toolUse": "cut"}


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    chats = [Chat(Builder(options))]

    def add(node: Node, record: Record) -> None:
        kind, builder = as_name(record, "type"), chats[-1].builder
        if kind == "session":
            if not builder.empty:
                chats.append(Chat(builder := Builder(options)))
            builder.session = string(record, "id")
            builder.describe(agent="pi", cwd=string(record, "cwd"), started=string(record, "timestamp"))
        elif kind in ("message", "message_end"):  # the JSON mode's other events repeat these
            _add_message(chats[-1], node.line, as_object(record.get("message")))
        elif kind in ("compaction", "branch_summary"):
            builder.note("compaction", node.line, string(record, "summary"))
        elif kind == "custom_message":
            builder.user(node.line, text_of(record.get("content")), meta=True)

    feed(document, add)
    yield from (chat.builder for chat in chats)


def _add_message(chat: Chat, line: int, message: Record) -> None:
    builder, role = chat.builder, as_name(message, "role")
    if role not in ROLES:  # an extension's text, a summary, or a command that the user ran
        builder.user(line, text_of(message.get("content")) or string(message, "summary", "output"), meta=True)
        return
    builder.describe(model=string(message, "model"))
    parts = parts_of(message)
    final = chat.add(line, parts)
    if error := string(message, "errorMessage"):
        builder.note("error", line, error)
    if role == "assistant":
        reason = string(message, "stopReason")
        silent = reason == "stop" and not any(part.kind == "call" for part in parts)
        builder.ending = _ENDINGS.get(reason, "finished" if final or silent else "cut")
