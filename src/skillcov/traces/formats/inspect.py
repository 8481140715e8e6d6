"""Inspect's logs, as JSON or as `.eval` archives. Each sample and epoch is a run."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from skillcov.traces import storage
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.speech import Chat, offer_tools, parts_of
from skillcov.traces.jsontext import Node, mapping, mappings, parse, string
from skillcov.traces.shapes import Malformed, Record, as_objects, feed, items
from skillcov.traces.source import ReadOptions, Source

_ZSTD_METHOD = 93
_ATTACHMENT = "attachment://"


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    builders: list[Builder] = []

    def add_samples(log: Record, samples: Iterator[Node]) -> None:
        facts = mapping(log.get("eval"))
        feed(document, lambda node, sample: builders.append(_Sample(options, node, sample).builder(facts)), samples)

    if document.data.startswith(b"PK"):
        add_samples(*_archive(document.data))
    else:
        feed(document, lambda node, log: add_samples(log, items(node["samples"])))
    yield from builders


def _archive(data: bytes) -> tuple[Record, Iterator[Node]]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = {member.filename: member for member in archive.infolist()}  # a retried sample is stored again
    if sum(member.file_size for member in members.values()) > storage.MAX_BYTES:
        raise storage.too_large()

    def value(member: zipfile.ZipInfo) -> Any:
        if member.compress_type != _ZSTD_METHOD:
            with archive.open(member) as file:
                return parse(file.read(member.file_size))
        # Even where `zipfile` knows zstd, it stops after the first of a member's frames.
        start = member.header_offset + 30 + sum(struct.unpack_from("<HH", data, member.header_offset + 26))
        content = storage.unpack(data[start : start + member.compress_size])[0]
        if len(content) > member.file_size:
            raise zipfile.BadZipFile("a member is larger than the archive says")
        return parse(content) if zlib.crc32(content) == member.CRC else None

    header = members.get("header.json") or members.get("_journal/start.json")
    samples = (member for name, member in members.items() if name.startswith("samples/") and not member.is_dir())
    return mapping(value(header)) if header else {}, (Node(value(member), 1) for member in samples)


class _Sample:
    def __init__(self, options: ReadOptions, node: Node, sample: Record) -> None:
        self.node, self.sample = node, sample
        self.chat = Chat(Builder(options))
        self.attachments = mapping(sample.get("attachments"))
        self.events = as_objects(sample.get("events"))

    def builder(self, log: Record) -> Builder:
        builder, sample = self.chat.builder, self.sample
        if "messages" not in sample:
            raise Malformed("a sample has no messages")
        builder.session = string(sample, "uuid") or f"{string(log, 'run_id')}/{sample.get('id')}/{sample.get('epoch')}"
        builder.describe(agent="inspect", model=string(log, "model"), task=f"{string(log, 'task')}/{sample.get('id')}")
        builder.describe(started=string(sample, "started_at") or string(log, "created"))
        builder.run = replace(builder.run, succeeded=_succeeded(sample.get("scores")))
        events = list(self._agent_events())
        for _, _, event in events:
            if event.get("event") == "model":
                offer_tools(builder, self._resolved(event.get("tools")))
                if builder.catalog is not None:
                    break
        if self._messages_lack_calls(events):
            builder.repeating = True
            self._add_events(events)
        for message in items(self.node["messages"]):
            self.chat.add(message.line, parts_of(self._resolved(message.value)))
        builder.ending = "crashed" if sample.get("error") else "interrupted" if sample.get("limit") else "finished"
        builder.context.append(builder.session)
        return builder

    def _agent_events(self) -> Iterator[tuple[int, str, Record]]:
        """Each event with its line and actor, but for those of the scorers."""
        actors: dict[str, str | None] = {}
        for node, event in zip(self.node["events"], self.events, strict=True):
            if event.get("event") == "span_begin":
                span, outer = string(event, "id"), actors.get(string(event, "parent_id"), "")
                scoring = outer is None or event.get("type") in ("scorers", "scorer")
                actors[span] = None if scoring else span if event.get("type") == "tool" else outer
            elif event.get("event") == "step" and event.get("type") == "scorer":
                return
            elif (actor := actors.get(string(event, "span_id"), "")) is not None:
                yield node.line, actor, event

    def _messages_lack_calls(self, events: list[tuple[int, str, Record]]) -> bool:
        """Subagents, compaction and solvers that rewrite the history leave calls that only the events hold."""
        messages = as_objects(self.sample["messages"])
        kept = {string(call, "id") for message in messages for call in mappings(message.get("tool_calls"))}
        replies = (reply for _, _, event in events for reply in _replies(event))
        calls = (call for reply in replies for call in mappings(reply.get("tool_calls")))
        return any(string(call, "id") not in kept and call.get("function") != "submit" for call in calls)

    def _add_events(self, events: list[tuple[int, str, Record]]) -> None:
        builder = self.chat.builder
        pool, taken = as_objects(mapping(self.sample.get("events_data")).get("messages")), 0
        answers: dict[str, tuple[int, Record]] = {}
        for line, actor, event in events:
            builder.actor, messages = actor, []
            if event.get("event") == "model":
                spans = event.get("input_refs") if isinstance(event.get("input_refs"), list) else []
                ends = [span[-1] for span in spans or () if isinstance(span, list) and span and type(span[-1]) is int]
                end = max([taken, *ends])
                messages, taken = [*pool[taken:end], *as_objects(event.get("input")), *_replies(event)], end
                if actor:
                    builder.saw_inline(actor)
            elif event.get("event") == "tool":
                answer = {**event, "role": "tool", "tool_call_id": event.get("id"), "content": event.get("result")}
                answers[string(event, "id")] = (line, answer)
            elif event.get("event") == "compaction":
                builder.note("compaction", line)
            for message in messages:
                self.chat.add(line, parts_of(self._resolved(message)))
        builder.actor = builder.main
        for call_id, (line, answer) in answers.items():
            if call_id in builder.calls:
                self.chat.add(line, parts_of(self._resolved(answer)))

    def _resolved(self, value: Any) -> Any:
        if isinstance(value, str) and value.startswith(_ATTACHMENT):
            if (text := self.attachments.get(value.removeprefix(_ATTACHMENT))) is None:
                self.chat.builder.blind.add("damage")
            return value if text is None else text
        if isinstance(value, dict):
            return {key: self._resolved(item) for key, item in value.items()}
        return [self._resolved(item) for item in value] if isinstance(value, list) else value


def _replies(event: Record) -> list[Record]:
    choices = mappings(mapping(event.get("output")).get("choices")) if event.get("event") == "model" else []
    return mappings([choice.get("message") for choice in choices[:1]])


def _succeeded(scores: object) -> bool | None:
    """Only scores of right and wrong say so."""
    values = [mapping(score).get("value") for score in mapping(scores).values()]
    if not values or any(value not in ("C", "I", "P", "N", 0, 1) for value in values):
        return None
    return all(value in ("C", 1) for value in values)
