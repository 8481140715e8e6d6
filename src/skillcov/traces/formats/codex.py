"""Codex rollouts, with those of their subagents."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.items import Item, add_item
from skillcov.traces.jsontext import mapping, string, text_of
from skillcov.traces.parts import open_part, settle
from skillcov.traces.source import ReadOptions, Source


class Payload(Item, gc=False):
    """The fields of every kind of line. Those not named, such as token counts, are never decoded."""

    message: Any = None
    replacement_history: list[Item] | None = None
    timestamp: Any = None
    cwd: Any = None
    model: Any = None
    source: Any = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    subagent_history_start_ordinal: int | None = None


class Record(Struct, gc=False):
    type: str
    payload: Payload
    ordinal: int | None = None


_DECODER = msgspec.json.Decoder(Record)


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    threads = [_Thread(Builder(options))]
    for line, record in document.records(_DECODER):
        if record.type == "session_meta" and threads[-1].is_left_by(record.payload):
            threads.append(_Thread(Builder(options)))
        threads[-1].feed(line, record)
    root = threads[0].builder
    known = {root.session: root}
    for part in source.parts:
        if part_document := open_part(part.path, root):
            child = _Thread(Builder(options, part.path, part.path), known)
            for line, record in part_document.records(_DECODER):
                child.feed(line, record)
            settle(part_document, child.builder)
            known.get(child.parent, root).adopt(child.builder)
            known[child.builder.session] = child.builder
            if child.builder.ending == "cut":
                root.blind.add("subagents")
    return (thread.builder for thread in threads)


class _Thread:
    def __init__(self, builder: Builder, relatives: dict[str, Builder] | None = None) -> None:
        self.builder, self.relatives = builder, relatives or {}
        self.parent = ""
        self.forked = False
        self.begun = False
        self.own_from = 0
        self.failed = False

    def is_left_by(self, meta: Payload) -> bool:
        """Whether `meta` opens another run. A fork repeats its parent's, and a resumed run its own."""
        return not (self.builder.empty or self.forked or meta.id == self.builder.session)

    def feed(self, line: int, record: Record) -> None:
        builder, payload = self.builder, record.payload
        if record.type == "session_meta":
            if not builder.session:
                self._open(payload)
        elif self.own_from and record.ordinal is not None and record.ordinal < self.own_from:
            return
        elif record.type == "response_item":
            count = builder.call_count
            add_item(builder, line, payload)
            if not (builder.session or self.begun) and builder.deeds:
                self.begun = True
                if not any(event.kind == "user" for event in builder.events):  # neither a header nor a request
                    builder.lose(line)
            if builder.repeating and builder.call_count > count:  # its first own call ends the copied history
                builder.repeating = False
            self.failed = False
        elif record.type == "event_msg":
            self._event(line, payload)
        elif record.type == "turn_context":
            builder.cwd = text_of(payload.cwd) or builder.cwd
            builder.describe(model=text_of(payload.model), cwd=builder.cwd)
        elif record.type == "compacted":
            ending, repeating, builder.repeating = builder.ending, builder.repeating, True
            for item in payload.replacement_history or ():
                add_item(builder, line, item)
            builder.note("compaction", line, text_of(payload.message))
            builder.ending, builder.repeating = ending, repeating

    def _open(self, meta: Payload) -> None:
        builder = self.builder
        builder.session, builder.cwd = meta.id or "", text_of(meta.cwd)
        builder.describe(agent="codex", cwd=builder.cwd, started=text_of(meta.timestamp))
        spawn = mapping(mapping(meta.source).get("subagent")).get("thread_spawn")
        self.parent = meta.parent_thread_id or string(spawn, "parent_thread_id")
        self.forked = bool(self.parent or meta.forked_from_id)
        self.own_from = meta.subagent_history_start_ordinal or 0
        if builder.file:
            builder.actor = builder.main = builder.session
            if not self.own_from and self.parent in self.relatives:
                builder.follow(self.relatives[self.parent])

    def _event(self, line: int, event: Payload) -> None:
        builder = self.builder
        if event.type in ("task_started", "turn_started"):
            builder.ending = "cut"
        elif event.type in ("task_complete", "turn_complete"):
            builder.ending = "crashed" if self.failed or event.error else "finished"
        elif event.type == "turn_aborted":
            builder.ending = "interrupted"
        elif event.type == "error":
            builder.note("error", line, text_of(event.message))
            builder.ending, self.failed = "crashed", True
        elif event.type == "warning":
            builder.warning(text_of(event.message))
