"""A message or a call's output, divided among the skills whose text it holds."""

from bisect import bisect_right
from collections.abc import Collection
from itertools import pairwise

from skillcov import late
from skillcov.loads.cleaning import around_cuts
from skillcov.loads.known import Known
from skillcov.loads.sightings import Sighting
from skillcov.loads.tops import Top, body_of, split_at_tops
from skillcov.model.trace import Route

_FILE_BANNER = late.pattern(r"==> .* <==")
_OPENING_TAG = late.pattern(r"<([\w-]++)[^<>]*>")
_PROSE = late.pattern(r"\s*+(?:#+ |<[\w!]|(?!==|total |[-d][-r][-w])(?:[^\s/]++ ++){3}|[^\x00-\x7f]{4})")
_FAR = 300
_NEAR = 4
"""Blank lines, at most, between a frontmatter and its body."""


class Page:
    def __init__(
        self, text: str, known: Known, truncated: bool = False, dividers: Collection[str] = (), alone: bool = False
    ) -> None:
        """`dividers` are lines that are printed between files. `alone` says that the text is all from one file."""
        self.alone = alone
        self.known = known
        self.truncated = truncated
        self.lines, self.tops = split_at_tops(text)
        starts = [top.line for top in self.tops]
        for body in () if alone and self.tops else known.bodies(self.lines):
            above = [line for line in self.lines[max(0, body.line - _NEAR) : body.line] if line.strip()]
            if not (starts and starts[0] < body.line and above[-1:] == ["---"]):
                self.tops.append(body)
        self.tops.sort(key=lambda top: top.line)
        self._starts: list[int] = []
        tags = (_OPENING_TAG.fullmatch(self.line_before(top)) for top in self.tops)
        self._dividers = {*dividers, *(f"</{tag[1]}>" for tag in tags if tag)} - {"---"}

    def line_before(self, top: Top) -> str:
        return self.lines[top.line - 1] if top.line else ""

    def examples(self) -> set[Top]:
        """The tops that lie in a code block of an earlier one."""
        found, fenced = set(), False
        for before, top in pairwise(self.tops):
            fenced ^= sum(line.lstrip().startswith("```") for line in self.lines[before.line : top.line]) % 2 == 1
            if fenced:
                found.add(top)
        return found

    def body_start(self, top: Top) -> list[str]:
        """The first lines of the body. There are none when what follows the frontmatter is plainly other output."""
        lines = [line for line in body_of(self.lines[top.line : top.line + _FAR]) if line.strip()][:3]
        skill = self.known.skill(top.name)
        return lines if lines and (_PROSE.match(lines[0]) or (skill and self.known.opens(skill, lines))) else []

    def claim(self, start: int) -> None:
        """Note that a file begins here, and so the one before ends."""
        self._starts.insert(bisect_right(self._starts, start), start)

    def end(self, start: int, count: int | None, divider: str = "") -> int:
        """Where the file that begins at `start` ends. `divider` is a line that was printed right after it."""
        after = bisect_right(self._starts, start)
        following = self._starts[after : after + 1]
        end = min([len(self.lines), *following, *([start + count] if count is not None else [])])
        if divider and count is not None and self.lines[start + count : start + count + 1] == [divider]:
            return end
        # The file may hold such a line too, so only the last one is sure to be past its end.
        for at in range(end - 1, start, -1) if divider or self._dividers or following else ():
            line = self.lines[at]
            if line == divider == "---":
                return at if body_of(self.lines[start:at]) or self.lines[at - 1] == "---" else end
            if line and (line == divider or line in self._dividers or _FILE_BANNER.fullmatch(line)):
                return at
        return end

    def sightings(
        self,
        name: str,
        route: Route,
        start: int,
        count: int | None = None,
        first_line: int = 1,
        divider: str = "",
        limited: bool = False,
    ) -> list[Sighting]:
        """The window that begins at `start`. `limited` says that it may stop early, at an unknown count."""
        end = self.end(start, count, divider)
        lines = self.lines[start:end]
        to_end = not limited if count is None else len(lines) < count
        skill = self.known.skill(name)
        if skill and (limited or not self.alone) and (length := self.known.landmarks(skill).length(lines)):
            lines, to_end, end = lines[:length], True, start + length
        stretches = around_cuts(lines, end == len(self.lines)) if self.truncated else [lines]
        return [
            Sighting(name, route, stretch, 0 if at else first_line, to_end and stretch is stretches[-1])
            for at, stretch in enumerate(stretches)
            if stretch
        ]
