"""Constraints while they are being put together."""

import re
from textwrap import dedent

from msgspec import Struct

from skillcov.constraints.quotes import flat, join_passages
from skillcov.model.skill import Constraint, Kind


class Passage(Struct, frozen=True):
    first: int
    last: int
    text: str
    """As it stands in the source."""
    opens: bool = True
    """It is the first sentence of its paragraph."""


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


_ORDER = re.compile(r"\b(?:before|after|first|then|until|finally|in (?:this |the following )?order)\b", re.IGNORECASE)
_PRODUCT = re.compile(
    r"(?:write|save|create|output|export|produce|generate|store|emit|return|report|name)\b"
    r".{0,200}?(?:\w\.[a-z]{2,5}`|\b(?:files?|JSON|CSV|YAML|report|format|template|structure|folder|directory)\b)"
)
_THIRD_PERSON = {"your own": "its own", "yourself": "itself", "your": "the"}
_SECOND_PERSON = re.compile(rf"`[^`]*`|\"[^\"]*\"|(?<!\S)(?:{'|'.join(_THIRD_PERSON)})(?![\w/-])")
_MEANS = re.compile(r"(?:use|prefer|call|pass|import|set|run|invoke|choose)\b")


def as_constraint(draft: Draft, file: str) -> Constraint:
    kept: list[Passage] = []
    for passage in map(_trimmed, draft.passages):
        if passage.text and not any(old.first <= passage.first and passage.last <= old.last for old in kept):
            kept.append(passage)
    return Constraint(
        id="",
        shall=_about_the_agent(draft.shall),
        when=_about_the_agent(draft.when).rstrip(":"),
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


def _about_the_agent(text: str) -> str:
    return _SECOND_PERSON.sub(lambda match: _THIRD_PERSON.get(match[0], match[0]), text).strip()


def _kind(draft: Draft) -> Kind:
    if draft.negative:
        return "prohibition"
    if _PRODUCT.match(draft.shall):
        return "artifact"
    if draft.step or _ORDER.search(re.sub(r"`[^`]*`", "", draft.shall)):
        return "workflow"
    return "usage" if draft.code or _MEANS.match(draft.shall) else "obligation"
