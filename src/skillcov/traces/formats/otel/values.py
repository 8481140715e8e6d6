"""The values of attributes, which hold data as text and are often withheld."""

import ast
import warnings
from typing import Any

import msgspec

from skillcov.traces.jsontext import mapping, parse
from skillcov.traces.shapes import Record

ROLE_KEYS = ("gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind", "llm.request.type")
INPUTS = ("input.value", "traceloop.entity.input")
OUTPUTS = ("output.value", "traceloop.entity.output")
WITHHELD = frozenset(("<elided>", "[REDACTED]", "__REDACTED__", "<redacted>", "<not serializable>"))
_MAX_LITERAL = 2**20
_BLOCK_KEYS = frozenset(("text", "json", "type", "toolUse", "toolResult", "reasoningContent", "image", "cachePoint"))


def blocks(value: object) -> object:
    return data if is_blocks(data := decoded(value)) else value


def is_blocks(data: object) -> bool:
    return isinstance(data, list) and all(not _BLOCK_KEYS.isdisjoint(mapping(block)) for block in data)


def first(attributes: Record, keys: tuple[str, ...]) -> Any:
    return next((attributes[key] for key in keys if attributes.get(key) is not None), None)


def is_withheld(value: object) -> bool:
    return value is None or (isinstance(value, str) and value in WITHHELD)


def decoded(value: Any) -> Any:
    """The data in a string of JSON or of Python's own notation. Any other value as it is."""
    if not isinstance(value, str) or not (value.startswith(("{", "[")) or value == "null"):
        return value
    if (data := parse(value)) is not None or value == "null":
        return data
    if value.startswith("{'") and len(value) < _MAX_LITERAL:
        try:
            with warnings.catch_warnings(action="ignore"):
                return parse(msgspec.json.encode(ast.literal_eval(value)))
        except (ValueError, SyntaxError, TypeError, MemoryError, OverflowError):
            pass
    return value
