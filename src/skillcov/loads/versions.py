"""Comparing the text that was delivered with the skill's file as it is now."""

from collections import Counter
from collections.abc import Iterable, Sequence

from skillcov import late
from skillcov.loads.tops import to_lines
from skillcov.model.load import Load
from skillcov.model.skill import Skill, Span

_FILLED_IN = late.pattern(r"\$ARGUMENTS(?:\[\d+\])?|\$\{[^{}]*+\}|\$\w+|\$@|!`[^`]*+`|\{\{[^{}]*+\}\}|\{baseDir\}")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'", "&#39;": "'", "&apos;": "'", "&amp;": "&"}
_ENTITY = late.pattern("|".join(_ENTITIES))


def missing_lines(skill: Skill, load: Load) -> frozenset[int]:
    """Lines of the skill's body that were not in the version that ran. Lines that went unread are not among them."""
    if not load.body:
        return frozenset()
    delivered = {line.strip() for line in load.body.split("\n")}
    flowing = _flowing(load.body)
    lines = to_lines(skill.text)
    spans = [(1, len(lines))] if load.seen is None else load.seen
    return frozenset(
        number
        for first, last in spans
        for number in range(max(first, skill.body_line), min(last, len(lines)) + 1)
        if (line := lines[number - 1].strip())
        and line not in delivered
        and not all(_flowing(fixed) in flowing for fixed in _FILLED_IN.split(line))
    )


def _flowing(text: str) -> str:
    """The same for a text however it is wrapped, indented or escaped for XML."""
    return " ".join(_ENTITY.sub(lambda found: _ENTITIES[found[0]], text).split())


class Landmarks:
    """Places stretches of delivered text in the skill's file, by the lines that occur in it once."""

    def __init__(self, skill: Skill) -> None:
        self.lines = [line.strip() for line in to_lines(skill.text)]
        times = Counter(self.lines)
        self._numbers = {line: at for at, line in enumerate(self.lines, 1) if line and times[line] == 1}

    def span(self, stretch: Sequence[str]) -> Span | None:
        marks = [(at, number) for at, line in enumerate(stretch) if (number := self._numbers.get(line.strip()))]
        if not marks:
            return None
        (before, first), (after, last) = marks[0], marks[-1]
        while before > 0 and first > 1 and stretch[before - 1].strip() == self.lines[first - 2]:
            before, first = before - 1, first - 1
        while after + 1 < len(stretch) and last < len(self.lines) and stretch[after + 1].strip() == self.lines[last]:
            after, last = after + 1, last + 1
        return min(first, last), max(first, last)

    def length(self, stretch: Sequence[str]) -> int | None:
        """How many of the lines belong to the skill, if its last line is among them."""
        span = self.span(stretch)
        if span is None or any(self.lines[span[1] :]):
            return None
        mark = max(at for at, line in enumerate(stretch) if line.strip() in self._numbers)
        return mark + 1 + span[1] - self._numbers[stretch[mark].strip()]


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    joined: list[Span] = []
    for first, last in sorted(spans):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = (joined[-1][0], max(last, joined[-1][1]))
        else:
            joined.append((first, last))
    return tuple(joined)
