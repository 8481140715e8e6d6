"""Finding where a skill's text begins inside a longer text."""

import re
from collections.abc import Sequence

from msgspec import Struct

from skillcov import late

_FRONTMATTER = late.pattern(
    r"---[ \t]*\n(?=(?>(?:[ \t]*(?:#.*)?\n){0,5})[\"']?[\w.-]+[\"']?:)"
    r"((?>(?:(?!.*---[ \t]*$).*(?:\n|\Z)){1,200}))(---[ \t]*$)?",
    re.MULTILINE,
)
_FIELD = late.pattern(r"^[\"']?([\w.-]+)[\"']?:[ \t]*(.*)", re.MULTILINE)
_NAME = late.pattern(r"[a-z0-9]+(?>(?:[-_:][a-z0-9]+)*)")
_CUT_MARK = late.pattern(r"[\[(<.…]\W{0,8}(?:\w++ ){0,3}(?:truncated|omitted|clipped)\b.{0,60}[\])>.…] *")
_SKILL_FIELDS = {
    "name", "description", "license", "compatibility", "metadata", "allowed-tools", "version", "author", "tags",
    "argument-hint", "when_to_use", "user-invocable", "disable-model-invocation",
}  # fmt: skip


class Top(Struct, frozen=True):
    """The first line of a skill's text."""

    line: int
    """Index among the lines of the longer text."""
    name: str
    typical: bool = False
    """Its frontmatter is a skill's, rather than that of a page, a note or an agent."""


def may_hold_frontmatter(text: str) -> bool:
    return "description:" in text and "---" in text


def split_at_tops(text: str) -> tuple[list[str], list[Top]]:
    """The text's lines, and each frontmatter among them that has a name or a description."""
    lines: list[str] = []
    tops: list[Top] = []
    copied = at = 0
    while found := _FRONTMATTER.search(text, at):
        fields = dict(_FIELD.findall(found[1]))
        start, at = found.start(), found.end(1)
        before = text[text.rfind("\n", 0, start) + 1 : start]
        # A file that follows one with no final line break starts in mid-line. A diff's or a quote's margin is no file.
        if fields.keys().isdisjoint(("name", "description")) or (before and not before.strip(" \t+->")):
            continue
        lines += to_lines(text[copied:start])
        name = fields.get("name", "").partition(" #")[0].strip().strip("\"'")
        typical = "description" in fields and fields.keys() <= _SKILL_FIELDS and bool(_NAME.fullmatch(name))
        tops.append(Top(len(lines), name, typical))
        copied, at = start, found.end()
    return lines + to_lines(text[copied:]), tops


def to_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def body_of(lines: Sequence[str]) -> Sequence[str]:
    """The lines after the frontmatter. There are none when it does not close."""
    start = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if not lines or lines[start].rstrip() != "---":
        return lines
    return next((lines[at + 1 :] for at in range(start + 1, len(lines)) if lines[at].rstrip() == "---"), [])


def instructs(lines: Sequence[str]) -> bool:
    """Whether the top of a skill goes on past its frontmatter and title."""
    return any(line.strip() and not line.startswith("#") and not _CUT_MARK.fullmatch(line) for line in body_of(lines))
