"""Finding a topic in what was said and seen. A topic is the starts of one or more words."""

from collections.abc import Iterator

from skillcov.checks.facts import NOWHERE, Fact
from skillcov.checks.record import Record

_SHORT = 4
"""A longer start may also stand inside a name, as `chart` does in `addchart`."""


def mentions(topic: str, record: Record) -> Iterator[Fact]:
    """In one line, anywhere. It has no place, and serves to tell that something never came up."""
    text, starts = record.circumstances, topic.lower().split() or [topic]
    longest = max(starts, key=len)
    at = _find(longest, text)
    while at >= 0:
        end = text.find("\n", at)
        end = len(text) if end < 0 else end
        line = text[text.rfind("\n", 0, at) + 1 : end]
        if all(_find(start, line) >= 0 for start in starts):
            yield Fact(record.end.event, NOWHERE, topic)
            return
        at = _find(longest, text, end + 1)


def remarks(topic: str, record: Record) -> Iterator[Fact]:
    starts = topic.lower().split()
    for event, text in record.remarks:
        if all(start in text for start in starts):
            sentences = text.replace(". ", "\n").split("\n")
            if found := next(
                (s for s in sentences if all(_find(start, s, inside=False) >= 0 for start in starts)), None
            ):
                yield Fact(event, 0, found.strip())


def _find(start: str, text: str, offset: int = 0, *, inside: bool = True) -> int:
    at = text.find(start, offset)
    while at > 0 and (len(start) < _SHORT or not inside) and start[0].isalnum() and text[at - 1].isalpha():
        at = text.find(start, at + 1)
    return at
