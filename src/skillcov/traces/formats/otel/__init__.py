"""OpenTelemetry: envelopes give spans, dialects give their meaning, and sessions of spans give runs."""

from collections.abc import Iterator

from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.otel.envelopes import spans_in
from skillcov.traces.formats.otel.sessions import runs
from skillcov.traces.source import ReadOptions, Source


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    return runs(document, spans_in(document), options)
