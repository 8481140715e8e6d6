"""Which of a skill's rules each entry of its file speaks for, and which rules have no entry."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from msgspec import Struct

from skillcov.constraints.entries import Entry, as_written
from skillcov.constraints.extraction import extract_constraints
from skillcov.constraints.grounding import Grounding
from skillcov.constraints.ids import fingerprint
from skillcov.constraints.quotes import flat, passages
from skillcov.model.skill import Constraint, Skill, Span

_MAX_CANDIDATES = 50


class Match(Struct, frozen=True):
    entry: Entry
    spans: tuple[Span, ...] | None
    """Where its quote is today."""
    twin: Constraint | None = None
    """The rule as it is extracted today, in the same words."""
    successor: Constraint | None = None
    """The same, in other words."""


def match(skill: Skill, entries: Sequence[Entry], grounding: Grounding) -> tuple[list[Match], list[Constraint]]:
    """A match for each entry, and the rules that are left over."""
    fresh = {fingerprint(new): new for new in map(as_written, extract_constraints(skill))}
    located = [(entry, grounding.spans(entry)) for entry in entries]
    taken = _Taken([(entry, spans) for entry, spans in located if spans and entry.extracted not in fresh])
    known = {entry.extracted for entry in entries}
    unknown = {mark: new for mark, new in fresh.items() if mark not in known and not taken.holds(new)}
    matches = []
    for entry, spans in located:
        old, twin = entry.constraint, fresh.get(entry.extracted)
        if twin and (is_untouched(entry) or (spans is None and old.check is None)):
            matches.append(Match(entry, spans, twin=twin))
        elif is_untouched(entry) and (mark := _successor(old, unknown, gone=spans is None)):
            matches.append(Match(entry, spans, successor=unknown.pop(mark)))
        else:
            matches.append(Match(entry, spans))
    return matches, list(unknown.values())


class _Taken:
    """The text that people's own entries already speak for."""

    def __init__(self, located: list[tuple[Entry, tuple[Span, ...]]]) -> None:
        self._lines: set[tuple[str, int]] = set()
        self._passages: dict[str, set[str]] = defaultdict(set)
        for entry, spans in located:
            if not entry.extracted:
                self._lines |= lines_of(entry.constraint, spans)
            elif not is_untouched(entry):
                self._passages[entry.constraint.file].add(_statement(entry.constraint))

    def holds(self, new: Constraint) -> bool:
        return _statement(new) in self._passages[new.file] or bool(self._lines & lines_of(new, new.spans[:1]))


def is_untouched(entry: Entry) -> bool:
    rule = entry.constraint
    return entry.extracted == fingerprint(rule) and not (entry.dropped or rule.reviewed or rule.check)


def lines_of(constraint: Constraint, spans: Sequence[Span]) -> set[tuple[str, int]]:
    return {(constraint.file, line) for first, last in spans for line in range(first, last + 1)}


def _statement(constraint: Constraint) -> str:
    return flat("".join(passages(constraint.quote)[:1]))


def _successor(old: Constraint, unknown: dict[str, Constraint], *, gone: bool) -> str:
    """The fingerprint of what `old` has become: the same sentence read anew, or much the same one nearby."""
    near = sorted(
        (mark for mark, new in unknown.items() if new.file == old.file),
        key=lambda mark: abs(unknown[mark].spans[0][0] - (old.spans[0][0] if old.spans else 0)),
    )[:_MAX_CANDIDATES]
    same = [mark for mark in near if _statement(unknown[mark]) == _statement(old)]
    wordings = {unknown[mark].shall[:300]: mark for mark in reversed(same or (near if gone else []))}
    closest = get_close_matches(old.shall[:300], wordings, n=1, cutoff=0 if same else 0.7)
    return wordings[closest[0]] if closest else ""
