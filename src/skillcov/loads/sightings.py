"""Pieces of a skill's text that reached the agent, and how they add up to a load."""

from msgspec import Struct

from skillcov.loads.known import Known
from skillcov.loads.tops import instructs
from skillcov.loads.versions import merged
from skillcov.model.skill import Span
from skillcov.model.trace import LoadStatus, Route

_MAX_LINE = 100_000
_LONGEST_FRONTMATTER = 12
"""Usual, in lines. A window that starts later is not taken for the body's top on the strength of a heading."""


class Sighting(Struct, frozen=True):
    name: str
    route: Route
    lines: list[str]
    first_line: int = 1
    """0 when the place in the file is unknown."""
    to_end: bool = True


class Shortfall(Struct, frozen=True):
    """An attempt that delivered nothing, or is not known to have."""

    name: str
    route: Route
    status: LoadStatus
    reason: str


class Windows:
    """All that one agent has seen of one skill."""

    def __init__(self, name: str, known: Known) -> None:
        self._known = known
        self._skill = known.skill(name)
        self._lines: dict[int, str] = {}
        self._unplaced: list[Sighting] = []
        self._last: int | None = None
        self._reach = 0
        """The lines from the first up to this one were all seen."""
        self.loaded = False

    def add(self, seen: Sighting) -> None:
        if 0 < seen.first_line < _MAX_LINE:
            for number, line in enumerate(seen.lines, seen.first_line):
                self._lines.setdefault(number, line)
            if seen.to_end and self._last is None:
                self._last = seen.first_line + len(seen.lines) - 1
        else:
            self._unplaced.append(seen)
        while self._reach + 1 in self._lines:
            self._reach += 1
        if not self.loaded:
            self.loaded = instructs([self._lines[n + 1] for n in range(self._reach)]) or self._opens_body(seen)

    def _opens_body(self, seen: Sighting) -> bool:
        """Whether a window that skips the frontmatter still holds the top of the body."""
        if seen.first_line == 1:
            return False
        title = next((at for at, line in enumerate(seen.lines) if line.strip() not in ("", "---")), 0)
        if self._skill:
            return self._known.opens(self._skill, seen.lines) and instructs(seen.lines[title:])
        early = seen.first_line <= _LONGEST_FRONTMATTER
        return early and instructs(seen.lines[title:]) and seen.lines[title].startswith("# ")

    def result(self) -> tuple[str, tuple[Span, ...] | None]:
        """The text, with blank lines for those not seen, and the lines seen if they are not all."""
        lines = [self._lines.get(number + 1, "") for number in range(max(self._lines, default=0))]
        spans = list(merged((number, number) for number in self._lines))
        if self._last is not None and self._reach >= self._last:
            return "\n".join(lines) + "\n", None
        ends = [self._last]
        present = set(lines)
        for seen in self._unplaced:
            if not present.issuperset(seen.lines):
                lines += [""] * bool(lines)
                spans.append((len(lines) + 1, len(lines) + len(seen.lines)))
                lines += seen.lines
                present.update(seen.lines)
                ends += [len(lines)] * seen.to_end
        return "\n".join(lines) + "\n", self._in_file(lines, spans, ends) if self._skill else tuple(spans)

    def _in_file(self, lines: list[str], spans: list[Span], ends: list[int | None]) -> tuple[Span, ...] | None:
        """The spans as lines of the given file, which may have changed since."""
        assert self._skill
        marks = self._known.landmarks(self._skill)
        placed = []
        for first, last in spans:
            if span := marks.span(lines[first - 1 : last]):
                placed.append(
                    (1 if first == 1 and self._reach else span[0], len(marks.lines) if last in ends else span[1])
                )
        seen = merged(placed)
        inside = {number for first, last in seen for number in range(first, last + 1)}
        unread = any(line for n, line in enumerate(marks.lines, 1) if n >= self._skill.body_line and n not in inside)
        return seen if unread else None
