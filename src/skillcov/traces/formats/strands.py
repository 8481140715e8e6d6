"""What Strands' session managers save: a folder with a file for each message, or snapshots."""

from collections.abc import Iterator

from skillcov.traces import storage
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.speech import Chat
from skillcov.traces.harness.catalogs import catalog_in
from skillcov.traces.jsontext import Node, mapping, string, text_of
from skillcov.traces.parts import feed_parts, numbered
from skillcov.traces.shapes import Malformed, Record, as_object, feed, items
from skillcov.traces.source import ReadOptions, Source


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    saved = _Saved(Builder(options))
    builder = saved.chat.builder
    builder.describe(agent="strands")
    if not source.layout:
        feed(document, saved.add)
    folders: dict[str, list[Source]] = {}
    for part in source.parts if source.layout else ():
        folders.setdefault(storage.folder_of(part.path), []).append(part)
    unfinished = False
    # Earlier snapshots are in a folder below the latest one.
    for folder, parts in sorted(folders.items(), key=lambda item: storage.name_of(item[0]) == "snapshots"):
        if storage.name_of(folder) == "messages":
            feed_parts(builder, numbered(builder, parts, r"message_(\d+)"), saved.add)
            unfinished |= builder.ending != "finished"  # each of the session's agents has to end
        else:
            feed_parts(builder, [part.path for part in parts], saved.add)
    builder.ending = "cut" if unfinished else builder.ending
    yield builder


class _Saved:
    def __init__(self, builder: Builder) -> None:
        self.chat = Chat(builder)
        self._snapshots = 0

    def add(self, node: Node, record: Record) -> None:
        builder = self.chat.builder
        builder.describe(started=string(record, "created_at"))
        builder.session = builder.session or string(record, "session_id", "created_at")
        if "message_id" in record:
            if record["message_id"] and not builder.events:
                builder.blind.add("damage")
            self.chat.say(node.line, record.get("message"))
        elif "scope" in record:
            self._add_snapshot(node["data"], as_object(record.get("data")))
        elif "agent_id" in record:
            self._add_state(record)
        elif "message" in record or not record:
            raise Malformed("a message has no number")

    def _add_snapshot(self, node: Node, data: Record) -> None:
        builder = self.chat.builder
        if mapping(data.get("conversation_manager_state")).get("removed_message_count"):
            builder.blind.add("damage")
        builder.repeating = self._snapshots > 0
        self._snapshots += 1
        builder.system(node["system_prompt"].line, text_of(data.get("system_prompt")))
        self._add_state(data)
        for message in items(node["messages"]):
            self.chat.say(message.line, message.value)

    def _add_state(self, record: Record) -> None:
        skills = mapping(record.get("state")).get("agent_skills")
        self.chat.builder.offer(catalog_in(string(skills, "last_injected_xml")))
