"""Repeats and the baseline, for the terminal."""

from math import floor
from typing import get_args

from skillcov.analysis import Analysis, Share, Tally
from skillcov.analysis.baseline import Baseline, Effect, baseline
from skillcov.analysis.figures import grouped
from skillcov.analysis.repeats import Repeats, repeats
from skillcov.reports.terminal_text import Screen, counted
from skillcov.reports.words import sentence

_CASE_ROWS = 10
_RULE_ROWS = 5
_EFFECTS: dict[Effect, str] = {
    "improved": "Followed more with the skill",
    "worsened": "Followed less with the skill",
    "kept_anyway": "Kept anyway",
    "broken_either_way": "Broken either way",
    "not_compared": "Not compared, for want of decided runs on a side",
}

_Wording = dict[tuple[str, str], str]


def add_to(screen: Screen, analysis: Analysis) -> None:
    repeated, compared = repeats(analysis), baseline(analysis)
    if not (repeated or compared):
        return
    results = analysis.results
    wording = {(skill.name, rule.id): sentence(rule) for skill in results.skills for rule in skill.constraints}
    wording |= {("", f"{c.id}/{n}"): text for c in results.cases for n, text in enumerate(c.expectations, 1)}
    if repeated:
        _repeats(screen, repeated, wording)
    if compared:
        _baseline(screen, compared, wording)


def _repeats(screen: Screen, repeated: Repeats, wording: _Wording) -> None:
    cases = sorted(repeated.cases, key=lambda case: (case.loading.low, case.clean.high))
    rows = (
        (c.case, "yes" if c.should_trigger else "no", _of(c.triggered), str(c.triggered), str(c.interval), _of(c.clean))
        for c in cases[: screen.limit(_CASE_ROWS)]
    )
    screen.table(("Case", "Should trigger", "Triggered", "Rate", "95% interval", "Clean runs"), rows)
    screen.more(len(cases), _CASE_ROWS, "case")
    for figure in repeated.pass_k if screen.full else (repeated.pass_k[0], repeated.pass_k[-1]):
        screen.lines.append(
            f"pass^{figure.k} over {counted(figure.cases, 'case')}: {_range(figure.loading)} load as expected; "
            f"{_range(figure.clean)} also break no rule."
        )
    if repeated.flaky:
        screen.heading("Flaky", "yellow", "followed and violated on the same case")
        for rule in repeated.flaky[: screen.limit(_RULE_ROWS)]:
            tail = f"violated in {rule.violated} of {rule.violated + rule.followed}; case {', '.join(rule.cases[:5])}"
            screen.entry(rule.skill, wording[rule.skill, rule.constraint], tail=tail)
        screen.more(len(repeated.flaky), _RULE_ROWS, "rule")


def _baseline(screen: Screen, compared: Baseline, wording: _Wording) -> None:
    left_out = f"; {len(compared.doubtful):,} more left out, as that is not proven" * bool(compared.doubtful)
    screen.heading("Baseline", note=f"{counted(compared.runs, 'run')} without the skill{left_out}")
    by_effect = grouped(compared.rules, lambda rule: rule.effect)
    for effect in get_args(Effect):
        if rules := by_effect[effect]:
            screen.entry("", f"{_EFFECTS[effect]}: {counted(len(rules), 'rule')}")
            if effect == "not_compared" and not screen.full:
                continue
            for rule in rules[: screen.limit(_RULE_ROWS)]:
                chance = "; may be chance" * (effect in ("improved", "worsened") and not rule.beyond_chance)
                tail = f"{_followed(rule.with_skill)} with, {_followed(rule.without)} without{chance}"
                screen.entry(rule.skill, wording[rule.skill, rule.constraint], depth=2, tail=tail)
            screen.more(len(rules), _RULE_ROWS, "rule")


def _of(share: Share) -> str:
    return f"{share.sure}{f'–{share.possible}' * (share.possible > share.sure)} of {share.total}"


def _followed(tally: Tally) -> str:
    return _of(tally.following) if tally.covered else "undecided" if tally.undecided else "not exercised"


def _range(ends: tuple[float, float]) -> str:
    steps = 10**6
    low, high = (floor(round(end * steps / 100, 3)) for end in ends)
    return str(Share(low, high, steps))
