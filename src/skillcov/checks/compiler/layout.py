"""Demands on the form of written text: line length, indentation, headings, lists and banned marks or words."""

import re
from typing import NamedTuple

from skillcov.checks.compiler.background import background_of
from skillcov.checks.compiler.limits import length_limit
from skillcov.checks.compiler.plans import Condition, Data, Demand, all_of
from skillcov.checks.compiler.statement import Statement
from skillcov.checks.compiler.toolbox import globs_for, languages_in
from skillcov.checks.patterns import literal

_PROSE_FILES = ["*.md", "*.mdx", "*.txt", "*.rst"]
_AGAINST = r"\b(?:not|never|no|avoid\w*|without)\b[^;]*"


class _Form(NamedTuple):
    worded: str
    fault: str
    said: str
    shown_by: str = ""
    """What the text must hold for the rule to have been put to the test."""
    part: str = "prose"
    certain: bool = True
    """False where leaving out an edit's unchanged lines can make the fault appear."""


_MARKDOWN = (
    _Form(rf"{_AGAINST}\bh1\b", r"^# ", "an H1 heading"),
    _Form(
        r"`.*\bfor bullet|\b(?:hyphens?|dashes) for (?:bullet|list)",
        r"^\s*[*+] ",
        "a bullet that is no hyphen",
        r"^\s*[-*+] ",
    ),
    _Form(
        r"\bcode blocks?\b.*\blanguage|\blanguage\b.*\bcode blocks?\b",
        r"(?:\A|\n\n)```\n\S",
        "a code block with no language",
        "```",
        "",
    ),
    _Form(r"\balt text\b", r"!\[\]", "an image with no alt text", r"!\["),
    _Form(
        r"\bexcessive (?:whitespace|blank)|\b(?:multiple|consecutive) blank",
        r"\S\n\n\n+\S",
        "several blank lines in a row",
        certain=False,
    ),
    _Form(r"\binline link|\breference[- ]style", r"(?:^|\s)https?://\S+\s+\w", "a bare link", r"\]\(|\]\["),
)
_ANY_TEXT = (
    _Form(rf"{_AGAINST}\bem[- ]?dash", "—", "an em dash"),
    _Form(rf"{_AGAINST}\bemojis?\b", r"[\x{1F300}-\x{1FAFF}\x{2705}\x{274C}\x{2728}]", "an emoji"),
    _Form(rf"{_AGAINST}\btrailing (?:white ?)?space", r"\S[ \t]+$", "trailing whitespace", part=""),
    _Form(
        r"\b[24] spaces\b.*\bindent|\bindent.*\b(?:[24]|two|four)[ -]spaces?\b|\bspaces, not tabs",
        r"^\t",
        "a line indented with a tab",
        r"^[ \t]+\S",
        "",
    ),
    _Form(r"\btabs for indent|\bindent\w* with tabs", r"^  +\S", "a line indented with spaces", r"^[ \t]+\S", ""),
    _Form(
        r"\bopening brace on the (?:same|statement)",
        r"^\s*\{\s*$",
        "an opening brace on its own line",
        r"\{\s*$",
        "code",
    ),
)


def layout_demand(statement: Statement, condition: Condition) -> Demand | None:
    languages = languages_in(statement.when) or [background_of(statement.skill).language]
    prose = re.search(r"\b(?:prose|documentation|docs|writing)\b", statement.skill.description.lower())
    if not languages[0] and not prose:
        return None
    files: Data = {"text": globs_for(languages[0]) if languages[0] else _PROSE_FILES}
    limit = length_limit(statement.words)
    if limit and statement.says(r"\blines?\b|\bwrap") and not statement.says(r"\b(?:comment|docstring|title)"):
        fault = files | {"part": "line", "longer_than": limit}
        return _demand(statement, fault, files, f"a line over {limit} characters")
    for form in (*_ANY_TEXT, *(_MARKDOWN if languages[0] in ("Markdown", "") else ())):
        if statement.says(form.worded):
            fault = files | {"matching": form.fault} | ({"part": form.part} if form.part else {})
            work = files | ({"matching": form.shown_by} if form.shown_by else {})
            return _demand(statement, fault, work, form.said, certain=form.certain)
    banned = re.findall(r"[\"“]([A-Za-z][A-Za-z' -]{2,30}?)[,.]?[\"”]", statement.shall)
    if (
        banned
        and statement.negative
        and statement.says(r'\b(?:words?|phrases?|terms?)\b|\b(?:such as|like) ["“]')
        and not statement.says("instead")
    ):
        fault = files | {"part": "prose", "matching": rf"(?i)\b(?:{'|'.join(map(literal, banned))})\b"}
        return _demand(statement, fault, files, "a word that the skill rules out")
    return None


def _nor_elsewhere(fault: Data) -> list[Data]:
    """A rule on prose may also cover what is written in other files, in commits and to the user."""
    if fault["text"] != _PROSE_FILES or "matching" not in fault:
        return []
    places: list[Data] = [{"text": "*"}, {"message": "commit"}, {"message": "pull-request"}, {"reply": "any"}]
    return [{"none": place | {"matching": fault["matching"]}} for place in places]


def _demand(statement: Statement, fault: Data, work: Data, said: str, *, certain: bool = True) -> Demand:
    if work == {"text": _PROSE_FILES} and "matching" in fault:
        work = {"any": [work, {"message": "commit"}, {"message": "pull-request"}, {"reply": "any", "longer_than": 400}]}
    return Demand(
        mechanism="layout",
        kept=True,
        breach=fault if statement.firm and certain else None,
        breach_reason=f"wrote {said}",
        done=all_of([work, {"none": fault}, *_nor_elsewhere(fault)]),
        done_reason=f"wrote such text, and never {said}",
    )
