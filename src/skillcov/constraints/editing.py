"""Changing a constraints file while keeping its comments, order and layout."""

import io
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from skillcov.constraints.entries import Entry, parse_entries
from skillcov.constraints.grounding import Grounding
from skillcov.constraints.ids import fingerprint, with_ids
from skillcov.constraints.reviewed import new_path, reviewed_path
from skillcov.constraints.schema import ENTRY_KEYS, FORMAT
from skillcov.errors import UsageError
from skillcov.files import read_text, write_atomically
from skillcov.masking import mask, printable
from skillcov.model.skill import Constraint, ConstraintSet, Kind, Skill

_NEW_FILE = f"""\
# Each entry reads: "When <when>, the agent shall <shall>." Edit freely: `skillcov extract` keeps what you change.
# Accept an entry with `reviewed: true`. Reject it with `dropped: <reason>`; a deleted one would come back.
format: {FORMAT}
constraints: []
"""


class ReviewedFile:
    """A skill's constraints file, open for changes. Nothing is written before `save`."""

    def __init__(self, skill: Skill, path: Path) -> None:
        self.skill = skill
        self.path = path
        self.grounding = Grounding(skill, path)
        self._saved = read_text(path) if path.exists() else None
        self._text: str | None = _NEW_FILE if self._saved is None else self._saved
        self._entries: list[Entry] | None = None
        self._numbers = {entry.constraint.id: number for number, entry in enumerate(self.entries)}

    @classmethod
    def open(cls, skill: Skill, folders: Sequence[Path] = ()) -> Self:
        """The file that `constraints_for` would read. If there is none, a new one with the extracted constraints."""
        from skillcov.constraints.extraction import extract_constraints

        path = reviewed_path(skill, folders)
        file = cls(skill, path or new_path(skill, folders))
        if not file.path.exists():
            file.add(extract_constraints(skill), extracted=True)
        return file

    @property
    def entries(self) -> list[Entry]:
        """Dropped ones too, with their spans as written."""
        if self._entries is None:
            self._entries = parse_entries(self.text, self.path, self.skill)
        return self._entries

    @property
    def constraints(self) -> ConstraintSet:
        return self.grounding.constraint_set(self.entries)

    @property
    def text(self) -> str:
        if self._text is None:
            self._yaml.dump(self._document, stream := io.StringIO())
            self._text = stream.getvalue()
        return self._text

    @property
    def changed(self) -> bool:
        return self.text != self._saved

    def accept(self, id: str) -> None:
        self.set(id, reviewed=True, dropped=None)

    def edit(self, id: str, *, when: str | None = None, shall: str | None = None, kind: Kind | None = None) -> None:
        """Rewords and accepts. A check that was written for the old words stays: it may be the author's work."""
        given = {"when": when, "shall": shall, "kind": kind}
        self.set(id, reviewed=True, **{key: value for key, value in given.items() if value is not None})

    def split(self, id: str, shalls: Sequence[str]) -> tuple[str, ...]:
        """Makes one accepted constraint of each of `shalls`, and returns their ids. The first keeps `id`."""
        if len(shalls) < 2 or not all(shall.strip() for shall in shalls):
            raise UsageError("a split needs two or more parts", remedy="Give each part its own text.")
        whole = self.entries[self._number(id)].constraint
        # The whole's check would judge a part by the others' behaviour.
        self.set(id, shall=shalls[0], reviewed=True, check=None)
        return (id, *self.add([replace(whole, id="", shall=part, check=None, reviewed=True) for part in shalls[1:]]))

    def drop(self, id: str, reason: str = "") -> None:
        """The entry stays in the file, so that extraction does not bring the constraint back."""
        self.set(id, dropped=reason.strip() or True, reviewed=None)

    def add(self, constraints: Sequence[Constraint], *, extracted: bool = False) -> tuple[str, ...]:
        """Appends, and returns the ids. One that is taken is replaced."""
        from ruamel.yaml.comments import CommentedMap

        free = [replace(new, id="") if new.id in self._numbers else new for new in constraints]
        named = with_ids(free, self._numbers)
        for new in named:
            items = self._document["constraints"]
            if not items:
                items.fa.set_block_style()
            self._numbers[new.id] = len(items)
            items.append(CommentedMap())
            self.set(new.id, **{key: getattr(new, key) for key in ENTRY_KEYS if hasattr(new, key) and key != "id"})
            self.set(new.id, extracted=fingerprint(masked(new)) if extracted else None)
        return tuple(new.id for new in named)

    def remove(self, id: str) -> None:
        number = self._number(id)
        del self._document["constraints"][number], self._numbers[id]
        self._numbers = {name: other - (other > number) for name, other in self._numbers.items()}
        self._text = self._entries = None

    def set(self, id: str, /, **values: Any) -> None:
        """Sets keys of one entry. An empty value removes its key."""
        if "shall" in values and not values["shall"].strip():
            raise UsageError(f"`{id}` needs a `shall`", remedy="Say what the agent shall do, or drop the constraint.")
        item = self._document["constraints"][self._number(id)]
        # An id that was made from `shall` is written down, so that it outlives a rewording.
        if item.get("id") in (None, ""):
            _put(item, "id", id)
        for key, value in values.items():
            if value:
                _put(item, key, _styled(key, value, inline=bool(item.fa.flow_style())))
            else:
                item.pop(key, None)
        self._text = self._entries = None

    def save(self) -> None:
        if not self.changed:
            return
        self.grounding.constraint_set(self.entries)  # what could not be read back is not written
        there = self.path.exists()
        if (read_text(self.path) if there else None) != self._saved:
            raise UsageError("the file was changed meanwhile", file=self.path, remedy="Run the command again.")
        windows = there and b"\r\n" in self.path.read_bytes()
        write_atomically(self.path, self.text.replace("\n", "\r\n") if windows else self.text)
        self._saved = self.text

    def _number(self, id: str) -> int:
        if id not in self._numbers:
            raise UsageError(f"no constraint has the id `{id}`", file=self.path, remedy="Check the spelling.")
        return self._numbers[id]

    @cached_property
    def _yaml(self) -> Any:
        from ruamel.yaml import YAML

        yaml = YAML()
        yaml.preserve_quotes = True
        yaml.width = 100_000
        dash = re.search(r"^( *)- ", self._saved or "", re.MULTILINE)
        offset = len(dash[1]) if dash else 2
        yaml.indent(mapping=2, sequence=offset + 2, offset=offset)
        return yaml

    @cached_property
    def _document(self) -> Any:
        from ruamel.yaml import YAMLError

        try:
            document = self._yaml.load(self.text)
        except (YAMLError, ValueError) as error:
            remedy = "Keep to one YAML document with no tags."
            raise UsageError(
                f"cannot be rewritten: {getattr(error, 'problem', error)}", file=self.path, remedy=remedy
            ) from None
        if self._saved is None:
            document.insert(1, "skill", self.skill.name)
        return document


