"""Coverage, following and evaluation coverage."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Literal, TypeVar

from msgspec import Struct

from skillcov.analysis.shares import Share, Tally
from skillcov.model.gaps import absence_doubt, record_gap
from skillcov.model.results import Outcome, Results, SkillResult, TraceResult, Verdict
from skillcov.model.skill import Constraint

Standing = Outcome | Literal["never_loaded"]

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)
_STRONGEST_FIRST: tuple[Outcome, ...] = ("violated", "followed", "unjudged", "no_evidence", "not_triggered")
NO_TEXT = "the skill's text is in neither --skills nor the trace"


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> defaultdict[_Key, list[_Item]]:
    groups: defaultdict[_Key, list[_Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


class ConstraintFigures(Struct, frozen=True):
    constraint: Constraint
    tally: Tally
    verdicts: Sequence[Verdict]

    @property
    def standing(self) -> Standing:
        """What the runs together say. It is a gap only when no run left it unjudged."""
        return next((outcome for outcome in _STRONGEST_FIRST if getattr(self.tally, outcome)), "never_loaded")


class SkillFigures(Struct, frozen=True):
    skill: SkillResult
    runs: int
    """Traces that loaded it."""
    constraints: tuple[ConstraintFigures, ...]
    tally: Tally
    loading_unknown: bool = False
    """No load is on record, but no run can prove that there was none, or a trace could not be read."""

    @property
    def coverage(self) -> Share:
        if self.loading_unknown:
            return Share(0, len(self.constraints), len(self.constraints))
        standings = Counter(figures.standing for figures in self.constraints)
        covered = standings["followed"] + standings["violated"]
        return Share(covered, covered + standings["unjudged"], len(self.constraints))

    @property
    def denominator(self) -> str:
        """Whether a person has looked at the constraints that coverage is a share of."""
        reviewed = sum(constraint.reviewed for constraint in self.skill.constraints)
        if not self.skill.text:
            return "no text"
        if not self.skill.constraints_path:
            return "extracted" if self.skill.path else "extracted from a trace"
        marks = "reviewed" if reviewed == len(self.constraints) else f"file, {reviewed or 'none'} reviewed"
        return f"{marks}, {len(self.skill.stale)} stale" if self.skill.stale else marks


class LoadFigures(Struct, frozen=True):
    """One skill in one trace."""

    trace: TraceResult
    skill: SkillResult
    tally: Tally
    verdicts: Sequence[Verdict]

    @property
    def shortfall(self) -> str:
        """Why the record is not enough to judge this load in full. Empty when it is."""
        if not self.skill.text:
            return NO_TEXT
        if not self.skill.constraints:
            return "the skill has no constraints"
        return record_gap(self.trace) or ("tool arguments are not recorded" if "arguments" in self.trace.blind else "")


class Evaluation(Struct, frozen=True, kw_only=True):
    """How much of the other figures rests on a real judgement."""

    traces: int
    unread: int
    """Files that may hold a run and could not be read."""
    loaded_nothing: int
    loading_unknown: int
    """Runs with no load on record that cannot prove there was none. They are not among `loaded_nothing`."""
    expected: Share
    """Expected loads that were observed."""
    judgeable: Share
    """Loads with enough record to judge."""
    judged: Share
    """Pairs, and cases' expectations, that were decided."""
    selection: Share
    """Loads whose choice was judged."""
    missed_judged: Share
    """Traces for which it is known what they missed."""
    load_shortfalls: dict[str, int]
    pair_shortfalls: dict[str, int]
    """Counts by reason, the commonest first."""


def skill_figures(results: Results) -> tuple[SkillFigures, ...]:
    runs = Counter(name for trace in results.traces for name in trace.loaded)
    by_skill = grouped(results.verdicts, lambda verdict: verdict.skill)
    unproven = all(map(absence_doubt, results.traces)) or any(problem.unread for problem in results.problems)

    def of(skill: SkillResult) -> SkillFigures:
        by_id = grouped(by_skill[skill.name], lambda verdict: verdict.constraint)
        constraints = tuple(ConstraintFigures(c, Tally.of(by_id[c.id]), by_id[c.id]) for c in skill.constraints)
        loads = runs[skill.name]
        return SkillFigures(skill, loads, constraints, Tally.of(by_skill[skill.name]), unproven and not loads)

    return tuple(map(of, results.skills))


def load_figures(results: Results) -> tuple[LoadFigures, ...]:
    skills = {skill.name: skill for skill in results.skills}
    by_load = grouped(results.verdicts, lambda verdict: (verdict.trace, verdict.skill))
    return tuple(
        LoadFigures(trace, skills[name], Tally.of(by_load[trace.id, name]), by_load[trace.id, name])
        for trace in results.traces
        for name in trace.loaded
    )


def task_success(traces: Iterable[TraceResult]) -> Share:
    """Of the runs whose outcome is recorded. It is never mixed with coverage."""
    outcomes = [trace.run.succeeded for trace in traces if trace.run.succeeded is not None]
    return Share.exactly(sum(outcomes), len(outcomes))


def evaluation(results: Results, loads: Sequence[LoadFigures], tally: Tally, expected: Share) -> Evaluation:
    shortfalls = Counter(filter(None, (load.shortfall for load in loads)))
    reasons = Counter(v.reason for v in results.verdicts if v.verdict in ("unjudged", "no_evidence"))
    choices = [load.selection for trace in results.traces for load in trace.loads if load.status == "loaded"]
    unknown = Counter(bool(absence_doubt(trace)) for trace in results.traces if not trace.loaded)
    return Evaluation(
        traces=len(results.traces),
        unread=len({problem.file for problem in results.problems if problem.unread}),
        loaded_nothing=unknown[False],
        loading_unknown=unknown[True],
        expected=expected,
        judgeable=Share.exactly(len(loads) - shortfalls.total(), len(loads)),
        judged=tally.judged,
        selection=Share.exactly(sum(bool(choice and choice.answer != "unjudged") for choice in choices), len(choices)),
        missed_judged=Share.exactly(sum(not trace.missed_unjudged for trace in results.traces), len(results.traces)),
        load_shortfalls=dict(shortfalls.most_common()),
        pair_shortfalls=dict(reasons.most_common()),
    )
