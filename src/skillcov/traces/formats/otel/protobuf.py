"""OTLP as protobuf: one request, or a collector's file of requests that each follow their length."""

from collections.abc import Iterator

from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.otel.envelopes import spans_in
from skillcov.traces.formats.otel.sessions import runs
from skillcov.traces.jsontext import Node
from skillcov.traces.source import MissingExtra, ReadOptions, Source


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    return runs(document, spans_in(document, _requests(document)), options)


def _requests(document: Document) -> Iterator[Node]:
    try:
        from google.protobuf.json_format import MessageToDict
        from google.protobuf.message import DecodeError
        from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
        from opentelemetry.proto.trace.v1.trace_pb2 import TracesData
    except ImportError:
        raise MissingExtra("otlp") from None
    for number, data in enumerate(_frames(document), 1):
        for kind in (TracesData, LogsData):
            try:
                request = MessageToDict(kind.FromString(data))
            except DecodeError:
                continue
            yield Node(request, number)
            break
        else:
            document.fault("broken-record", number)


def _frames(document: Document) -> Iterator[bytes]:
    data, start = document.data, 0
    if data.startswith(b"\n"):
        yield data
        return
    while start < len(data):
        end = start + 4 + int.from_bytes(data[start : start + 4])
        if end > len(data):
            document.fault("truncated-trace", 1)
        else:
            yield data[start + 4 : end]
        start = end
