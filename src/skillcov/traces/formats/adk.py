"""Google ADK's sessions and lists of events."""

from collections.abc import Iterator

from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.speech import Chat, parts_of
from skillcov.traces.jsontext import Node, mapping, string, text_of
from skillcov.traces.shapes import Record, as_name, as_object, feed, items
from skillcov.traces.source import ReadOptions, Source
from skillcov.traces.times import iso


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    loose = Chat(Builder(options))
    sessions: list[Builder] = []

    def add(node: Node, record: Record) -> None:
        if "events" in record:
            sessions.append(session(document, options, node))
        else:
            _add_event(loose, node.line, record)

    feed(document, add)
    yield from (*sessions, loose.builder)


def session(document: Document, options: ReadOptions, node: Node) -> Builder:
    chat = Chat(Builder(options))
    chat.builder.session = string(node.value, "id")
    feed(document, lambda one, event: _add_event(chat, one.line, event), items(node["events"]))
    return chat.builder


def _add_event(chat: Chat, line: int, event: Record) -> None:
    builder, author = chat.builder, as_name(event, "author")
    builder.describe(agent="google-adk", started=iso(event.get("timestamp")))
    builder.describe(model=string(event, "modelVersion", "model_version"))
    actions = mapping(event.get("actions"))
    if event.get("partial"):  # the whole text follows
        builder.ending = "cut"
    elif summary := mapping(actions.get("compaction")):
        content = summary.get("compactedContent") or summary.get("compacted_content")
        builder.note("compaction", line, text_of(mapping(content).get("parts")))
    elif event.get("content") is not None:
        # Agents that hand over to each other share one conversation, so all of them are the main agent.
        content = {**as_object(event["content"]), "role": "user" if author == "user" else "model"}
        parts = parts_of(content)
        answers = any(part.kind == "result" for part in parts)
        final = chat.add(line, parts)
        if final or (answers and (actions.get("skipSummarization") or actions.get("skip_summarization"))):
            builder.ending = "finished"
    if error := string(event, "errorMessage", "error_message", "errorCode", "error_code"):
        builder.note("error", line, error)
        builder.ending = "crashed"
