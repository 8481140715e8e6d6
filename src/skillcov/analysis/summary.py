"""The one analysis that every report draws on."""

from msgspec import Struct
from msgspec.structs import replace

from skillcov.analysis.expected_loads import ExpectedLoads
from skillcov.analysis.figures import Evaluation, LoadFigures, SkillFigures, evaluation, load_figures, skill_figures
from skillcov.analysis.gate import Decision, decide
from skillcov.analysis.shares import NOTHING, Share, Tally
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
    def coverage(self) -> Share:
        """Over the skills given or, when none was, over those found in the traces."""
        given = [figures for figures in self.skills if figures.skill.path]
        return sum((figures.coverage for figures in given or self.skills), NOTHING)

    @property
    def pair_coverage(self) -> Share:
        return sum((figures.tally.pair_coverage for figures in self.skills), NOTHING)

    @property
    def task_success(self) -> Share:
        """Of the runs whose outcome is recorded. It is never mixed with coverage."""
        outcomes = [trace.run.succeeded for trace in self.results.traces if trace.run.succeeded is not None]
        return Share(sum(outcomes), sum(outcomes), len(outcomes))


def analyse(stored: Results) -> Analysis:
    baseline = {trace.id: trace for trace in stored.traces if trace.run.baseline}
    results = stored
    if baseline:
        traces = tuple(trace for trace in stored.traces if trace.id not in baseline)
        results = replace(stored, traces=traces, verdicts=tuple(v for v in stored.verdicts if v.trace not in baseline))
    skills = skill_figures(results.skills, results.traces, results.verdicts)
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
