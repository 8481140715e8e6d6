"""What each run covers, in a form that is quick to unite over any group of runs."""

from collections.abc import Iterable

from msgspec import Struct

from skillcov.analysis.figures import LoadFigures, SkillFigures
from skillcov.analysis.shares import Share, Tally
from skillcov.analysis.summary import Analysis
from skillcov.model.results import TraceResult


class LoadCoverage(Struct, frozen=True, gc=False):
    trace: TraceResult
    skill: str
    tally: Tally
    sure: int
    """A bit for each constraint that the run covered."""
    possible: int
    """The same, with those left unjudged."""


class Union:
    """The constraints that some loads cover between them."""

    def __init__(self, loads: Iterable[LoadCoverage] = ()) -> None:
        self.skills: dict[str, tuple[int, int]] = {}
        for load in loads:
            self.add(load)

    def add(self, load: LoadCoverage) -> tuple[int, int]:
        """Gives how many constraints became surely, and possibly, covered."""
        sure, possible = self.skills.get(load.skill, (0, 0))
        self.skills[load.skill] = sure | load.sure, possible | load.possible
        return (load.sure & ~sure).bit_count(), (load.possible & ~possible).bit_count()

    def share(self, figures: SkillFigures) -> Share:
        if figures.loading_unknown:
            return figures.coverage
        sure, possible = self.skills.get(figures.skill.name, (0, 0))
        return Share(sure.bit_count(), possible.bit_count(), len(figures.constraints))


def load_coverage(analysis: Analysis) -> list[LoadCoverage]:
    bits = {s.name: {c.id: 1 << n for n, c in enumerate(s.constraints)} for s in analysis.results.skills}

    def of(load: LoadFigures) -> LoadCoverage:
        bit = bits[load.skill.name]
        sure = unjudged = 0
        for verdict in load.verdicts:
            if verdict.verdict == "unjudged":
                unjudged |= bit.get(verdict.constraint, 0)
            elif verdict.verdict in ("followed", "violated"):
                sure |= bit.get(verdict.constraint, 0)
        return LoadCoverage(load.trace, load.skill.name, load.tally, sure, sure | unjudged)

    return list(map(of, analysis.loads))
