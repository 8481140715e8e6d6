"""Cursor's transcripts, which hold the agent's calls but usually none of their results."""

from collections.abc import Iterator

from skillcov.model.trace import Ending
from skillcov.traces import storage
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.speech import Chat, Part, parts_of
from skillcov.traces.jsontext import Node, string
from skillcov.traces.parts import open_part, settle
from skillcov.traces.shapes import Record, as_name, as_object, feed
from skillcov.traces.source import ReadOptions, Source

_ENDINGS: dict[str, Ending] = {"success": "finished", "completed": "finished", "": "finished", "error": "crashed"}
_ATTACHED, _QUERY = "<manually_attached_skills>", "<user_query>"


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    builder = _transcript(document, Builder(options))
    for part in source.parts:
        if child_document := open_part(part.path, builder):
            child = Builder(options, part.path, storage.name_of(part.path).partition(".")[0])
            settle(child_document, _transcript(child_document, child))
            builder.adopt(child)
    yield builder


def add_prompt(builder: Builder, line: int, text: str) -> None:
    """Cursor puts its own context, and the skills that the user attached, in front of the request."""
    context, found, query = text.rpartition(_QUERY)
    other, attached, skills = (context if found else text).partition(_ATTACHED)
    wrapped = other.lstrip().startswith("<") or not other.strip()
    if not wrapped or not (found or attached):
        builder.user(line, text)
        return
    builder.user(line, other.strip(), meta=True)
    if attached:
        body, closing, rest = skills.rpartition("</manually_attached_skills>")
        builder.user(line, attached + body + closing + ("" if found else rest))
    builder.user(line, found + query if found else "")


def _transcript(document: Document, builder: Builder) -> Builder:
    builder.describe(agent="cursor")
    builder.blind.add("loads")
    chat = Chat(builder)

    def add(node: Node, record: Record) -> None:
        if "role" not in record:
            if as_name(record, "type") == "turn_ended":
                builder.ending = _ENDINGS.get(string(record, "status"), "interrupted")
            return
        parts = parts_of({**as_object(record.get("message")), "role": record["role"]})
        for part in parts:
            if part.kind == "user":
                add_prompt(builder, node.line, part.text)
        if chat.add(node.line, (part for part in parts if part.kind != "user")):
            builder.ending = "finished"

    feed(document, add)
    calls = list(builder.calls.items())
    for call_id, call in calls if builder.ending == "finished" else calls[:-1]:
        if call.status == "unanswered":  # the run went on, so it was answered off the record
            builder.blind.add("outputs")
            chat.add(call.line, [Part("result", id=call_id, flag="unknown")])
    return builder
