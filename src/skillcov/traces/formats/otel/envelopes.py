"""Spans out of OTLP, Tempo, CloudWatch, the Python SDK's dumps and Strands Evals' flat lists."""

import binascii
from collections.abc import Iterable
from typing import Any

from msgspec import Struct, field

from skillcov.traces.document import Document
from skillcov.traces.jsontext import Node, mapping, parse, string
from skillcov.traces.shapes import Malformed, Record, as_object, as_objects, feed, items
from skillcov.traces.times import nanoseconds

LISTS = (
    *("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
    *("resourceLogs", "resource_logs", "scopeLogs", "scope_logs", "logRecords", "log_records"),
    *("sessionSpans", "spans"),
)
UNSEEN = "?"
"""The parent of a span that is known only from its log records."""

_NO_SPANS = frozenset(("resource", "scope", "schemaUrl", "resourceMetrics", "resource_metrics"))
_REMOTE_PARENT = 0x200
_SERVER_KINDS = (2, "SERVER", "SPAN_KIND_SERVER", "SpanKind.SERVER")


class Span(Struct, kw_only=True):
    trace: str
    id: str
    parent: str
    line: int
    name: str = ""
    start: int = 0
    end: int = 0
    attributes: Record = field(default_factory=dict)
    events: list[tuple[str, Record]] = field(default_factory=list)
    """Span events and log records, each as its name and its attributes together with its body."""
    error: str | None = None
    remote: bool = False
    """Its parent belongs to another process, so it need not be on record."""
    dropped: bool = False
    """The SDK left out some of its attributes or events."""


def spans_in(document: Document, nodes: Iterable[Node] | None = None) -> list[Span]:
    spans: dict[tuple[str, str], Span] = {}  # an exporter that retries sends a span twice
    logs: list[Span] = []

    def add(node: Node, record: Record, resource: Record) -> None:
        resource = _attributes(mapping(record.get("resource")).get("attributes")) or resource
        if lists := [key for key in LISTS if key in record]:
            for key in lists:
                feed(document, lambda inner, item: add(inner, item, resource), items(node[key]))
        elif isinstance(record.get("trace"), dict):  # Tempo's second API
            add(node["trace"], record["trace"], resource)
        elif "body" in record or "eventName" in record or "observedTimeUnixNano" in record:
            logs.append(_log(node.line, record))
        elif not record.keys() <= _NO_SPANS:
            span = _span(node.line, record, resource)
            spans[span.trace, span.id] = span

    feed(document, lambda node, record: add(node, record, {}), nodes)
    for log in logs:
        if log.trace and (span := spans.setdefault((log.trace, log.id), log)) is not log:
            span.events += log.events
    return list(spans.values())


def _span(line: int, record: Record, resource: Record) -> Span:
    trace, span = _ids(record)
    if not (trace and span):
        raise Malformed("a span has no id")
    status, flags = mapping(record.get("status")), record.get("flags")
    failed = status.get("code", status.get("status_code")) in (2, "ERROR", "STATUS_CODE_ERROR", "StatusCode.ERROR")
    events = as_objects(record.get("events", record.get("span_events")))
    attributes = _attributes(record.get("attributes"))
    if session := resource.get("session.id"):
        attributes.setdefault("session.id", session)
    return Span(
        trace=trace,
        id=span,
        parent=_id(string(record, "parentSpanId", "parent_span_id", "parent_id")),
        line=line,
        name=string(record, "name"),
        start=_time(record, "startTimeUnixNano", "start_time_unix_nano", "start_time"),
        end=_time(record, "endTimeUnixNano", "end_time_unix_nano", "end_time"),
        attributes=attributes,
        events=[_event(event) for event in events],
        error=string(status, "message", "description") if failed else None,
        remote=record.get("kind") in _SERVER_KINDS or (type(flags) is int and bool(flags & _REMOTE_PARENT)),
        dropped=bool(record.get("droppedAttributesCount") or record.get("droppedEventsCount")),
    )


def _log(line: int, record: Record) -> Span:
    trace, span = _ids(record)
    name, content = _event(record)
    time = _time(record, "timeUnixNano", "observedTimeUnixNano", "timestamp")
    session = {key: value for key, value in content.items() if key in ("session.id", "gen_ai.conversation.id")}
    events = [(name, content)]
    return Span(trace=trace, id=span, parent=UNSEEN, line=line, start=time, end=time, attributes=session, events=events)


def _event(record: Record) -> tuple[str, Record]:
    attributes, body = _attributes(record.get("attributes")), _value(record.get("body"))
    name = string(record, "name", "eventName", "event_name") or string(attributes, "event.name")
    return name, attributes | mapping(parse(body) if isinstance(body, str) else body)


def _ids(record: Record) -> tuple[str, str]:
    context = mapping(record.get("context")) or record
    return _id(string(context, "traceId", "trace_id")), _id(string(context, "spanId", "span_id"))


def _id(text: str) -> str:
    if text.endswith("=") and len(text) in (12, 24) and text.isascii():  # protobuf's own JSON has base64
        try:
            text = binascii.a2b_base64(text).hex()
        except binascii.Error:
            return text
    text = text.removeprefix("0x").lower()
    return text if text.strip("0") else ""


def _time(record: Record, *keys: str) -> int:
    return nanoseconds(next((record[key] for key in keys if record.get(key)), 0))


def _attributes(attributes: object) -> Record:
    if attributes is None or isinstance(attributes, dict):
        return attributes or {}
    return {string(pair, "key"): _value(pair.get("value")) for pair in as_objects(attributes)}


def _value(value: Any) -> Any:
    """OTLP's typed value as plain data."""
    if not isinstance(value, dict) or len(value) != 1:
        return value
    ((kind, inner),) = value.items()
    if kind in ("arrayValue", "array_value"):
        return [_value(item) for item in as_objects(as_object(inner).get("values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(as_object(inner).get("values"))
    return inner if kind.endswith(("Value", "_value")) else value
