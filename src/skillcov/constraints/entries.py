"""Reading a constraints file: each entry is checked, and a fault is named with its line."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn

from msgspec import Struct
from msgspec.structs import replace

from skillcov.constraints.ids import with_ids
from skillcov.constraints.schema import ENTRY_KEYS, FILE_KEYS, FORMAT, KINDS
from skillcov.errors import UsageError
from skillcov.masking import mask, printable
from skillcov.model.skill import Constraint, Kind, Skill, Span
from skillcov.skills import plain_name
from skillcov.skills.yaml_data import InvalidYaml, Place, parse_yaml

_TRUTHS = {"": False, "false": False, "no": False, "off": False, "true": True, "yes": True, "on": True}
_SHAPE = "Write `constraints:` and under it a list of entries such as `- shall: run the tests`."


class Entry(Struct, frozen=True, kw_only=True):
    """A constraint as the file has it."""

    constraint: Constraint
    line: int = 0
    spans_line: int = 0
    dropped: bool = False
    extracted: str = ""
    """The fingerprint of the wording that extraction gave it."""


class Listing(Struct, frozen=True):
    entries: list[Entry]
    extracted_from: str
    """The version of the skill whose rules were all listed. Empty in a file that was written by hand."""


def parse_listing(text: str, path: Path, skill: Skill) -> Listing:
    return _Parser(text, path).listing(skill)


def as_written(constraint: Constraint) -> Constraint:
    """The constraint as it reads once it is in a file."""
    when, shall, quote = map(safe, (constraint.when, constraint.shall, constraint.quote))
    return replace(constraint, when=_plain_spaces(when), shall=_plain_spaces(shall), quote=quote)


def _plain_spaces(text: str) -> str:
    """Pasted text brings no-break spaces, with which a command would be one word that no agent ever runs."""
    return text.replace("\u00a0", " ")


def safe(text: str) -> str:
    return printable(mask(text)).strip()


def names_of(skill: Skill) -> list[str]:
    return [plain_name(name) for name in (skill.name, *skill.aliases)]


class _Parser:
    def __init__(self, text: str, path: Path) -> None:
        self._path = path
        try:
            self._data = parse_yaml(text)
        except InvalidYaml as error:
            remedy = "Indent with spaces, and put text in quotes if it holds `: ` or starts with a mark such as `."
            raise UsageError(str(error), file=path, line=error.line, remedy=remedy) from None

    def listing(self, skill: Skill) -> Listing:
        top = self._data.value
        if not isinstance(top, dict):
            self._fail((), "the file is empty" if top is None else "this is not a constraints file", _SHAPE)
        if (version := self._text(top, (), "format")) not in ("", str(FORMAT), f"{FORMAT}.0"):
            self._fail(("format",), f"format {version} is not known", f"Upgrade skillcov; this one reads {FORMAT}.")
        self._only_known(top, (), FILE_KEYS)
        if (name := self._text(top, (), "skill")) and plain_name(name) not in names_of(skill):
            self._fail(
                ("skill",), f"the file is for `{name}`, not `{skill.name}`", "Correct `skill`, or move the file."
            )
        if not isinstance(top.get("constraints"), list):
            self._fail(("constraints",), "there is no list of constraints", _SHAPE)
        entries = [self._entry(item, ("constraints", number)) for number, item in enumerate(top["constraints"])]
        lines: dict[str, int] = {}
        for number, entry in enumerate(entries):
            place, name = ("constraints", number, "id"), entry.constraint.id
            if name and name in lines:
                self._fail(place, f"the id `{name}` is already used on line {lines[name]}", "Rename one of them.")
            lines[name] = self._data.line_of(place)
        named = with_ids([entry.constraint for entry in entries])
        entries = [replace(entry, constraint=constraint) for entry, constraint in zip(entries, named, strict=True)]
        return Listing(entries, self._text(top, (), "extracted_from"))

    def _entry(self, item: Any, place: Place) -> Entry:
        if not isinstance(item, dict):
            self._fail(place, "a constraint must have keys", "Write it as `- shall: ...`.")
        self._only_known(item, place, ENTRY_KEYS)
        if not (shall := self._text(item, place, "shall")):
            self._fail((*place, "shall"), "the constraint has no `shall`", "Say what the agent shall do.")
        file = self._text(item, place, "file").replace("\\", "/").removeprefix("./")
        reviewed = _TRUTHS.get(self._text(item, place, "reviewed").lower())
        if reviewed is None:
            self._fail((*place, "reviewed"), "`reviewed` is neither true nor false", "Write `reviewed: true`.")
        constraint = Constraint(
            id=self._text(item, place, "id"),
            shall=_plain_spaces(shall),
            spans=self._spans(item.get("spans"), (*place, "spans")),
            when=_plain_spaces(self._text(item, place, "when")),
            kind=self._kind(self._text(item, place, "kind").lower(), (*place, "kind")),
            file="" if file.lower() == "skill.md" else file,
            quote=self._text(item, place, "quote"),
            check=self._check(item.get("check"), (*place, "check")),
            reviewed=reviewed,
        )
        return Entry(
            constraint=constraint,
            line=self._data.line_of(place),
            spans_line=self._data.line_of((*place, "spans")),
            dropped=_TRUTHS.get(self._text(item, place, "dropped").lower(), True),
            extracted=self._text(item, place, "extracted"),
        )

    def _text(self, item: dict[str, Any], place: Place, key: str) -> str:
        value = item.get(key)
        if isinstance(value, dict | list):
            self._fail((*place, key), f"`{key}` must be text", "Put it in quotes.")
        return "" if value is None else self._data.spellings.get((*place, key), str(value)).strip()

    def _spans(self, value: Any, place: Place) -> tuple[Span, ...]:
        if value is None:
            return ()
        for number, span in enumerate(value if isinstance(value, list) else [None]):
            if not (isinstance(span, list) and [type(line) for line in span] == [int, int] and 0 < span[0] <= span[1]):
                remedy = "Write `spans: [[10, 12]]` for lines 10 to 12, counting from 1."
                self._fail((*place, number), "a span must be a first and a last line", remedy)
        return tuple((first, last) for first, last in value)

    def _kind(self, word: str, place: Place) -> Kind:
        if word and word not in KINDS:
            self._fail(place, f"`{word}` is no kind of constraint", _suggestion(word, KINDS))
        return next(kind for kind in KINDS if kind == (word or "obligation"))

    def _check(self, value: Any, place: Place) -> dict[str, Any] | None:
        if value is None:
            return None
        remedy = "Correct the check, or remove it to have one compiled."
        if not isinstance(value, dict):
            self._fail(place, "a check must have keys", remedy)
        from skillcov.checks import InvalidCheck, parse_check

        try:
            parse_check(value)
        except InvalidCheck as error:
            self._fail((*place, *error.path), f"this check cannot be used: {error}", remedy)
        return value

    def _only_known(self, item: dict[str, Any], place: Place, known: Collection[str]) -> None:
        for key in item:
            if key not in known:
                self._fail((*place, key), f"the key `{key}` is not known", _suggestion(key, known))

    def _fail(self, place: Place, message: str, remedy: str) -> NoReturn:
        raise UsageError(message, file=self._path, line=self._data.line_of(place), remedy=remedy)


def _suggestion(word: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), list(known), n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."
