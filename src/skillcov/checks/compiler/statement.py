"""Reading a constraint's wording: what it asks for, what it rules out, and how firmly."""

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from skillcov import late
from skillcov.checks.compiler.background import background_of, lines_of
from skillcov.checks.compiler.foreign import in_english
from skillcov.checks.compiler.toolbox import AGENT_TOOLS
from skillcov.model.skill import Constraint, Skill

MAX_LENGTH = 1500
"""Of `when` and of `shall`. Longer text is no single rule."""

_SPAN = late.pattern(r"(`+)(.+?)\1(?!`)", re.DOTALL)
_PLAINLY_CODE = late.pattern(
    rf"(?<![\w./-])(?:[\w./-]+\.(?:md|py|sh|json|ya?ml|toml|csv|txt)\b|\.?[\w.]+\(\)|(?:{'|'.join(AGENT_TOOLS)})\b"
    r"|#[0-9a-fA-F]{6}\b|(?:Edit|Write|Read|Grep|Glob|Bash)(?= tool))"
)
_LIBRARY = late.pattern(r"(\b(?:use|with|or) |, )(?:python-)?(\w{4,})(?:-js)?(?![\w'-])")
_SETTING = late.pattern(r"\b((?:set|pass) )`([a-z]\w*)` (?:to|as) `(-?[\d.]+|True|False|None|\"[^\"`]*\"|'[^'`]*')`")
_compiled = cache(re.compile)
_NEGATIVE = late.pattern(
    r"(?:(?:you|it|the agent) )?(?:(?:do|must|shall|should) ?)?(?:not|n't|never|avoid|no|refrain from)\b", re.I
)
_AGAINST = late.pattern(
    r"\b(?:rather than|instead of|in place of|in preference to|avoid(?:ing|s)?|never|not|no|without|nor|"
    r"replac\w+)\b|n't\b",
    re.I,
)
_PREFER_OVER = late.pattern(r"\b(?:prefer|favou?r)\b[^;]*?\b(over|to)\b", re.I)
_FOR_AGAIN = late.pattern(
    r";|\. |\s[—–-]+\s|[,:] (?:and|but|then|use|\w+ing|only)\b|\b(?:but|use \S+ instead)\b|\)", re.I
)
_EXAMPLE = late.pattern(
    r"\b(?:such as|for example|for instance|e\.g|like|as in|including|in the form|of the \w+)\b", re.I
)
_SOFT = late.pattern(
    r"\b(?:may|might|can|could|optional(?:ly)?|consider|prefer\w*|recommend\w*|ideally|try|aim|usually|"
    r"typically|similar|"
    r"equivalent|sparingly|alternative(?:ly)?|(?:if|when|where|as) (?:it is |they are )?"
    r"(?:needed|necessary|possible|appropriate|available|applicable|required)|etc|or (?:an?other|the like))\b",
    re.I,
)
_QUALIFIED = late.pattern(
    r"\b(?:unless|except|only|if|when(?:ever)?|until|while|where|otherwise|just|merely|alone)\b", re.I
)


class Span(NamedTuple):
    """Text between backticks."""

    text: str
    before: str
    """The words since the previous span."""
    after: str
    stance: Literal["for", "against"]
    example: bool


class Statement(Struct, frozen=True, kw_only=True):
    skill: Skill
    constraint: Constraint
    when: str
    shall: str
    words: str
    """`shall` in lower case, with each span as a lone backtick."""
    spans: tuple[Span, ...]
    negative: bool
    soft: bool
    """Advice, or one way among several: doing otherwise is no violation."""
    qualified: bool
    """`shall` has exceptions or a condition of its own."""
    source: str
    """The lines of the skill that the constraint stands on."""

    @property
    def wanted(self) -> list[Span]:
        return [span for span in self.spans if span.stance == "for"]

    @property
    def avoided(self) -> list[Span]:
        return [span for span in self.spans if span.stance == "against"]

    @property
    def firm(self) -> bool:
        return not self.soft and not self.qualified

    def says(self, pattern: str) -> bool:
        return search(pattern, self.words) is not None


def search(pattern: str, text: str) -> re.Match[str] | None:
    """For our own patterns, of which there are more than `re` keeps compiled."""
    return _compiled(pattern).search(text)


def read_statement(constraint: Constraint, skill: Skill) -> Statement:
    shall, when = (text.replace("**", "").strip() for text in (in_english(constraint.shall), constraint.when))
    shall = shall if "`" in shall else _with_backticks(shall, skill)
    shall = _with_files_named(_SETTING.sub(r"\1`\2=\3`", shall), skill)
    words = without_spans(shall).lower()
    lines = lines_of(document_of(constraint, skill))
    return Statement(
        skill=skill,
        constraint=constraint,
        when=when,
        shall=shall,
        words=words,
        spans=spans_in(shall),
        negative=_NEGATIVE.match(shall) is not None,
        soft=_SOFT.search(words) is not None,
        qualified=_QUALIFIED.search(words) is not None,
        source="\n".join(line.text for first, last in constraint.spans for line in lines[first - 1 : last]),
    )


def _with_backticks(shall: str, skill: Skill) -> str:
    """Some authors write code as plain words. Mark what can be nothing else, and libraries that are to be used."""
    known = background_of(skill).libraries

    def marked(found: re.Match[str]) -> str:
        return f"{found[1]}`{found[2].lower()}`" if found[2].lower() in known else found[0]

    return _LIBRARY.sub(marked, _PLAINLY_CODE.sub(r"`\g<0>`", shall))


def _with_files_named(shall: str, skill: Skill) -> str:
    """ "The log file" is the one file in the skill that has "log" in its name."""

    def named(found: re.Match[str]) -> str:
        known = background_of(skill).documents
        files = [[name for name in known if word in name] for word in found.groups() if word]
        return " or ".join(f"`{names[0]}`" for names in files) if all(len(f) == 1 for f in files) else found[0]

    return re.sub(r"\bthe ([a-z]{3,})(?: or ([a-z]{3,}))? file\b(?! `)", named, shall)


def document_of(constraint: Constraint, skill: Skill) -> str:
    if not constraint.file:
        return skill.text
    return next((document.text for document in skill.references if document.file == constraint.file), "")


def without_spans(text: str) -> str:
    return _SPAN.sub("`", text)


@lru_cache(maxsize=256)
def spans_in(text: str) -> tuple[Span, ...]:
    found = list(_SPAN.finditer(text))
    edges = [0, *(edge for match in found for edge in match.span()), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    spans = []
    for number, match in enumerate(found):
        lead = "`".join(gaps[: number + 1])
        against = max((m.end() for m in (*_AGAINST.finditer(lead), *_PREFER_OVER.finditer(lead))), default=0)
        ruled_out = against and not _FOR_AGAIN.search(lead, against) and not gaps[number + 1].startswith(" instead.")
        # In "save it without a header (`header=False`)" the brackets say how.
        ruled_out = ruled_out and not (re.match(r" [^(]+\(", lead[against:]) and lead[:against].endswith("without"))
        example = _EXAMPLE.search(re.split(r"[;)]|\. (?=[A-Z])", lead)[-1]) is not None
        spans.append(Span(match[2].strip(), gaps[number], gaps[number + 1], "against" if ruled_out else "for", example))
    return tuple(spans)
