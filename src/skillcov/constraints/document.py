"""The YAML of a constraints file, changed in place."""

import io
import re
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import LiteralScalarString

from skillcov.constraints.schema import ENTRY_KEYS
from skillcov.skills.yaml_data import parse_yaml


class YamlDocument:
    """The library hangs a comment on the value before it, and loses it with that value. So the comments between
    entries are kept aside, and put back when the text is asked for."""

    def __init__(self, text: str, entry_lines: Sequence[int]) -> None:
        lines = text.rstrip("\n").split("\n")
        dash = re.search(r"^( *)-(?: |$)", text, re.MULTILINE)
        indent = len(dash[1]) if dash else 2
        # One list of comments above each entry, and one at the end of the file.
        self._comments: list[list[str]] = []
        for end in (len(lines), *(_dash_line(lines, line) for line in reversed(entry_lines))):
            start = end
            while dash and start and re.match(rf" {{0,{indent}}}#|\s*$", lines[start - 1]):
                start -= 1
            self._comments.insert(0, lines[start:end])
            del lines[start:end]
        self._yaml = YAML()
        self._yaml.preserve_quotes = True
        self._yaml.width = 100_000
        self._yaml.explicit_start = bool(re.search(r"^---", text, re.MULTILINE))
        self._yaml.indent(mapping=2, sequence=indent + 2, offset=indent)
        self._top = self._yaml.load("\n".join(lines) + "\n")
        self._items = self._top["constraints"]

    def text(self) -> str:
        self._yaml.dump(self._top, stream := io.StringIO())
        lines = stream.getvalue().rstrip("\n").split("\n")
        data = parse_yaml(stream.getvalue())
        places = [_dash_line(lines, data.line_of(("constraints", number))) for number in range(len(self._items))]
        for place, comments in reversed(list(zip([*places, len(lines)], self._comments, strict=True))):
            lines[place:place] = comments
        return "\n".join(lines) + "\n"

    def put_on_top(self, key: str, value: str) -> None:
        """A new key goes first, where it parts no comment from what the comment is about."""
        if key in self._top:
            self._top[key] = value
        else:
            self._top.insert(0, key, value)

    def append(self) -> None:
        if not self._items:
            self._items.fa.set_block_style()
        self._items.append(CommentedMap())
        self._comments.insert(-1, [])

    def remove(self, number: int) -> None:
        del self._items[number]
        self._comments[number : number + 2] = [self._comments[number] + self._comments[number + 1]]

    def has(self, number: int, key: str) -> bool:
        return self._items[number].get(key) not in (None, "")

    def put(self, number: int, key: str, value: Any) -> None:
        """An empty value removes its key."""
        item = self._items[number]
        inline = item.fa.flow_style() or self._items.fa.flow_style()
        if key == "spans" and value:
            value = CommentedSeq(list(span) for span in value)
            value.fa.set_flow_style()
        elif key == "quote" and value and "\n" in value and not inline and not re.search("[\u2028\u2029\ufeff]", value):
            value = LiteralScalarString(value)
        if not value:
            item.pop(key, None)
        elif key in item:
            item[key] = value
        else:
            earlier = list(ENTRY_KEYS)[: list(ENTRY_KEYS).index(key)]
            item.insert(max((n + 1 for n, other in enumerate(item) if other in earlier), default=0), key, value)


def _dash_line(lines: list[str], first_key_line: int) -> int:
    """The index of the line that opens an entry: its dash may stand alone above the first key."""
    return first_key_line - 1 - (first_key_line > 1 and lines[first_key_line - 2].strip() == "-")
