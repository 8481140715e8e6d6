"""Collects a run's spans and writes them in each envelope, with the OpenTelemetry SDK's own encoders."""

import base64
import json
from pathlib import Path

from google.protobuf.json_format import MessageToDict, ParseDict
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from recorder.scrubbing import Scrubber


def collect_spans() -> InMemorySpanExporter:
    exporter = InMemorySpanExporter()
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    return exporter


def write_spans(exporter: InMemorySpanExporter, output: Path, mode: str = "") -> None:
    """Write every envelope, or for one of an SDK's opt-in modes only OTLP JSON."""
    spans = exporter.get_finished_spans()
    request = encode_spans(spans)
    document = MessageToDict(request, use_integers_for_enums=True)
    if not mode:
        # This is what ConsoleSpanExporter prints: indented objects, one after another.
        (output / "spans.json").write_text("".join(span.to_json() + "\n" for span in spans))
        # Binary files cannot be scrubbed afterwards.
        scrubbed = ParseDict(Scrubber(Path.home()).value(document), type(request)())
        (output / "otlp.pb").write_bytes(scrubbed.SerializeToString())
    _ids_to_hex(document)
    (output / (f"otlp-{mode}.json" if mode else "otlp.json")).write_text(json.dumps(document) + "\n")


def _ids_to_hex(node: object) -> None:
    """OTLP JSON departs from protobuf's JSON mapping by writing ids in hexadecimal."""
    if isinstance(node, dict):
        for key in node.keys() & {"traceId", "spanId", "parentSpanId"}:
            node[key] = base64.b64decode(node[key]).hex()
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            _ids_to_hex(child)
