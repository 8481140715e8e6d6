"""Skill coverage as runs are added: a curve that has gone flat says that more of the same runs will not help."""

from skillcov.analysis.figures import grouped
from skillcov.analysis.run_coverage import Union, load_coverage
from skillcov.analysis.shares import Share
from skillcov.analysis.summary import Analysis


def growth(analysis: Analysis) -> list[tuple[int, Share]]:
    """The coverage after so many runs, oldest first: at the start, wherever it changes, and at the end."""
    counted = {figures.skill.name for figures in analysis.counted_skills}
    loads = grouped((load for load in load_coverage(analysis) if load.skill in counted), lambda load: load.trace.id)
    traces = sorted(analysis.results.traces, key=lambda trace: (trace.run.started, trace.path, trace.id))
    union = Union()
    unknown = sum(figures.coverage.total for figures in analysis.counted_skills if figures.loading_unknown)
    share = Share(0, unknown, analysis.coverage.total)
    points = [(0, share)]
    for runs, trace in enumerate(traces, 1):
        for load in loads[trace.id]:
            share += Share(*union.add(load), 0)
        if share != points[-1][1] or runs == len(traces):
            points.append((runs, share))
    return points
