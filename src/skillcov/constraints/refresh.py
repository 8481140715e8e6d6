"""Bringing a constraints file up to date with its skill, without undoing what people did in it."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skillcov.checks import compile_check
from skillcov.constraints.editing import ReviewedFile, as_written
from skillcov.constraints.entries import Entry
from skillcov.constraints.extraction import extract_constraints
from skillcov.constraints.ids import fingerprint
from skillcov.constraints.quotes import flat, passages
from skillcov.model.skill import Constraint, Span

_MAX_CANDIDATES = 50


class Change(Struct, frozen=True):
    kind: Literal["new", "moved", "reworded", "quoted", "stale", "removed"]
    constraint: Constraint


def refresh(file: ReviewedFile, *, prune: bool = False) -> list[Change]:
    """Changes `file`, unsaved. A stale entry stays for a person to look at, unless `prune` is set."""
    fresh = {fingerprint(new): new for new in map(as_written, extract_constraints(file.skill))}
    located = [(entry, file.grounding.spans(entry)) for entry in file.entries]
    taken = _Taken([(entry, spans) for entry, spans in located if spans and entry.extracted not in fresh])
    known = {entry.extracted for entry, _ in located}
    unknown = {mark: new for mark, new in fresh.items() if mark not in known and not taken.holds(new)}
    changes = []
    for entry, spans in located:
        old, twin = entry.constraint, fresh.get(entry.extracted)
        if twin and (_untouched(entry) or (spans is None and old.check is None)):
            change = _moved(file, old, twin.spans, twin.quote)
        elif _untouched(entry) and (mark := _successor(old, unknown, gone=spans is None)):
            new = unknown.pop(mark)
            file.set(
                old.id, spans=new.spans, kind=new.kind, when=new.when, shall=new.shall, quote=new.quote, extracted=mark
            )
            change = Change("reworded", replace(new, id=old.id))
        elif spans is None:
            if prune:
                file.remove(old.id)
            change = Change("removed" if prune else "stale", replace(old, spans=()))
        else:
            change = _moved(file, old, spans, old.quote or _quote(file, old))
        if change and (change.kind != "stale" or not entry.dropped):
            changes.append(change)
    return changes + _added(file, list(unknown.values()), extracted=True)


def add_proposals(file: ReviewedFile, proposals: Sequence[Constraint]) -> list[Change]:
    """A model's constraints replace the extracted ones for the same lines, but none that a person has touched."""
    located = [(entry, spans) for entry in file.entries if (spans := file.grounding.spans(entry))]
    settled = {line for entry, spans in located if not _untouched(entry) for line in _lines(entry.constraint, spans)}
    wanted = [new for new in proposals if not settled & _lines(new, new.spans[:1])]
    covered = {line for new in wanted for line in _lines(new, new.spans)}
    changes = []
    for entry, spans in located:
        if _untouched(entry) and covered & _lines(entry.constraint, spans[:1]):
            file.remove(entry.constraint.id)
            changes.append(Change("removed", entry.constraint))
    return changes + _added(file, wanted, extracted=False)


def write_checks(file: ReviewedFile) -> int:
    """Gives each constraint that has no check the compiler's, if it has one. Returns how many it gave."""
    current = file.constraints
    wanting = [rule for rule in current.constraints if rule.check is None and rule.id not in current.stale]
    compiled = {rule.id: check for rule in wanting if (check := compile_check(rule, file.skill))}
    for name, check in compiled.items():
        file.set(name, check=check)
    return len(compiled)


class _Taken:
    """The text that people's own entries already speak for."""

    def __init__(self, located: list[tuple[Entry, tuple[Span, ...]]]) -> None:
        self._lines: set[tuple[str, int]] = set()
        self._passages: dict[str, set[str]] = defaultdict(set)
        for entry, spans in located:
            if not entry.extracted:
                self._lines |= _lines(entry.constraint, spans)
            elif not _untouched(entry):
                self._passages[entry.constraint.file].add(_statement(entry.constraint))

    def holds(self, new: Constraint) -> bool:
        return _statement(new) in self._passages[new.file] or bool(self._lines & _lines(new, new.spans[:1]))


def _untouched(entry: Entry) -> bool:
    rule = entry.constraint
    return entry.extracted == fingerprint(rule) and not (entry.dropped or rule.reviewed or rule.check)


def _lines(constraint: Constraint, spans: Sequence[Span]) -> set[tuple[str, int]]:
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


def _quote(file: ReviewedFile, constraint: Constraint) -> str:
    source = file.grounding.source(constraint.file)
    quote = source.quote(constraint.spans) if source else ""
    return quote if len(passages(quote)) == len(constraint.spans) else ""


def _moved(file: ReviewedFile, old: Constraint, spans: tuple[Span, ...], quote: str) -> Change | None:
    if spans != old.spans:
        file.set(old.id, spans=spans)
    if quote != old.quote:
        file.set(old.id, quote=quote)
    if spans == old.spans and quote == old.quote:
        return None
    return Change("moved" if spans != old.spans else "quoted", replace(old, spans=spans))


def _added(file: ReviewedFile, new: list[Constraint], *, extracted: bool) -> list[Change]:
    names = file.add(new, extracted=extracted)
    return [Change("new", replace(constraint, id=name)) for constraint, name in zip(new, names, strict=True)]
