"""A message or a call's output, divided among the skills whose text it holds."""

import re
from bisect import bisect_right
from collections.abc import Collection

from skillcov.loads.cleaning import around_cuts
from skillcov.loads.known import Known
from skillcov.loads.sightings import Sighting
from skillcov.loads.tops import split_at_tops
from skillcov.model.trace import Route

_FILE_BANNER = re.compile(r"==> .* <==")
_NEAR = 4
"""Blank lines, at most, between a frontmatter and its body."""


class Page:
    def __init__(self, text: str, known: Known, truncated: bool = False, dividers: Collection[str] = ()) -> None:
        """`dividers` are lines that are known to be printed between files."""
        self.known = known
        self.truncated = truncated
        self.lines, self.tops = split_at_tops(text)
        self._dividers = dividers
        starts = [top.line for top in self.tops]
        for body in known.bodies(self.lines) if known.any_opening(text) else ():
            above = [line for line in self.lines[max(0, body.line - _NEAR) : body.line] if line.strip()]
            if not (starts and starts[0] < body.line and above[-1:] == ["---"]):
                self.tops.append(body)
        self.tops.sort(key=lambda top: top.line)
        self._starts: list[int] = []

    def claim(self, start: int) -> None:
        """Note that a file begins here, and so the one before ends."""
        self._starts.insert(bisect_right(self._starts, start), start)

    def end(self, start: int, count: int | None) -> int:
        """Where the file that begins at `start` ends."""
        following = self._starts[bisect_right(self._starts, start) :][:1]
        end = min([len(self.lines), *following, *([start + count] if count is not None else [])])
        # What was echoed after a file is the last such line before the next one.
        for at in range(end - 1, start, -1) if self._dividers or following else ():
            if self.lines[at] in self._dividers or _FILE_BANNER.fullmatch(self.lines[at]):
                if self.lines[at] != "---" or at == end - 1:
                    return at
        return end

    def sightings(
        self, name: str, route: Route, start: int, count: int | None = None, first_line: int = 1, alone: bool = False
    ) -> list[Sighting]:
        """The window that begins at `start`. Unless it is `alone` on the page, other text may follow it."""
        end = self.end(start, count)
        lines = self.lines[start:end]
        to_end = count is None or len(lines) < count
        skill = self.known.skill(name)
        if skill and not alone and (length := self.known.landmarks(skill).length(lines)):
            lines, to_end, end = lines[:length], True, start + length
        stretches = around_cuts(lines, end == len(self.lines)) if self.truncated else [lines]
        return [
            Sighting(name, route, stretch, 0 if at else first_line, to_end and stretch is stretches[-1])
            for at, stretch in enumerate(stretches)
            if stretch
        ]
