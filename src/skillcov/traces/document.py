"""A file as a sequence of JSON records, however they are laid out, and what was wrong with it."""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

import msgspec

from skillcov.model.trace import Problem
from skillcov.traces import storage
from skillcov.traces.jsontext import INVALID, Node, closed, members, parse, repaired

MAX_LINE_BYTES = 256 * 2**20
"""Of one record in a file of JSON lines."""

T = TypeVar("T")

_OPENING = rb'[ \t]*+(?:\{\s*+(?:["}]|\Z)|\[\s*+(?:[{\[\]]|\Z))'
_RECORD = re.compile(_OPENING)
_FIRST_RECORD = re.compile(b"^" + _OPENING, re.MULTILINE)
_ANY = msgspec.json.Decoder()
_RAW = msgspec.json.Decoder(msgspec.Raw)

_FAULTS = {
    "truncated-trace": "the last record is cut short or is not JSON; read what came before it. Export the run again.",
    "broken-record": "a record cannot be read{more}; what it held is unknown. Export the run again.",
    "record-too-large": "a record is over the limit of size or nesting{more}; what it held is unknown. Shorten it.",
    "stray-line": "a line is not a record{more} and was passed over. Send the agent's stderr to another file.",
}


class Document:
    """JSON lines, or documents of several lines each. A lone array counts as its items."""

    def __init__(self, path: str, data: bytes | None = None) -> None:
        self.path = path
        self.data, intact = storage.unpack(storage.load(path) if data is None else data)
        """The bytes as stored, but decompressed: what a binary format reads."""
        self.is_record: Callable[[dict[str, Any]], bool] = lambda _: True
        """Tells the format's own records from JSON that strayed in."""
        self.enclosed = False
        """The records are the items of one array, so none can be missing from the end unnoticed."""
        self.stray_warnings: list[str] = []
        """The stray lines that speak of skills, since harnesses report start-up refusals on stderr."""
        self._faults: dict[str, set[int]] = {}
        if not intact:
            self.fault("truncated-trace", self._text.count(b"\n") + 1)

    @cached_property
    def _text(self) -> bytes:
        encoding = json.detect_encoding(self.data)
        text = self.data if encoding == "utf-8" else self.data.decode(encoding, errors="replace").encode()
        return text if b"\n" in text else text.replace(b"\r", b"\n")

    @property
    def blank(self) -> bool:
        return not self._text or self._text.isspace()

    @property
    def cut(self) -> bool:
        return "truncated-trace" in self._faults

    @property
    def damaged(self) -> bool:
        return "broken-record" in self._faults or "record-too-large" in self._faults

    def fault(self, code: str, line: int) -> None:
        self._faults.setdefault(code, set()).add(line)

    def problems(self) -> list[Problem]:
        """One for each kind of fault, at its first line."""
        problems = []
        for code, lines in self._faults.items():
            more = f" (and {len(lines) - 1} more, up to line {max(lines)})" if len(lines) > 1 else ""
            problems.append(
                Problem(code=code, file=self.path, line=min(lines), message=_FAULTS[code].format(more=more))
            )
        return problems

    def sample(self, lines: int) -> Iterator[Any]:
        """The records among the first `lines` that look like one."""
        return (parse(raw) for raw in islice((raw for _, raw in self._raw() if _RECORD.match(raw)), lines))

    def records(self, decoder: "msgspec.json.Decoder[T]") -> Iterator[tuple[int, T]]:
        """Each record with its line. Those that `decoder` refuses are noted as faults."""
        decode = decoder.decode
        limit = MAX_LINE_BYTES if self._pieces is None else storage.MAX_BYTES
        for line, raw in self._raw():
            if len(raw) > limit:
                self.fault("record-too-large", line)
                continue
            try:
                record = decode(raw)
            except INVALID:
                if not (mended := self._mend(raw, line, decoder)):
                    continue
                record = decode(mended)
            yield line, record

    def nodes(self) -> Iterator[Node]:
        """Each record as plain data, for formats that nest their events."""
        spread = {line: raw for line, raw in self._pieces or () if b"\n" in raw}
        starts = Counter(line for line, _ in self._pieces or ())
        for line, value in self.records(_ANY):
            if not isinstance(value, dict | list):
                self.fault("stray-line", line)
            else:
                yield Node(value, line, spread.get(line, b"") if starts[line] == 1 else b"")

    def _raw(self) -> Iterable[tuple[int, bytes]]:
        return enumerate(io.BytesIO(self._text), 1) if self._pieces is None else self._pieces

    @cached_property
    def _pieces(self) -> list[tuple[int, bytes]] | None:
        """The records with their lines, or None for JSON lines."""
        text = self._text
        first = _FIRST_RECORD.search(text)
        if not first:
            return None
        start = first.start()
        end = text.find(b"\n", start) + 1 or len(text)
        followed = _FIRST_RECORD.search(text, end)
        if followed and (_valid(text[start:end]) or _starts_a_line_record(text, start, end)):
            return None
        pieces = list(self._documents(start, end))
        for number, raw in enumerate(io.BytesIO(text[:start]), 1):
            if not raw.isspace():
                self._stray(raw, number)
        records = [piece for piece in pieces if _RECORD.match(piece[1])]
        if len(records) == 1 and records[0][1].lstrip().startswith(b"[") and _valid(records[0][1]):
            self.enclosed = True
            items = [(line, raw) for _, line, raw in members(records[0][1], records[0][0])]
            return items + [piece for piece in pieces if piece is not records[0]]
        return pieces

    def _documents(self, start: int, first_end: int) -> Iterator[tuple[int, bytes]]:
        """Documents of several lines, each ending on an unindented bracket, and the lines between them."""
        text = self._text
        line = text.count(b"\n", 0, start) + 1
        if whole := _valid(text[start:]):
            yield line, whole
            return
        closing = re.compile(rb"^[\]}]++[ \t\r]*+(?:\n|\Z)", re.MULTILINE)
        alone = bool(_valid(text[start:first_end]))
        while start < len(text):
            end = text.find(b"\n", start) + 1 or len(text)
            raw = text[start:end]
            if not alone and _RECORD.match(raw) and not _valid(raw):
                end = last.end() if (last := closing.search(text, start)) else len(text)
                raw = _valid(text[start:end])
                if not raw and end == len(text) and (raw := _valid(closed(text[start:]))):
                    self.fault("truncated-trace", self._last_line)
            yield line, raw or text[start:end]
            line += text.count(b"\n", start, end)
            start = end

    def _mend(self, raw: bytes, line: int, decoder: "msgspec.json.Decoder[T]") -> bytes:
        """A form of `raw` that `decoder` takes. Failing that, note the fault."""
        raw = raw.strip().removeprefix(b"\xef\xbb\xbf")
        if not raw:
            return b""
        opens = bool(_RECORD.match(raw))
        start = 0 if opens else raw.find(b'{"')  # stderr can land in front of a record
        value = parse(raw[start:]) if start >= 0 else None
        own = isinstance(value, dict) and self.is_record(value)
        if own or opens:
            try:
                decoder.decode(mended := repaired(raw[start:]))
            except RecursionError:
                self.fault("record-too-large", line)
                return b""
            except INVALID:
                pass
            else:
                if not opens:
                    self.fault("stray-line", line)
                return mended
        if value is not None:
            self.fault("broken-record" if own else "stray-line", line)
        elif opens and line + raw.count(b"\n") == self._last_line:
            self.fault("truncated-trace", line)
        elif opens or b"\0" in raw or (raw.endswith(b"}") and b'"' in raw) or b'":' in raw:
            self.fault("broken-record", line)
        else:
            self._stray(raw, line)
        return b""

    def _stray(self, raw: bytes, line: int) -> None:
        self.fault("stray-line", line)
        if b"skill" in raw[:2000].lower():
            self.stray_warnings.append(raw[:2000].decode(errors="replace"))

    @cached_property
    def _last_line(self) -> int:
        return self._text.rstrip().count(b"\n") + 1


def _valid(raw: bytes) -> bytes:
    """`raw`, repaired if need be, when it is one JSON value. Else empty."""
    try:
        if not raw.isascii():
            raw.decode()
        _RAW.decode(raw)
    except INVALID:
        try:
            _RAW.decode(raw := repaired(raw))
        except INVALID:
            return b""
    return raw


def _starts_a_line_record(text: bytes, start: int, end: int) -> bool:
    """Whether the unreadable first record is a broken line, rather than the opening of a longer document."""
    if text[start:end].strip() in (b"{", b"[", b"[{"):
        return False
    following = islice(io.BytesIO(text[end : end + 2**22]), 20)
    return text[start : start + 1] == b"{" and any(raw.startswith(b'{"') and _valid(raw) for raw in following)
