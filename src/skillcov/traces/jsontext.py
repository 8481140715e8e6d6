"""JSON as agents really write it, with the line on which each part starts."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

INVALID = (msgspec.DecodeError, UnicodeError, RecursionError)

_STRING = rb'"(?:[^"\\]++|\\.)*+"?'
_ESCAPES = rb"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w"


def repaired(raw: bytes) -> bytes:
    """`raw` without what strict decoders refuse and real logs hold: half surrogate pairs, bad bytes and NaN."""
    raw = re.sub(_ESCAPES, lambda match: match[1] or rb"\ufffd", raw.decode(errors="replace").encode())
    if b"NaN" in raw or b"Infinity" in raw:
        raw = re.sub(b"(" + _STRING + b")|NaN|-?Infinity", lambda match: match[1] or b"null", raw)
    return raw


def parse(raw: bytes | str) -> Any:
    """The value of `raw`, or None if it is not JSON."""
    try:
        return msgspec.json.decode(raw)
    except INVALID:
        try:
            return msgspec.json.decode(repaired(raw.encode(errors="replace") if isinstance(raw, str) else raw))
        except INVALID:
            return None


def closed(raw: bytes) -> bytes:
    """A document that was cut short, closed after the last whole item of its outermost list. Else empty."""
    closers: list[bytes] = []
    last_item: list[int] = []
    for token in re.finditer(_STRING + rb"|([\[{])|([\]}])", raw):
        if token[1]:
            closers.append(b"]" if token[1] == b"[" else b"}")
            last_item.append(0)
        elif token[2]:
            if len(closers) < 2:
                return b""
            del closers[-1], last_item[-1]
            last_item[-1] = token.end()
    for depth, (closer, end) in enumerate(zip(closers, last_item, strict=True)):
        if closer == b"]" and end:
            return raw[:end] + b"".join(reversed(closers[: depth + 1]))
    return b""


def members(raw: bytes, line: int) -> Iterator[tuple[str | int, int, bytes]]:
    """The key, line and text of each member of an array or object that starts on `line`."""
    opener = len(raw) - len(raw.lstrip())
    parts: Any
    if raw[opener : opener + 1] == b"[":
        parts = enumerate(msgspec.json.decode(raw, type=list[msgspec.Raw]))
    else:
        parts = msgspec.json.decode(raw, type=dict[str, msgspec.Raw]).items()
    counted, position = 0, opener + 1
    for key, part in parts:
        text = bytes(part)
        start = max(raw.find(text, position), counted)  # a repeated key is out of order
        line += raw.count(b"\n", counted, start)
        counted, position = start, start + len(text)
        yield key, line, text


class Node:
    """A JSON value that knows its line. Asking for what is not there gives an empty node."""

    __slots__ = ("_raw", "line", "value")

    def __init__(self, value: Any, line: int, raw: bytes = b"") -> None:
        self.value, self.line = value, line
        self._raw = raw if b"\n" in raw.rstrip() else b""

    def __getitem__(self, key: str) -> "Node":
        value = mapping(self.value).get(key)
        if self._raw and value and isinstance(value, dict | list):
            return next(Node(value, line, raw) for name, line, raw in members(self._raw, self.line) if name == key)
        return Node(value, self.line)

    def __iter__(self) -> Iterator["Node"]:
        if not isinstance(self.value, list):
            return iter(())
        if not self._raw:
            return (Node(item, self.line) for item in self.value)
        places = members(self._raw, self.line)
        return (Node(item, line, raw) for item, (_, line, raw) in zip(self.value, places, strict=True))


def nests_deeper(value: Any, depth: int) -> bool:
    level = [value]
    for _ in range(depth):
        inner = (item for value in level for item in (value.values() if isinstance(value, dict) else value))
        if not (level := [item for item in inner if isinstance(item, dict | list)]):
            return False
    return True


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object, *keys: str) -> str:
    """The first of `keys` that holds some text in `value`."""
    if isinstance(value, dict):
        for key in keys:
            if (found := value.get(key)) and isinstance(found, str):
                return found
    return ""


def text_of(content: object) -> str:
    """The text of a message or result, be it a string, a list of blocks or plain data."""
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    if isinstance(content, list) and all(isinstance(part, str | dict) for part in content):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        if isinstance(content.get("text"), str):
            return str(content["text"])
        if content.keys() == {"json"}:
            return text_of(content["json"])
        if content.get("type") in _MEDIA or content.keys() & _MEDIA == content.keys():
            return ""
    return msgspec.json.encode(content).decode()


_MEDIA = ("image", "input_image", "image_url", "document", "audio", "video", "file", "input_file", "cachePoint")
