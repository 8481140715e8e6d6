"""Changing a constraints file while keeping its comments, order and layout."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec.structs import replace

from skillcov.constraints.entries import Entry, Listing, as_written, parse_listing, safe
from skillcov.constraints.grounding import Grounding
from skillcov.constraints.ids import beside, fingerprint, version_of
from skillcov.constraints.reviewed import gained_rules, new_path, reviewed_path
from skillcov.constraints.schema import ENTRY_KEYS, FORMAT
from skillcov.errors import UsageError
from skillcov.files import read_text, write_atomically
from skillcov.masking import masked, printable
from skillcov.model.skill import Constraint, ConstraintSet, Kind, Skill

if TYPE_CHECKING:
    from skillcov.constraints.document import YamlDocument

_HEADER = f"""\
# Each entry reads: "When <when>, the agent shall <shall>." Edit freely: `skillcov extract` keeps what you change.
# Accept an entry with `reviewed: true`. Reject it with `dropped: <reason>`; a deleted one would come back.
format: {FORMAT}
"""


class ReviewedFile:
    """A skill's constraints file, open for changes. Nothing is written before `save`."""

    def __init__(self, skill: Skill, path: Path) -> None:
        self.skill = skill
        self.path = path
        self.grounding = Grounding(skill, path)
        self._saved = read_text(path) if path.exists() else None
        name = json.dumps(printable(skill.name), ensure_ascii=False)
        new = f"{_HEADER}skill: {name}\nextracted_from: {version_of(skill)}\nconstraints: []\n"
        self._text: str | None = new if self._saved is None else self._saved
        self._parsed: Listing | None = None
        self._numbers = {entry.constraint.id: number for number, entry in enumerate(self.entries)}

    @classmethod
    def open(cls, skill: Skill, folders: Sequence[Path] = ()) -> Self:
        """The file that `constraints_for` would read, or a new one, with an entry for each constraint it gives."""
        from skillcov.constraints.extraction import extract_constraints

        path = reviewed_path(skill, folders)
        file = cls(skill, path or new_path(skill, folders))
        if not file.path.exists():
            file.add(extract_constraints(skill), extracted=True)
        else:
            file.add(gained_rules(skill, file._listing, file.grounding), extracted=True)
        return file

    @property
    def entries(self) -> list[Entry]:
        """Dropped ones too, with their spans as written."""
        return self._listing.entries

    @property
    def _listing(self) -> Listing:
        if self._parsed is None:
            self._parsed = parse_listing(self.text, self.path, self.skill)
        return self._parsed

    @property
    def constraints(self) -> ConstraintSet:
        return self.grounding.constraint_set(self.entries)

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = self._document.text()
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
        whole = self.entries[self._number(id)]
        # The whole's check would judge a part by the others' behaviour.
        self.set(id, shall=shalls[0], reviewed=True, check=None)
        parts = self.add(
            [replace(whole.constraint, id="", shall=part, check=None, reviewed=True) for part in shalls[1:]]
        )
        for part in parts:
            self.set(part, extracted=whole.extracted)
        return (id, *parts)

    def drop(self, id: str, reason: str = "") -> None:
        """The entry stays in the file, so that extraction does not bring the constraint back."""
        self.set(id, dropped=reason.strip() or True, reviewed=None)

    def add(self, constraints: Sequence[Constraint], *, extracted: bool = False) -> tuple[str, ...]:
        """Appends, and returns the ids. One that is taken is replaced."""
        named = beside(self._numbers, constraints)
        for new in named:
            self._document.append()
            self._numbers[new.id] = len(self._numbers)
            values = {key: getattr(new, key) for key in ENTRY_KEYS if hasattr(new, key)}
            self.set(new.id, **values, extracted=fingerprint(as_written(new)) if extracted else None)
        return tuple(new.id for new in named)

    def remove(self, id: str) -> None:
        number = self._number(id)
        self._document.remove(number)
        self._numbers = {name: other - (other > number) for name, other in self._numbers.items() if name != id}
        self._text = self._parsed = None

    def set(self, id: str, /, **values: Any) -> None:
        """Sets keys of one entry. An empty value removes its key."""
        if "shall" in values and not values["shall"].strip():
            raise UsageError(f"`{id}` needs a `shall`", remedy="Say what the agent shall do, or drop the constraint.")
        number = self._number(id)
        # An id that was made from `shall` is written down, so that it outlives a rewording.
        if not self._document.has(number, "id"):
            self._document.put(number, "id", id)
        for key, value in values.items():
            if value and key in ("when", "shall", "quote", "dropped", "check"):
                value = safe(value) if isinstance(value, str) else masked(value)
            self._document.put(number, key, value)
        self._text = self._parsed = None

    def record_version(self) -> None:
        """Notes that every rule of the skill, as it is now, has an entry."""
        if self._listing.extracted_from != (version := version_of(self.skill)):
            self._document.put_on_top("extracted_from", version)
            self._text = self._parsed = None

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
    def _document(self) -> "YamlDocument":
        from ruamel.yaml.error import YAMLError

        from skillcov.constraints.document import YamlDocument

        try:
            return YamlDocument(self.text, [entry.line for entry in self.entries])
        except (YAMLError, ValueError) as error:
            message = f"cannot be rewritten: {getattr(error, 'problem', error)}"
            raise UsageError(message, file=self.path, remedy="Keep to one YAML document with no tags.") from None
