"""Gemini CLI's chat files: a log of updates or, in older versions, one object.

Whatever was once in the log happened, so rewinds and compactions take nothing away.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from skillcov.model.trace import Offer
from skillcov.traces import storage
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.speech import Chat, Part, parts_of
from skillcov.traces.jsontext import Node, mappings, string, text_of
from skillcov.traces.parts import open_part, settle
from skillcov.traces.shapes import Malformed, Record, as_name, as_object, as_objects, feed, items
from skillcov.traces.source import ReadOptions, Source


class _Message(Struct):
    line: int
    replayed: bool
    """It was first seen when the history was rewritten, which gives old messages new ids."""
    record: Record
    calls: dict[str, tuple[int, Record]]


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    builders = _Log(document, options).builders()
    for part in source.parts if builders else ():
        if child_document := open_part(part.path, builders[0]):
            name = storage.name_of(part.path).partition(".")[0]
            for child in _Log(child_document, options, name).builders():
                settle(child_document, child)
                builders[0].adopt(child)
    yield from builders


class _Log:
    def __init__(self, document: Document, options: ReadOptions, actor: str = "") -> None:
        self.document, self.options, self.actor = document, options, actor
        self.sessions: list[tuple[Builder, dict[str, _Message]]] = []

    def builders(self) -> list[Builder]:
        feed(self.document, self._update)
        for builder, messages in self.sessions:
            chat = Chat(builder)
            for message in messages.values():
                try:
                    _add_message(chat, message)
                except Malformed:
                    self.document.fault("broken-record", message.line)
        return [builder for builder, _ in self.sessions]

    def _update(self, node: Node, record: Record) -> None:
        session = string(record, "sessionId")
        if not self.sessions or session not in ("", self.sessions[-1][0].session):
            builder = Builder(self.options, self.document.path if self.actor else "", self.actor)
            builder.session = session
            builder.describe(agent="gemini-cli", started=string(record, "startTime"))
            self.sessions.append((builder, {}))
        if session or "$set" in record:
            as_object(record.get("$set", record))
            replayed = bool(self.sessions[-1][1])
            messages = items((node if session else node["$set"])["messages"])
            feed(self.document, lambda one, message: self._keep(one.line, message, replayed), messages)
        elif "$rewindTo" not in record:
            self._keep(node.line, record, False)

    def _keep(self, line: int, record: Record, replayed: bool) -> None:
        builder, messages = self.sessions[-1]
        kind = as_name(record, "type")
        message = messages.setdefault(string(record, "id") or f"#{len(messages)}", _Message(line, replayed, record, {}))
        if not replayed and kind == "gemini":
            message.record = record
        for position, call in enumerate(as_objects(record.get("toolCalls"))):
            call_id = string(call, "id") or f"{string(record, 'id')}#{position}"
            # Later copies of a result may have been masked to save room.
            if not (known := message.calls.get(call_id)) or not known[1].get("result"):
                message.calls[call_id] = (line, call)
            if call.get("name") == "activate_skill":
                builder.offer(_catalog(string(call, "description")))


def _catalog(description: str) -> list[Offer] | None:
    listed = re.search(r"\(Available: ('[^)\n]*+)\)", description)
    return [Offer(name) for name in re.findall(r"'([^']+)'", listed[1])] if listed else None


def _add_message(chat: Chat, message: _Message) -> None:
    builder, line, record = chat.builder, message.line, message.record
    kind, text = record["type"], text_of(record.get("content"))
    if kind in ("info", "warning", "error"):
        builder.note("error" if kind == "error" else "injected", line, text)
        builder.warning(text)
        if builder.ending != "finished" and (kind == "error" or text.startswith("Request cancelled")):
            builder.ending = "crashed" if kind == "error" else "interrupted"
        return
    if message.replayed and kind == "user" and "<state_snapshot>" in text:
        builder.note("compaction", line, text)
        return
    parts = parts_of({"role": "model" if kind == "gemini" else kind, "content": record.get("content")})
    if message.calls:
        parts = [part for part in parts if part.kind != "call"]
    thoughts = (f"{string(one, 'subject')}\n{string(one, 'description')}" for one in mappings(record.get("thoughts")))
    parts[:0] = (Part("thinking", thought.strip()) for thought in thoughts)
    ending, builder.repeating = builder.ending, message.replayed
    builder.describe(model=string(record, "model"))
    # Results are repeated in the next user message, sometimes without their ids.
    final = chat.add(line, (part for part in parts if _is_new(builder, part, message.replayed)))
    for call_id, (call_line, call) in message.calls.items():
        _add_call(chat, call_line, call_id, call)
    builder.ending = ending if message.replayed else "finished" if final and not message.calls else builder.ending
    builder.repeating = False


def _is_new(builder: Builder, part: Part, replayed: bool) -> bool:
    if part.kind == "result":
        call = builder.calls.get(part.id)
        return call.status == "unanswered" if call else not replayed and (bool(part.id) or not builder.calls)
    return part.kind != "call" or not replayed or (bool(part.id) and part.id not in builder.calls)


def _add_call(chat: Chat, line: int, call_id: str, call: Record) -> None:
    chat.builder.call(line, call_id, as_name(call, "name"), call.get("args"))
    status = call.get("status")
    if status in ("success", "error", "cancelled") or call.get("result"):
        parts = parts_of({"role": "user", "content": call.get("result")})
        result = next((part for part in parts if part.kind == "result"), Part("result"))
        text = "\n".join(filter(None, (part.text for part in parts))) or string(call, "resultDisplay")
        flag = "denied" if status == "cancelled" else "error" if status == "error" else result.flag
        chat.add(line, [Part("result", text, call_id, flag=flag)])
