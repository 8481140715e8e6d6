"""Joining results: those of single files within one check, and those of whole shards, in the same way."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from skillcov.analysis.figures import grouped
from skillcov.errors import UsageError
from skillcov.model.case import Case
from skillcov.model.results import (
    FORMAT,
    NO_JUDGE,
    OTHER_VERSION,
    Agreement,
    Results,
    SkillResult,
    Spend,
    TraceResult,
    Verdict,
)
from skillcov.model.trace import Problem
from skillcov.version import __version__


class _Judged(Struct, frozen=True):
    trace: TraceResult
    verdicts: Sequence[Verdict]
    versions: dict[str, SkillResult]
    """The skills that the verdicts were reached against, where the part held them."""

    @property
    def fullness(self) -> tuple[bool, int, int, int]:
        unjudged = sum(verdict.verdict == "unjudged" for verdict in self.verdicts)
        return self.trace.whole, -len(self.trace.blind), self.trace.events, -unjudged


def merge(parts: Iterable[Results]) -> Results:
    """One result in which each trace counts once. The gates are those of the first part."""
    first: Results | None = None
    runs: dict[str, _Judged] = {}
    versions: dict[tuple[str, str], list[SkillResult]] = {}
    cases: dict[str, Case] = {}
    problems: set[Problem] = set()
    agreements: set[Agreement] = set()
    spend: list[Spend] = []
    passed_over = 0
    for part in parts:
        first = first or part
        if part.loads_only != first.loads_only:
            raise UsageError(
                "results of `loads` and of `check` cannot be combined", remedy="Run `check` on each shard."
            )
        used = {one.name: _shared_copy(one, versions.setdefault((one.name, one.text), [])) for one in part.skills}
        verdicts = grouped(part.verdicts, lambda verdict: verdict.trace)
        for trace in part.traces:
            new = _Judged(trace, verdicts[trace.id], used)
            old = runs.setdefault(trace.id, new)
            if old is not new and (new.fullness, old.trace.path) > (old.fullness, trace.path):
                runs[trace.id] = new
        for case in part.cases:
            if cases.setdefault(case.id, case) != case:
                raise UsageError(f"the results hold two different cases `{case.id}`", remedy="Use one cases file.")
        problems.update(part.problems)
        agreements.update(part.agreements)
        spend += part.spend
        passed_over += part.passed_over
    if first is None:
        raise UsageError("there are no results to combine", remedy="Name at least one file.")
    by_name = grouped((skill for alike in versions.values() for skill in alike), lambda skill: skill.name)
    skills = {name: _chosen(found) for name, found in sorted(by_name.items())}
    ordered = sorted(runs.values(), key=lambda run: (run.trace.path, run.trace.run.started, run.trace.id))
    return Results(
        format=FORMAT,
        version=__version__,
        traces=tuple(run.trace for run in ordered),
        skills=tuple(skills.values()),
        verdicts=tuple(verdict for run in ordered for verdict in _against_chosen(run, skills)),
        loads_only=first.loads_only,
        gates=first.gates,
        cases=tuple(cases.values()),
        problems=tuple(sorted(problems, key=lambda problem: (problem.file, problem.line, problem.message))),
        passed_over=passed_over,
        agreements=tuple(sorted(agreements, key=lambda agreement: (agreement.judge, agreement.low))),
        spend=tuple(_total(entries) for _, entries in sorted(grouped(spend, lambda entry: entry.judge).items())),
    )


def _shared_copy(skill: SkillResult, known: list[SkillResult]) -> SkillResult:
    if skill not in known:
        known.append(skill)
    return known[known.index(skill)]


def _chosen(versions: Sequence[SkillResult]) -> SkillResult:
    """The file if one was given, else the fullest text that any trace held."""
    given = [skill for skill in versions if skill.path]
    if any((skill.text, skill.constraints) != (given[0].text, given[0].constraints) for skill in given):
        raise UsageError(
            f"the results hold different versions of the skill {given[0].name} or of its constraints",
            remedy="Check each shard against the same skills, or compare the two with `skillcov diff`.",
        )
    return max(given or versions, key=lambda skill: (len(skill.text), skill.text, skill.path))


def _against_chosen(run: _Judged, skills: dict[str, SkillResult]) -> Iterator[Verdict]:
    """The run's verdicts, restated for the chosen version of each skill whose text it held differently."""
    by_skill = grouped(run.verdicts, lambda verdict: verdict.skill)
    for name in sorted({*by_skill, *run.trace.loaded}):
        used = run.versions.get(name)
        if used is None or used.constraints == skills[name].constraints:
            yield from by_skill[name]
            continue
        by_id = {verdict.constraint: verdict for verdict in by_skill[name]}
        by_rule = {(c.when, c.shall): by_id[c.id] for c in used.constraints if c.id in by_id}
        absent = Verdict(
            trace=run.trace.id, skill=name, constraint="", verdict="unjudged", reason=OTHER_VERSION, judge=NO_JUDGE
        )
        for constraint in skills[name].constraints:
            yield replace(by_rule.get((constraint.when, constraint.shall), absent), constraint=constraint.id)


def _total(entries: Sequence[Spend]) -> Spend:
    costs = [entry.cost for entry in entries if entry.cost is not None]
    counts = ("requests", "cached", "failed", "input_tokens", "output_tokens")
    return Spend(
        judge=entries[0].judge,
        cost=sum(costs) if len(costs) == len(entries) else None,
        **{name: sum(getattr(entry, name) for entry in entries) for name in counts},
    )
