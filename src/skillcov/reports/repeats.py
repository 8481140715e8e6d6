"""Repeats and the baseline, worded once for the terminal, Markdown and the page."""

from math import floor
from typing import NamedTuple

from skillcov.analysis import Analysis, Share, Tally
from skillcov.analysis.baseline import Effect, RuleEffect, baseline
from skillcov.analysis.figures import grouped
from skillcov.analysis.repeats import CaseRepeats, Flaky, PassK, repeats
from skillcov.reports.words import counted, sentence

CASE_HEADER = ("Case", "Should trigger", "Triggered", "Rate", "95% interval", "Clean runs")
FLAKY = "followed and violated on the same case"
EFFECTS: dict[Effect, str] = {
    "improved": "Followed more with the skill",
    "worsened": "Followed less with the skill",
    "kept_anyway": "Kept anyway",
    "broken_either_way": "Broken either way",
    "not_compared": "Not compared, for want of decided runs on a side",
}
_CASES_NAMED = 5


class Rule(NamedTuple):
    skill: str
    id: str
    text: str
    finding: str


class Repeated(NamedTuple):
    cases: list[tuple[str, ...]]
    """Cells under `CASE_HEADER`, the worst case first."""
    pass_k: list[str]
    """A sentence for each k."""
    flaky: list[Rule]

    @property
    def pass_k_ends(self) -> list[str]:
        return [self.pass_k[0], self.pass_k[-1]]


class Compared(NamedTuple):
    note: str
    rules: dict[Effect, list[Rule]]


def repeated(analysis: Analysis) -> Repeated | None:
    if not (found := repeats(analysis)):
        return None
    rules = analysis.results.constraints()
    cases = sorted(found.cases, key=lambda case: (case.loading.low, case.clean.high))
    flaky = [Rule(f.skill, f.constraint, sentence(rules[f.skill, f.constraint]), _flakiness(f)) for f in found.flaky]
    return Repeated(list(map(_cells, cases)), list(map(_pass_k, found.pass_k)), flaky)


def compared(analysis: Analysis) -> Compared | None:
    if not (found := baseline(analysis)):
        return None
    rules = analysis.results.constraints()
    by_effect = grouped(found.rules, lambda rule: rule.effect)
    left_out = f"; {len(found.doubtful):,} more left out, as that is not proven" * bool(found.doubtful)

    def worded(one: RuleEffect) -> Rule:
        return Rule(one.skill, one.constraint, sentence(rules[one.skill, one.constraint]), _difference(one))

    return Compared(
        f"{counted(found.runs, 'run')} without the skill{left_out}",
        {effect: list(map(worded, by_effect[effect])) for effect in EFFECTS if by_effect[effect]},
    )


def _cells(case: CaseRepeats) -> tuple[str, ...]:
    should = "yes" if case.should_trigger else "no"
    return case.case, should, _of(case.triggered), str(case.triggered), str(case.interval), _of(case.clean)


def _pass_k(figure: PassK) -> str:
    return (
        f"pass^{figure.k} over {counted(figure.cases, 'case')}: {_range(figure.loading)} load as expected; "
        f"{_range(figure.clean)} also break no rule."
    )


def _flakiness(rule: Flaky) -> str:
    cases = ", ".join(rule.cases[:_CASES_NAMED])
    return f"violated in {rule.violated} of {rule.violated + rule.followed}; case {cases}"


def _difference(rule: RuleEffect) -> str:
    chance = "; may be chance" * (rule.effect in ("improved", "worsened") and not rule.beyond_chance)
    return f"{_followed(rule.with_skill)} with, {_followed(rule.without)} without{chance}"


def _of(share: Share) -> str:
    return f"{share.sure}{f'–{share.possible}' * (share.possible > share.sure)} of {share.total}"


def _followed(tally: Tally) -> str:
    return _of(tally.following) if tally.covered else "undecided" if tally.undecided else "not exercised"


def _range(ends: tuple[float, float]) -> str:
    steps = 10**6
    low, high = (floor(round(end * steps / 100, 3)) for end in ends)
    return str(Share(low, high, steps))
