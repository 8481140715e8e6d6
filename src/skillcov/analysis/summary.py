"""The one analysis that every report draws on."""

from msgspec import Struct
from msgspec.structs import replace

from skillcov.analysis.expected_loads import ExpectedLoads
from skillcov.analysis.figures import (
    Evaluation,
    LoadFigures,
    SkillFigures,
    evaluation,
    load_figures,
    skill_figures,
    task_success,
)
from skillcov.analysis.gate import Decision, decide
from skillcov.analysis.shares import Share, Tally, total
from skillcov.analysis.verdict_gates import verdict_items
from skillcov.model.results import Results, Verdict


class Analysis(Struct, frozen=True, kw_only=True):
    stored: Results
    """As saved, baseline runs included."""
    results: Results
    """Without baseline runs: what the figures are about."""
    skills: tuple[SkillFigures, ...]
    loads: tuple[LoadFigures, ...]
    expectations: tuple[Verdict, ...]
    """Verdicts on the cases' written expectations."""
    tally: Tally
    """Of all verdicts, those on expectations included."""
    evaluation: Evaluation
    decision: Decision

    @property
    def counted_skills(self) -> tuple[SkillFigures, ...]:
        """What `coverage` is about: the skills given or, when none was, those found in the traces."""
        return tuple(figures for figures in self.skills if figures.skill.path) or self.skills

    @property
    def coverage(self) -> Share:
        return total(figures.coverage for figures in self.counted_skills)

    @property
    def pair_coverage(self) -> Share:
        return total(figures.tally.pair_coverage for figures in self.skills)

    @property
    def task_success(self) -> Share:
        return task_success(self.results.traces)


def analyse(stored: Results) -> Analysis:
    baseline = {trace.id: trace for trace in stored.traces if trace.run.baseline}
    results = stored
    if baseline:
        traces = tuple(trace for trace in stored.traces if trace.id not in baseline)
        results = replace(stored, traces=traces, verdicts=tuple(v for v in stored.verdicts if v.trace not in baseline))
    skills = skill_figures(results)
    loads = load_figures(results)
    tally = Tally.of(results.verdicts)
    expected = ExpectedLoads(results)
    items = (*expected.items(), *verdict_items(results, skills, loads, tally))
    return Analysis(
        stored=stored,
        results=results,
        skills=skills,
        loads=loads,
        expectations=tuple(verdict for verdict in results.verdicts if not verdict.skill),
        tally=tally,
        evaluation=evaluation(results, loads, tally, expected.observed()),
        decision=decide(results, items, list(baseline.values()), expected.unknown_forbidden()),
    )
