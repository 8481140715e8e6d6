"""Bringing a constraints file up to date with its skill, without undoing what people did in it."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skillcov.checks import compile_check
from skillcov.constraints.editing import ReviewedFile
from skillcov.constraints.ids import fingerprint
from skillcov.constraints.matching import is_untouched, lines_of, match
from skillcov.constraints.quotes import passages
from skillcov.model.skill import Constraint, Span


class Change(Struct, frozen=True):
    kind: Literal["new", "moved", "reworded", "quoted", "stale", "removed"]
    constraint: Constraint


def refresh(file: ReviewedFile, *, prune: bool = False) -> list[Change]:
    """Changes `file`, unsaved. A stale entry stays for a person to look at, unless `prune` is set."""
    matches, unlisted = match(file.skill, file.entries, file.grounding)
    changes = []
    for found in matches:
        entry, old, spans = found.entry, found.entry.constraint, found.spans
        if found.twin:
            change = _moved(file, old, found.twin.spans, found.twin.quote)
        elif new := found.successor:
            mark = fingerprint(new)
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
    file.record_version()
    return changes + _added(file, unlisted, extracted=True)


def add_proposals(file: ReviewedFile, proposals: Sequence[Constraint]) -> list[Change]:
    """A model's constraints replace the extracted ones for the same lines, but none that a person has touched."""
    located = [(entry, spans) for entry in file.entries if (spans := file.grounding.spans(entry))]
    settled = {
        line for entry, spans in located if not is_untouched(entry) for line in lines_of(entry.constraint, spans)
    }
    wanted = [new for new in proposals if not settled & lines_of(new, new.spans[:1])]
    covered = {line for new in wanted for line in lines_of(new, new.spans)}
    changes = []
    for entry, spans in located:
        if is_untouched(entry) and covered & lines_of(entry.constraint, spans[:1]):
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
