"""Insist on the shape of what a reader relies on, so that a strange record is damage and is never just skipped."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from skillcov.traces.document import Document
from skillcov.traces.jsontext import Node, mapping

Record = dict[str, Any]

_LOG_FIELDS = frozenset(("level", "levelname", "severity", "msg"))


class Malformed(ValueError):
    """A record does not have its format's shape."""


def as_object(value: object) -> Record:
    if not isinstance(value, dict):
        raise Malformed("an object was expected")
    return value


def as_objects(value: object) -> list[Record]:
    """A list of objects, which may be absent."""
    if value is None:
        return []
    if not isinstance(value, list):
        raise Malformed("a list was expected")
    return [as_object(item) for item in value]


def as_name(record: Record, *keys: str) -> str:
    """The first of `keys` that holds text. One must."""
    for key in keys:
        if (value := record.get(key)) and isinstance(value, str):
            return value
    raise Malformed(f"`{keys[0]}` was expected")


def items(node: Node) -> Iterator[Node]:
    """The items of a list, which may be absent."""
    if node.value is not None and not isinstance(node.value, list):
        raise Malformed("a list was expected")
    return iter(node)


def records(document: Document) -> Iterator[Node]:
    """A line that holds a list counts as its items."""
    for node in document.nodes():
        yield from node if isinstance(node.value, list) else (node,)


def feed(
    document: Document,
    add: Callable[[Node, Record], object],
    nodes: Iterable[Node] | None = None,
    *,
    outermost: bool = False,
) -> None:
    """Give `add` each of `nodes`, by default the document's records, and note those that it finds malformed.

    Among `outermost` records, a logger's JSON may have strayed in.
    """
    outermost = outermost or nodes is None
    for node in records(document) if nodes is None else nodes:
        try:
            add(node, as_object(node.value))
        except (Malformed, RecursionError):
            logged = outermost and not _LOG_FIELDS.isdisjoint(mapping(node.value))
            document.fault("stray-line" if logged else "broken-record", node.line)
