"""Constraints while they are being put together."""

import re
from textwrap import dedent

from msgspec import Struct

from skillcov import late
from skillcov.constraints.extraction.person import about_the_agent
from skillcov.constraints.quotes import flat, join_passages
from skillcov.model.skill import Constraint, Kind


class Passage(Struct, frozen=True):
    first: int
    last: int
    text: str
    """As it stands in the source."""
    opens: bool = True
    """It is the first sentence of its paragraph."""


class Example(Struct, frozen=True):
    statements: tuple[str, ...]
    calls: frozenset[str]
    remark: str
    """What its comment or label says of it."""
    marked: bool
    """It is labelled as the right way or the wrong way."""


class Draft(Struct, kw_only=True):
    shall: str
    passages: list[Passage]
    """The first states the rule. The others are its lead-in, examples and repeats."""
    when: str = ""
    stated: bool = False
    """The condition was spelled out, not inferred from a heading."""
    negative: bool = False
    step: bool = False
    code: bool = False
    """It comes from an example, or has one."""
    calls: frozenset[str] = frozenset()
    """What an example shows, by which its repeats are known."""
    example: Example | None = None
    """Set when the draft is nothing but a piece of example code."""
    recap: bool = False
    """It stands in a summary, a checklist or the like, where rules are often said again."""


_ORDER = late.pattern(r"\b(?:before|after|first|then|until|finally|in (?:this |the following )?order)\b", re.IGNORECASE)
_PRODUCT = late.pattern(
    r"(?:write|save|create|output|export|produce|generate|store|emit|return|report|name)\b"
    r".{0,200}?(?:\w\.[a-z]{2,5}`|\b(?:files?|JSON|CSV|YAML|report|format|template|structure|folder|directory)\b)"
)
_MEANS = late.pattern(r"(?:use|prefer|call|pass|import|set|run|invoke|choose)\b")


def as_constraint(draft: Draft, file: str) -> Constraint:
    kept: list[Passage] = []
    for passage in map(_trimmed, draft.passages):
        if passage.text and not any(old.first <= passage.first and passage.last <= old.last for old in kept):
            kept.append(passage)
    return Constraint(
        id="",
        shall=about_the_agent(draft.shall),
        when=about_the_agent(draft.when).rstrip(":"),
        kind=_kind(draft),
        file=file,
        spans=tuple((passage.first, passage.last) for passage in kept),
        quote=join_passages(passage.text for passage in kept),
    )


def _trimmed(passage: Passage) -> Passage:
    lines = passage.text.split("\n")
    filled = [number for number, line in enumerate(lines) if flat(line)] or [0]
    text = dedent("\n".join(lines[filled[0] : filled[-1] + 1])).strip()
    return Passage(passage.first + filled[0], passage.first + filled[-1], text if flat(text) else "")


def _kind(draft: Draft) -> Kind:
    if draft.negative:
        return "prohibition"
    if _PRODUCT.match(draft.shall):
        return "artifact"
    if draft.step or _ORDER.search(re.sub(r"`[^`]*`", "", draft.shall)):
        return "workflow"
    return "usage" if draft.code or _MEANS.match(draft.shall) else "obligation"
