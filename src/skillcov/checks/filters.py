"""Narrowing facts by their success and their text."""

from collections.abc import Iterator

from msgspec.structs import replace

from skillcov.activity.code import language_of
from skillcov.checks.facts import SUCCESS_UNKNOWN, Fact
from skillcov.checks.language import Test
from skillcov.checks.messages import parts_of
from skillcov.checks.patterns import search
from skillcov.checks.source import bare, comments, prose_of


def filtered(test: Test, facts: list[Fact]) -> list[Fact]:
    if test.ok == "maybe":
        facts = [fact for fact in facts if fact.success != "failed"]
    elif test.ok is not None:
        excluded = "failed" if test.ok else "ok"
        facts = [
            replace(fact, doubt=fact.doubt or SUCCESS_UNKNOWN) if fact.success == "unknown" else fact
            for fact in facts
            if fact.success != excluded
        ]
    if (test.part, test.matching, test.lacking, test.longer_than) == (None, None, None, None):
        return facts
    return [kept for fact in facts if (kept := fact if fact.hidden else next(_passing(test, fact), None))]


def _passing(test: Test, fact: Fact) -> Iterator[Fact]:
    for text in _pieces(test, fact):
        found = search(test.matching, text) if test.matching else (text, text)
        if found is None:
            continue
        quote, captured = found
        if test.longer_than is not None and len(captured) <= test.longer_than:
            continue
        if _in_range(test, captured) and not (test.lacking and search(test.lacking, text)):
            yield replace(fact, text=quote)


def _pieces(test: Test, fact: Fact) -> list[str]:
    if test.part is None:
        return [fact.text]
    if test.message is not None:
        return parts_of(fact.text, test.part)
    if test.part == "line":
        return fact.text.splitlines()
    if test.part == "prose":
        return [prose_of(fact.text)]
    piece = (bare if test.part == "code" else comments)(fact.text, language_of(fact.path, fact.text))
    return [piece] if piece.strip() else []


def _in_range(test: Test, captured: str) -> bool:
    if test.above is None and test.below is None:
        return True
    try:
        number = float(captured)
    except ValueError:
        return False
    return (test.above is None or number > test.above) and (test.below is None or number < test.below)
