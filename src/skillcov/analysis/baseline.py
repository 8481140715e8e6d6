"""Runs with the skill beside runs without it: the rules that agents keep anyway, and those that the skill changes."""

from fractions import Fraction
from typing import Literal

from msgspec import Struct

from skillcov.analysis.figures import grouped
from skillcov.analysis.gate import baseline_doubt
from skillcov.analysis.intervals import wilson_around
from skillcov.analysis.shares import Tally
from skillcov.analysis.summary import Analysis
from skillcov.model.results import Verdict

Effect = Literal["improved", "worsened", "kept_anyway", "broken_either_way", "not_compared"]


class RuleEffect(Struct, frozen=True, kw_only=True):
    skill: str
    constraint: str
    effect: Effect
    with_skill: Tally
    without: Tally
    beyond_chance: bool
    """The two rates' 95% intervals do not overlap."""


class Baseline(Struct, frozen=True, kw_only=True):
    runs: int
    """Baseline runs whose traces prove that the skills were absent."""
    doubtful: dict[str, str]
    """The others, which are left out: the reason, by path."""
    rules: tuple[RuleEffect, ...]


def baseline(analysis: Analysis) -> Baseline | None:
    """Over the cases that were run both ways. None when there is no baseline run."""
    stored = analysis.stored
    doubts = {trace.id: baseline_doubt(stored, trace) for trace in stored.traces if trace.run.baseline}
    if not doubts:
        return None
    case_of = {trace.id: trace.case or trace.run.case for trace in stored.traces if not doubts.get(trace.id)}
    by_rule = grouped((v for v in stored.verdicts if v.trace in case_of), lambda v: (v.skill, v.constraint))

    def compared(skill: str, rule: str) -> RuleEffect:
        arms = grouped(by_rule[skill, rule], lambda verdict: verdict.trace in doubts)
        shared = {case_of[v.trace] for v in arms[True]} & {case_of[v.trace] for v in arms[False]}

        def tally(verdicts: list[Verdict]) -> Tally:
            return Tally.of(verdict for verdict in verdicts if case_of[verdict.trace] in shared)

        with_skill, without = tally(arms[False]), tally(arms[True])
        first, second = (wilson_around(side.following, "runs") for side in (with_skill, without))
        return RuleEffect(
            skill=skill,
            constraint=rule,
            effect=_effect(with_skill, without),
            with_skill=with_skill,
            without=without,
            beyond_chance=first.low > second.high or second.low > first.high,
        )

    return Baseline(
        runs=sum(not doubt for doubt in doubts.values()),
        doubtful={trace.path: doubts[trace.id] for trace in stored.traces if doubts.get(trace.id)},
        rules=tuple(compared(s.name, rule.id) for s in stored.skills if s.path for rule in s.constraints),
    )


def _effect(with_skill: Tally, without: Tally) -> Effect:
    """Named only when it holds however the undecided runs went."""
    if not (with_skill.covered and without.covered):
        return "not_compared"
    (low, high), (bare_low, bare_high) = (
        (Fraction(share.sure, share.total), Fraction(share.possible, share.total))
        for share in (with_skill.following, without.following)
    )
    if low > bare_high:
        return "improved"
    if high < bare_low:
        return "worsened"
    if low == bare_low == 1:
        return "kept_anyway"
    return "broken_either_way" if with_skill.violated and without.violated else "not_compared"
