"""The formats, each recognised from its content. A reader's module is imported only when its format is met."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from msgspec import Struct

from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats import signatures
from skillcov.traces.source import ReadOptions, Source
from skillcov.traces.witness import unwitnessed

SAMPLE = 200
"""How many records may come before the first that shows the format."""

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


FORMATS = (
    Format("claude-code", ".claude", signatures.claude_session),
    Format("claude-code-stream", ".claude", signatures.claude_stream),
    Format("codex", ".codex", signatures.codex_rollout),
    Format("codex-exec", ".codex_exec", signatures.codex_exec),
    Format("atif", ".atif", signatures.atif),
    Format("benchflow-acp", ".benchflow", signatures.benchflow),
    Format("acp", ".raw_acp", signatures.acp),
    Format("gemini", ".gemini", signatures.gemini_chat),
    Format("gemini-stream", ".gemini_stream", signatures.gemini_stream),
    Format("opencode", ".opencode", signatures.opencode_export),
    Format("opencode-run", ".opencode", signatures.opencode_run),
    Format("copilot", ".copilot", signatures.copilot),
    Format("openhands", ".openhands", signatures.openhands),
    Format("pi", ".pi", signatures.pi),
    Format("cursor", ".cursor", signatures.cursor_transcript),
    Format("cursor-stream", ".cursor_stream", signatures.cursor_stream),
    Format("adk", ".adk", signatures.adk),
    Format("inspect", ".inspect", signatures.inspect, signatures.inspect_archive),
    Format("strands-session", ".strands", signatures.strands_session),
    Format("strands-evals", ".strands_evals", signatures.strands_evals),
    Format("opentelemetry", ".otel", signatures.opentelemetry),
    Format("opentelemetry-protobuf", ".otel.protobuf", magic=signatures.otlp_protobuf),
    Format("sqlite-store", ".stores", magic=signatures.sqlite),
    Format("messages", ".messages", signatures.messages),  # the least particular, so the last
)


def named(name: str) -> Format:
    return next(candidate for candidate in FORMATS if candidate.name == name)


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
