"""The formats, each recognised from its content. A reader's module is imported only when its format is met."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from msgspec import Struct

from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.source import ReadOptions, Source
from skillcov.traces.witness import unwitnessed

SAMPLE = 200
"""How many records may come before the first that shows the format."""

_CLAUDE_OPENINGS = ("user", "assistant", "queue-operation", "permission-mode", "mode", "api-request-route")

Record = dict[str, Any]
Reader = Callable[[Document, Source, ReadOptions], Iterable[Builder]]


class Format(Struct, frozen=True):
    name: str
    module: str
    """Holds `read(document, source, options)`, which yields a `Builder` for each run in the file."""
    signature: Callable[[Record], bool] = lambda _: False
    """Whether a JSON record is of this format and of no other."""
    magic: Callable[[bytes], bool] = lambda _: False
    """The same for a file's bytes, for formats that are not JSON."""

    def reader(self) -> Reader:
        read: Reader = import_module(self.module, __name__).read
        return read


def _claude_session(record: Record) -> bool:
    kind = record.get("type")
    if "sessionId" in record and "projectHash" not in record:
        return "parentUuid" in record or kind in _CLAUDE_OPENINGS
    return kind == "file-history-snapshot" or (kind == "summary" and "leafUuid" in record)


def _claude_stream(record: Record) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant"):
        return "parent_tool_use_id" in record
    if kind == "system":
        return "session_id" in record and ("tools" in record or "hook_name" in record)
    return kind == "result" and "session_id" in record and "num_turns" in record


def _codex_rollout(record: Record) -> bool:
    return "payload" in record and record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context")


def _codex_exec(record: Record) -> bool:
    return record.get("type") in ("thread.started", "turn.started", "item.started", "item.completed")


def _benchflow(record: Record) -> bool:
    if record.get("type") == "tool_call":
        return "kind" in record and "title" in record
    return "text" in record and record.get("type") in ("user_message", "agent_message", "agent_thought")


def is_message(record: Record) -> bool:
    if record.get("role") in ("system", "developer", "user", "assistant", "tool"):
        return ("content" in record or "tool_calls" in record) and record.get("type") in (None, "message")
    return "call_id" in record and record.get("type") in ("function_call", "function_call_output", "custom_tool_call")


def _messages(record: Record) -> bool:
    if isinstance(request := record.get("request"), dict) and isinstance(request.get("body"), dict):
        record = request["body"]
    listed = (record.get(key) for key in ("messages", "input", "items"))
    first = next((items[:5] for items in listed if isinstance(items, list) and "eval" not in record), [record])
    return any(isinstance(item, dict) and is_message(item) for item in first)


FORMATS = (
    Format("claude-code", ".claude", _claude_session),
    Format("claude-code-stream", ".claude", _claude_stream),
    Format("codex", ".codex", _codex_rollout),
    Format("codex-exec", ".codex_exec", _codex_exec),
    Format("atif", ".atif", lambda record: str(record.get("schema_version")).startswith("ATIF-v")),
    Format("benchflow-acp", ".benchflow", _benchflow),
    Format("messages", ".messages", _messages),  # the least particular, so the last
)


def recognise(document: Document) -> Format | None:
    found = _among(FORMATS, document)
    if not found:
        unwitnessed()  # an outside format can be installed or edited at any time
        found = _among(_outside_formats(), document)
    if found:
        document.is_record = found.signature
    return found


def _among(formats: Sequence[Format], document: Document) -> Format | None:
    for candidate in formats:
        if candidate.magic(document.data):
            return candidate
    for record in _records(document) if formats else ():
        for candidate in formats:
            if candidate.signature(record):
                return candidate
    return None


def _records(document: Document) -> Iterator[Record]:
    for value in document.sample(SAMPLE):
        yield from (item for item in (value[:5] if isinstance(value, list) else [value]) if isinstance(item, dict))


@cache
def _outside_formats() -> tuple[Format, ...]:
    from importlib.metadata import entry_points

    return tuple(point.load() for point in sorted(entry_points(group="skillcov.formats"), key=lambda point: point.name))
