"""The constraints that no run covered, and why."""

import re
from collections import Counter
from typing import Literal

from msgspec import Struct

from skillcov.analysis.figures import ConstraintFigures, SkillFigures
from skillcov.analysis.summary import Analysis
from skillcov.model.results import NO_JUDGE, TraceResult
from skillcov.model.skill import Constraint

GapKind = Literal["scenario", "evidence", "unjudged"]
KINDS: tuple[GapKind, ...] = ("scenario", "evidence", "unjudged")

_STRONG = re.compile(r"(?i)\b(?:must|never|always|critical|important|required|mandatory)\b")
_TO_CAPTURE = {
    "calls": "the tool calls",
    "arguments": "the tool calls' arguments",
    "outputs": "the tool calls' results",
    "written-text": "the text written to files",
    "request": "the user's request",
    "subagents": "the subagents' records",
    "damage": "an undamaged record",
}


class Gap(Struct, frozen=True, kw_only=True):
    skill: str
    constraint: Constraint
    kind: GapKind
    reason: str
    remedy: str


def find_gaps(analysis: Analysis) -> list[Gap]:
    """By kind; then prohibitions and strongly worded rules; then those whose condition opens the most rules."""
    traces = {trace.id: trace for trace in analysis.results.traces}
    gaps = [
        _gap(figures, rule, traces)
        for figures in analysis.counted_skills
        for rule in figures.constraints
        if not rule.tally.covered
    ]
    alike = Counter((gap.kind, gap.skill, gap.constraint.when.casefold()) for gap in gaps if gap.constraint.when)

    def rank(gap: Gap) -> tuple[int, int, int, bool]:
        rule = gap.constraint
        weight = (rule.kind == "prohibition") + bool(_STRONG.search(rule.quote or rule.shall))
        return KINDS.index(gap.kind), -weight, -(alike[gap.kind, gap.skill, rule.when.casefold()] or 1), bool(rule.file)

    return sorted(gaps, key=rank)


def _gap(figures: SkillFigures, rule: ConstraintFigures, traces: dict[str, TraceResult]) -> Gap:
    verdicts = [verdict for verdict in rule.verdicts if verdict.verdict == rule.standing]
    reason = next(iter(Counter(verdict.reason for verdict in verdicts).most_common(1)), ("", 0))[0]
    runs = [traces[verdict.trace] for verdict in verdicts]
    kind: GapKind = "scenario"
    if figures.loading_unknown and traces:
        kind, reason, remedy = "evidence", "no run can show whether it loaded the skill", "record a run in full"
    elif rule.standing == "never_loaded":
        reason, remedy = "no run loaded the skill", "add a case that loads it"
    elif rule.standing == "not_triggered":
        reason, remedy = "its condition never arose", "add a case that brings it about"
    elif rule.standing == "no_evidence":
        kind, remedy = "evidence", f"capture {_missing(runs) or 'the files and outputs that would show it'}"
    elif all(verdict.judge == NO_JUDGE for verdict in verdicts):
        kind, remedy = "unjudged", "run the cases on this version of the skill, and refresh it with `skillcov extract`"
    elif rule.constraint.check and all(not run.whole for run in runs):
        kind, remedy = "unjudged", f"capture {_missing(runs)}"
    else:
        kind, remedy = "unjudged", "add --judge, or write a check for it"
    return Gap(skill=figures.skill.name, constraint=rule.constraint, kind=kind, reason=reason, remedy=remedy)


def _missing(runs: list[TraceResult]) -> str:
    parts = [words for blind, words in _TO_CAPTURE.items() if any(blind in run.blind for run in runs)]
    return " and ".join([*parts, *(["the run to its end"] if any(run.ending != "finished" for run in runs) else [])])
