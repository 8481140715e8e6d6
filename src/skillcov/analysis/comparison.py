"""Two results side by side: the change in each figure, the constraints behind it, and the gate on regressions."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import Struct

from skillcov.analysis.comparison_rules import DOUBTS, REGRESSIONS, Change, RuleChange, broken_records, rule_changes
from skillcov.analysis.figures import ConstraintFigures, grouped
from skillcov.analysis.gate import INPUT, Decision
from skillcov.analysis.intervals import Interval, bootstrap_change
from skillcov.analysis.items import GateItem
from skillcov.analysis.shares import NOTHING, Share, State, Tally, total
from skillcov.analysis.summary import Analysis
from skillcov.model.results import TraceResult

_KEYS: dict[str, Callable[[TraceResult], str]] = {
    "case": lambda trace: trace.case,
    "task": lambda trace: trace.run.task,
    "request": lambda trace: trace.request,
}


class Pairing(Struct, frozen=True):
    by: str
    """`case`, `task` or `request`. Empty when the two sides share too few."""
    shared: int
    """Cases, tasks or requests that both sides ran."""
    alone: tuple[int, int]
    """Runs on each side that have no partner."""


class Shift(Struct, frozen=True):
    figure: str
    before: Share
    after: Share
    interval: Interval | None
    paired: bool

    @property
    def points(self) -> tuple[float, float] | None:
        """The least and the most that the figure rose by, whatever the unjudged items are."""
        a, b = self.before, self.after
        if not (a.total and b.total):
            return None
        scale = a.total * b.total
        return (
            100 * (b.sure * a.total - a.possible * b.total) / scale,
            100 * (b.possible * a.total - a.sure * b.total) / scale,
        )


class Comparison(Struct, frozen=True, kw_only=True):
    runs: tuple[int, int]
    pairing: Pairing
    shifts: tuple[Shift, ...]
    rules: tuple[RuleChange, ...]
    decision: Decision

    def having(self, change: Change) -> list[RuleChange]:
        return [rule for rule in self.rules if change in rule.changes]

    @property
    def undecided(self) -> int:
        """Unchanged rules that some run left undecided: a change in them could not be seen."""
        return sum(bool(rule.latest.tally.undecided) for rule in self.rules if not rule.changes)


def compare(
    before: Analysis, after: Analysis, *, max_regressions: int | None = None, min_judged: float | None = None
) -> Comparison:
    pairing, partners = _pair(before.results.traces, after.results.traces)
    rules = tuple(rule_changes(before, after, partners))
    gated = max_regressions is not None or min_judged is not None
    items = list(_input_items(before, after, gated))
    if max_regressions is not None:
        items.append(_regressions(rules, max_regressions))
    if min_judged is not None:
        for name, side in (("before", before), ("after", after)):
            state: State = "held" if side.tally.judged.at_least(min_judged) == "held" else "incomplete"
            items.append(GateItem(f"min-judged {min_judged:g}", name, state, f"{side.tally.judged} of pairs judged"))
    return Comparison(
        runs=(len(before.results.traces), len(after.results.traces)),
        pairing=pairing,
        shifts=(_coverage_shift(before, after, rules), *_run_shifts(before, after, pairing, partners)),
        rules=rules,
        decision=Decision(gated, tuple(items)),
    )


def _pair(*sides: Sequence[TraceResult]) -> tuple[Pairing, list[dict[str, str]]]:
    """By the key that gives most runs a partner. It takes half of one side: a few requests may recur by chance."""
    best: tuple[Pairing, list[dict[str, str]]] = Pairing("", 0, (len(sides[0]), len(sides[1]))), [{}, {}]
    for by, key in _KEYS.items():
        keys = [{trace.id: key(trace) for trace in traces if key(trace)} for traces in sides]
        shared = set(keys[0].values()) & set(keys[1].values())
        first, second = (sum(key(trace) not in shared for trace in traces) for traces in sides)
        if first + second < sum(best[0].alone) and (2 * first <= len(sides[0]) or 2 * second <= len(sides[1])):
            best = Pairing(by, len(shared), (first, second)), keys
    return best


def _coverage_shift(before: Analysis, after: Analysis, rules: Sequence[RuleChange]) -> Shift:
    counted = {
        id(rule): skill for side in (before, after) for skill in side.counted_skills for rule in skill.constraints
    }

    def share(rule: ConstraintFigures | None) -> Share:
        if rule is None or id(rule) not in counted:
            return NOTHING
        possible = rule.tally.covered or rule.tally.unjudged or counted[id(rule)].loading_unknown
        return Share(int(bool(rule.tally.covered)), int(bool(possible)), 1)

    pairs = [(share(rule.before), share(rule.after)) for rule in rules]
    paired = any(old.total and new.total for old, new in pairs)
    return Shift("Skill coverage", before.coverage, after.coverage, bootstrap_change(pairs, "rules"), paired)


def _run_shares(analysis: Analysis) -> dict[str, dict[str, Share]]:
    """For each figure, what each trace adds to it."""
    verdicts = grouped(analysis.results.verdicts, lambda verdict: verdict.trace)
    tallies = {trace: Tally.of(own) for trace, own in verdicts.items()}
    loads = grouped(analysis.loads, lambda load: load.trace.id)
    outcomes = {t.id: int(t.run.succeeded) for t in analysis.results.traces if t.run.succeeded is not None}
    following = {
        trace: Share(tally.followed, tally.followed + tally.undecided, tally.covered + tally.undecided)
        for trace, tally in tallies.items()
    }
    return {
        "Pair coverage": {trace: total(load.tally.pair_coverage for load in own) for trace, own in loads.items()},
        "Following": following if analysis.tally.covered else {},
        "Pairs judged": {trace: tally.judged for trace, tally in tallies.items()},
        "Task success": {trace: Share(won, won, 1) for trace, won in outcomes.items()},
    }


def _run_shifts(
    before: Analysis, after: Analysis, pairing: Pairing, partners: Sequence[Mapping[str, str]]
) -> Iterator[Shift]:
    old, new = _run_shares(before), _run_shares(after)
    for figure in old:
        sides = old[figure], new[figure]
        paired = bootstrap_change(_units(sides, partners), f"{pairing.by}s") if pairing.by else None
        interval = paired or bootstrap_change(_units(sides, ({}, {})), "runs")
        yield Shift(figure, total(old[figure].values()), total(new[figure].values()), interval, bool(paired))


def _units(sides: Sequence[Mapping[str, Share]], partners: Sequence[Mapping[str, str]]) -> list[tuple[Share, Share]]:
    """Runs that share a key are one unit. A run without a key is a unit by itself."""
    units: dict[object, list[Share]] = {}
    for side, shares in enumerate(sides):
        for trace, share in shares.items():
            units.setdefault(partners[side].get(trace) or (side, trace), [NOTHING, NOTHING])[side] += share
    return [(old, new) for old, new in units.values()]


def _input_items(before: Analysis, after: Analysis, gated: bool) -> Iterator[GateItem]:
    for name, side in (("before", before), ("after", after)):
        if side.results.loads_only:
            yield GateItem(INPUT, name, "incomplete", "`skillcov loads` judges nothing; use `skillcov check`")
        elif not side.results.traces:
            yield GateItem(INPUT, name, "incomplete", "no trace was read")
        elif not side.tally.judged.sure:
            yield GateItem(INPUT, name, "incomplete", "no rule was judged in any run")
        if gated and (broken := broken_records(side)):
            yield GateItem(INPUT, name, "incomplete", f"runs that are unread, unfinished or damaged: {broken:,}")


def _regressions(rules: Sequence[RuleChange], most: int) -> GateItem:
    gate = f"max-regressions {most}"
    sure = sum(any(change in REGRESSIONS for change in rule.changes) for rule in rules)
    possible = sum(any(change in REGRESSIONS + DOUBTS for change in rule.changes) for rule in rules)
    if not possible and not any(rule.before and rule.after and rule.before.tally.judged.sure for rule in rules):
        return GateItem(gate, "all rules", "incomplete", "no rule that was judged before is on both sides")
    state: State = "failed" if sure > most else "incomplete" if possible > most else "held"
    doubt = f"; {possible - sure} more may have, but are undecided" if possible > sure else ""
    return GateItem(gate, "all rules", state, f"{sure} regressed{doubt}")
