"""Markdown in which text from traces and skills can neither mention, link nor format."""

import re
from collections.abc import Iterable, Sequence

from skillcov.masking import excerpt

SECTION_CHARACTERS = 4000
"""The longest report has 14 sections, and GitHub takes 65,536 characters in a comment."""


def code(text: str, width: int = 200) -> str:
    """A code span is the one place where GitHub and GitLab make nothing of `@name`, `#1`, a URL or a commit."""
    line = excerpt(text, width) or "-"
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if len(fence) > 1 else f"`{line}`"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], count: int = 0) -> list[str]:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    return [line(header), "|---|" + "--:|" * (len(header) - 1), *fitting(map(line, rows), count)]


def fitting(entries: Iterable[str], count: int) -> list[str]:
    """As many of the `count` entries as a section has room for, and how many were left out."""
    kept: list[str] = []
    room = SECTION_CHARACTERS
    for entry in entries:
        room -= len(entry) + 1
        if room < 0:
            return [*kept, "", f"… and {count - len(kept):,} more."]
        kept.append(entry)
    return kept


def section(title: str, entries: Iterable[str], count: int, *, folded: bool = False) -> list[str]:
    if not count:
        return []
    body = fitting((f"- {entry}" for entry in entries), count)
    if folded:
        return ["", f"<details><summary>{title} ({count:,})</summary>", "", *body, "", "</details>"]
    return ["", f"### {title} ({count:,})", "", *body]
