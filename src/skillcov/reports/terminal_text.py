"""Lines for a terminal, in which text from traces and skills stays text."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import starmap
from pathlib import Path, PurePath

import click

from skillcov.masking import one_line
from skillcov.reports.words import counted, place

PIPED_WIDTH = 160
_LONG_FOLDER = 20


def columns(text: str) -> int:
    """The width on a terminal, where Chinese, Japanese and Korean characters take two."""
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


class Screen:
    """Collects lines. Unless `full`, prose is cut to the width and lists to a few entries."""

    def __init__(self, *, full: bool) -> None:
        self.full = full
        self.shortened = False
        self.lines: list[str] = []
        self._here = f"{Path.cwd()}{os.sep}"
        self._folders = [self._here]
        self._width = PIPED_WIDTH
        if sys.stdout.isatty():
            import shutil

            self._width = max(shutil.get_terminal_size().columns, 60)

    def abbreviate(self, paths: Iterable[str], what: str) -> None:
        """Name a long folder that all of `paths` are in once, so that the lines have room for the evidence."""
        folder = re.sub(r"[^/\\]*$", "", os.path.commonprefix(list(paths)))  # noqa: RUF071 (URLs too)
        if len(shown := folder.removeprefix(self._here)) > _LONG_FOLDER and not self.full:
            self._folders.append(folder)
            self.lines.append(click.style(one_line(f"{what} are in {shown}"), dim=True))

    def heading(self, title: str, colour: str | None = None, note: str = "") -> None:
        self.lines += ["", click.style(one_line(title), fg=colour, bold=True) + (f"  {one_line(note)}" if note else "")]

    def entry(self, where: str, text: str = "", *, depth: int = 1, tail: str = "") -> None:
        """Only `text` is ever cut."""
        where = where.removeprefix(max(filter(where.startswith, self._folders), key=len, default=""))
        where, text, tail = one_line(where), one_line(text), one_line(tail)
        room = max(self._width - 2 * depth - sum(len(part) + 2 for part in (where, tail) if part), 60)
        if len(text) > room and not self.full:
            text = text[: room - 1] + "…"
        parts = [where and click.style(where, fg="cyan"), text, tail and click.style(tail, dim=True)]
        self.lines.append("  " * depth + "  ".join(filter(None, parts)))

    def limit(self, most: int) -> int | None:
        return None if self.full else most

    def more(self, total: int, most: int, noun: str) -> None:
        if not self.full and total > most:
            self.shortened = True
            self.lines.append(click.style(f"  … and {counted(total - most, f'more {noun}')}", dim=True))

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]], *, left: Sequence[int] = (0,)) -> None:
        cells = [list(map(one_line, row)) for row in (header, *rows)]
        widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]

        def padded(n: int, cell: str) -> str:
            padding = " " * (widths[n] - columns(cell))
            return cell + padding if n in left else padding + cell

        lines = ["  ".join(starmap(padded, enumerate(row))) for row in cells]
        self.lines += ["", click.style(lines[0].rstrip(), bold=True), *map(str.rstrip, lines[1:])]


def rule_place(skill_name: str, skill_path: str, file: str, line: int) -> str:
    """Where a rule stands: in the skill's file where there is one, else by the skill's name."""
    if not skill_path:
        return f"{skill_name} (line {line} as loaded)" if line else skill_name
    return place(str(PurePath(skill_path).parent / file) if file else skill_path, line)
