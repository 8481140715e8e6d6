"""YAML as plain data that remembers its lines, within limits of depth and size."""

import re
from typing import Any

from msgspec import Struct

from skillcov.masking import mask

MAX_DEPTH = 40
MAX_ALIASED_CHARACTERS = 2_000_000

Place = tuple[str | int, ...]

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,17})(\.[0-9]{1,18})?([eE][-+]?[0-9]{1,2})?")


class InvalidYaml(ValueError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


class YamlData(Struct):
    value: Any = None
    lines: dict[Place, int] = {}
    spellings: dict[Place, str] = {}
    """Numbers and truth values as they were typed, for the fields that hold text."""

    def line_of(self, place: Place) -> int:
        """The line of `place`, or of the nearest thing around it."""
        return next((self.lines[place[:n]] for n in range(len(place), -1, -1) if place[:n] in self.lines), 1)


def parse_yaml(text: str) -> YamlData:
    """Raises InvalidYaml. Tags are ignored and keys are text, so the result can always be written as JSON."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return _Builder(YAML(typ="safe").parse(text)).document()
    except YAMLError as error:
        problem = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed")
        # An unclosed quote or bracket is noticed far below the line that needs the repair.
        unclosed = re.search("quoted scalar|flow|simple key", getattr(error, "context", None) or "")
        mark = getattr(error, "context_mark" if unclosed else "problem_mark", None)
        line = mark.line + 1 if mark else text.count("\n", 0, getattr(error, "position", 0)) + 1
        # Shown with escapes, since the cause is often a tab or a no-break space.
        typed = mask("".join(text.split("\n")[line - 1 : line])[:1000])[:50]
        raise InvalidYaml(f"this is not valid YAML: {problem}, in {typed!r}", line) from None


class _Builder:
    """Builds from parser events: the library's own loader keeps no lines and has no limits."""

    def __init__(self, events: Any) -> None:
        self._events = events
        self._data = YamlData()
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._size = self._aliased = self._deepest = 0

    def document(self) -> YamlData:
        for event in self._events:
            if type(event).__name__ == "DocumentStartEvent":
                earlier, value = self._data.value, self._value(next(self._events), ())
                if earlier is not None and value is not None:
                    raise InvalidYaml("a second YAML document starts here", event.start_mark.line + 1)
                self._data.value = earlier if value is None else value
        return self._data

    def _value(self, event: Any, place: Place) -> Any:
        kind, line = type(event).__name__, event.start_mark.line + 1
        self._data.lines.setdefault(place, line)
        size_before, deepest_before = self._size, self._deepest
        self._size += 8
        self._reach(len(place), line)
        if kind == "AliasEvent":
            return self._alias(event.anchor, place, line)
        self._deepest = len(place)
        if kind == "ScalarEvent":
            value = self._scalar(event, place)
        elif kind == "MappingStartEvent":
            value = self._mapping(place)
        else:
            value = []
            while type(item := next(self._events)).__name__ != "SequenceEndEvent":
                value.append(self._value(item, (*place, len(value))))
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, self._deepest - len(place))
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _reach(self, depth: int, line: int) -> None:
        if depth > MAX_DEPTH:
            raise InvalidYaml(f"this is nested more than {MAX_DEPTH} deep", line)
        self._deepest = max(self._deepest, depth)

    def _alias(self, anchor: str, place: Place, line: int) -> Any:
        if anchor not in self._anchors:
            raise InvalidYaml(f"`*{anchor}` is read as a YAML alias, and nothing before it defines one", line)
        value, size, depth = self._anchors[anchor]
        self._reach(len(place) + depth, line)
        self._size += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_CHARACTERS:
            raise InvalidYaml(f"aliases expand to more than {MAX_ALIASED_CHARACTERS:,} characters", line)
        return value

    def _scalar(self, event: Any, place: Place) -> Any:
        text: str = event.value
        self._size += len(text)
        if event.style or not event.implicit[0]:
            return text
        value: Any
        if text.lower() in _WORDS:
            value = _WORDS[text.lower()]
        elif number := _NUMBER.fullmatch(text):
            value = float(text) if number.lastindex else int(text)
        else:
            return text
        if value is not None:
            self._data.spellings[place] = text
        return value

    def _mapping(self, place: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while (kind := type(event := next(self._events)).__name__) != "MappingEndEvent":
            line = event.start_mark.line + 1
            if kind != "ScalarEvent":
                raise InvalidYaml("a key must be plain text", line)
            if event.value in own:
                raise InvalidYaml(f"`{event.value}` is given twice", line)
            self._size += len(event.value)
            self._data.lines[(*place, event.value)] = line
            own[event.value] = self._value(next(self._events), (*place, event.value))
        merged = own.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise InvalidYaml("`<<` merges only mappings", self._data.line_of((*place, "<<")))
            own = other | own
        return own