def masked(constraint: Constraint) -> Constraint:
    """The constraint as it reads after being written."""
    return replace(
        constraint, when=_safe(constraint.when), shall=_safe(constraint.shall), quote=_safe(constraint.quote)
    )


def _safe(text: str) -> str:
    return printable(mask(text)).strip()


def _put(item: Any, key: str, value: Any) -> None:
    order = list(ENTRY_KEYS)
    if key in item:
        item[key] = value
        return
    place = sum(other in order and order.index(other) < order.index(key) for other in item)
    # A comment above the next entry hangs on this one's last key, which must therefore stay last.
    last = next(reversed(item), None)
    if place == len(item) and (last in item.ca.items or isinstance(item.get(last), dict | list)) and last != "spans":
        place -= 1
    item.insert(place, key, value)


def _styled(key: str, value: Any, *, inline: bool) -> Any:
    from ruamel.yaml.comments import CommentedSeq
    from ruamel.yaml.scalarstring import LiteralScalarString

    if key == "spans":
        spans = CommentedSeq(list(span) for span in value)
        spans.fa.set_flow_style()
        return spans
    if isinstance(value, dict):
        return {name: _styled("", part, inline=inline) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_styled("", part, inline=inline) for part in value]
    if isinstance(value, str) and key != "file":
        text = _safe(value) if key else printable(mask(value))
        block = key == "quote" and "\n" in text and not inline and not re.search("[\u2028\u2029\ufeff]", text)
        return LiteralScalarString(text) if block else text
    return value
