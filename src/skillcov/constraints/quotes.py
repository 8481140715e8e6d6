"""Finding a constraint's source text again after the skill has changed."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from skillcov.masking import MASK, mask, printable
from skillcov.model.skill import Span

GAP = "[…]"
"""On a line of its own, it parts the passages of a quote: one for each span."""

_MAX_PLACES = 1000
_QUOTE_MARKS = re.compile(r"^[\s>]+")


def join_passages(passages: Iterable[str]) -> str:
    """A line of the skill that looks like the gap is indented, which changes no comparison."""
    return f"\n{GAP}\n".join(re.sub(rf"(?m)^(?={re.escape(GAP)}$)", " ", passage) for passage in passages)


def passages(quote: str) -> list[str]:
    return [part for part in quote.split(f"\n{GAP}\n") if flat(part)]


def flat(text: str) -> str:
    """`text` as it is compared: wrapping, indenting and block quotes change no rule."""
    return " ".join(filter(None, map(_flat_line, printable(text).split("\n"))))


def _flat_line(line: str) -> str:
    # Control characters are replaced in a written quote, and some of them count as space.
    return " ".join(_QUOTE_MARKS.sub("", line.replace("\ufffd", " ")).split())


class SourceText:
    """One file of a skill, in which quotes are looked for."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.lines = text.removesuffix("\n").split("\n")

    def quote(self, spans: Sequence[Span]) -> str:
        return join_passages("\n".join(self.lines[first - 1 : last]).strip() for first, last in spans)

    def locate(self, quote: str, near: Sequence[Span], *, whole: bool = False) -> tuple[Span, ...] | None:
        """Where the passages of `quote` now are, or None if one is gone. `whole` refuses the start of a longer rule."""
        source = self._masked if MASK in quote else self
        found: list[Span] = []
        shift = 0
        for number, passage in enumerate(passages(quote)):
            before = near[min(number, len(near) - 1)][0] if near else 1
            places = source._places(flat(passage), whole)
            if not places:
                return None
            found.append(min(places, key=lambda place: abs(place[0] - before - shift)))
            shift = found[-1][0] - before
        return tuple(found)

    @cached_property
    def _masked(self) -> "SourceText":
        return SourceText(mask(self._text))

    @cached_property
    def _index(self) -> tuple[str, list[int]]:
        lines = [line + " " if line else "" for line in map(_flat_line, printable(self._text).split("\n"))]
        return "".join(lines), list(accumulate(map(len, lines)))

    def _places(self, passage: str, whole: bool) -> list[Span]:
        text, ends = self._index
        places: list[Span] = []
        start = text.find(passage)
        while start >= 0 and len(places) < _MAX_PLACES:
            end = start + len(passage)
            last = bisect_right(ends, end - 1)
            cut = _joined(text[start - 1 : start], passage[0]) or _joined(passage[-1], text[end : end + 1])
            goes_on = whole and ends[last] > end + 1 and passage.rstrip("*_\"')”’」）")[-1:] not in ".!?:。！？；"
            if not cut and not goes_on:
                places.append((bisect_right(ends, start) + 1, last + 1))
            start = text.find(passage, end)
        return places


def _joined(left: str, right: str) -> bool:
    return len(pair := left + right) == 2 and pair.isascii() and pair.isalnum()
