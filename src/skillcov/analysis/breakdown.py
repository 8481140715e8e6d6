"""The benchmark designer's tables: coverage by agent and model, outcome, task and skill, with intervals."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from skillcov.analysis.figures import SkillFigures, grouped, task_success
from skillcov.analysis.intervals import Interval, bootstrap, wilson_around
from skillcov.analysis.run_coverage import LoadCoverage, Union, load_coverage
from skillcov.analysis.shares import Share, total
from skillcov.analysis.summary import Analysis
from skillcov.model.results import TraceResult

NOT_RECORDED = "(not recorded)"
_OUTCOMES = {True: "succeeded", False: "failed", None: NOT_RECORDED}
_BAND_WIDTH = 20


class Estimate(Struct, frozen=True):
    share: Share
    interval: Interval | None


class Row(Struct, frozen=True, kw_only=True):
    label: str
    runs: int
    loaded: int
    """Runs that loaded a skill."""
    coverage: Estimate
    pair_coverage: Estimate
    judged: Share
    violated: Share
    """Of pairs; at the most, all the undecided ones too."""
    task_success: Estimate


class Table(Struct, frozen=True):
    by: str
    rows: tuple[Row, ...]


class Band(Struct, frozen=True):
    label: str
    skills: Estimate
    """Sure: the skill's whole range lies in the band. Possible: its range reaches into it."""


class Breakdown(Struct, frozen=True):
    tables: tuple[Table, ...]
    bands: tuple[Band, ...]


def breakdown(analysis: Analysis) -> Breakdown:
    loads = load_coverage(analysis)
    by_trace = grouped(loads, lambda load: load.trace.id)
    by_skill = grouped(loads, lambda load: load.skill)
    skills = {figures.skill.name: figures for figures in analysis.skills}
    task_skills = {task: {x.skill for x in own} for task, own in grouped(loads, lambda x: _task(x.trace)).items()}

    def table(by: str, key: Callable[[TraceResult], str], *, pooled: bool = False) -> Table:
        groups = grouped(analysis.results.traces, key)
        rows = []
        for label in sorted(groups, key=lambda label: (label == NOT_RECORDED, label)):
            own = [load for trace in groups[label] for load in by_trace[trace.id]]
            names = {load.skill for load in own}
            if pooled:  # an agent must not look better for passing over a skill that others loaded on the same task
                names.update(*(task_skills.get(task, ()) for task in set(map(_task, groups[label])) if task))
            rows.append(_row(label, groups[label], own, [skills[name] for name in names]))
        return Table(by, tuple(rows))

    skill_rows = (_row(name, [x.trace for x in by_skill[name]], by_skill[name], [skills[name]]) for name in skills)
    tables = (
        table("agent and model", agent_and_model, pooled=True),
        table("outcome", lambda trace: _OUTCOMES[trace.run.succeeded]),
        table("task", lambda trace: _task(trace) or NOT_RECORDED),
        Table("skill", tuple(skill_rows)),
    )
    return Breakdown(tables, tuple(_bands([figures.coverage for figures in analysis.counted_skills])))


def agent_and_model(trace: TraceResult) -> str:
    return " / ".join(filter(None, (trace.run.agent, trace.run.model))) or NOT_RECORDED


def _task(trace: TraceResult) -> str:
    return trace.run.task or trace.case


def _row(
    label: str, traces: Sequence[TraceResult], loads: Sequence[LoadCoverage], scope: Sequence[SkillFigures]
) -> Row:
    union = Union(loads)
    skills = [union.share(figures) for figures in scope]
    coverage = total(skills)
    rules = [Share(int(n < coverage.sure), int(n < coverage.possible), 1) for n in range(coverage.total)]
    runs: dict[tuple[str, str], Share] = {}
    for load in loads:
        key, share = (_task(load.trace), load.trace.id), load.tally.pair_coverage
        runs[key] = runs[key] + share if key in runs else share
    # Runs of one task are alike, as are rules of one skill. So the larger unit is drawn wherever there are enough.
    tasks = grouped(runs, lambda key: key[0] or key).values()
    by_task = (
        bootstrap((total(map(runs.__getitem__, keys)) for keys in tasks), "tasks") if len(tasks) < len(runs) else None
    )
    pairs = total(runs.values())
    decided = sum(load.tally.covered + load.tally.not_triggered for load in loads)
    violated = sum(load.tally.violated for load in loads)
    return Row(
        label=label,
        runs=len(traces),
        loaded=len(runs),
        coverage=Estimate(coverage, bootstrap(skills, "skills") or bootstrap(rules, "rules")),
        pair_coverage=Estimate(pairs, by_task or bootstrap(runs.values(), "runs")),
        judged=Share.exactly(decided, pairs.total),
        violated=Share(violated, violated + pairs.total - decided, pairs.total),
        task_success=_success(traces),
    )


def _success(traces: Sequence[TraceResult]) -> Estimate:
    share = task_success(traces)
    return Estimate(share, wilson_around(share, "runs") if share.total else None)


def _bands(skills: Sequence[Share]) -> Iterator[Band]:
    last = 100 // _BAND_WIDTH - 1

    def reach(share: Share) -> list[int]:
        counts = range(share.sure, share.possible + 1) if share.total else ()
        return sorted({min(last, count * 100 // (share.total * _BAND_WIDTH)) for count in counts})

    def band(label: str, members: Sequence[Share]) -> Band:
        return Band(label, Estimate(total(members), bootstrap(members, "skills")))

    reaches = list(map(reach, skills))
    for number in range(last + 1):
        start = number * _BAND_WIDTH
        label = f"{start} to {'' if number == last else 'under '}{start + _BAND_WIDTH}%"
        yield band(label, [Share(int(bands == [number]), int(number in bands), 1) for bands in reaches])
    if not all(reaches):
        yield band("no rules", [Share(int(not bands), int(not bands), 1) for bands in reaches])
