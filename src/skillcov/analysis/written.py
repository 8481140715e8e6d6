"""The cases' written expectations, shaped like skills so that reports show both in one way."""

from msgspec.structs import replace

from skillcov.analysis.figures import ConstraintFigures, SkillFigures, grouped
from skillcov.analysis.shares import Tally
from skillcov.analysis.summary import Analysis
from skillcov.model.case import Case
from skillcov.model.results import SkillResult


def written_expectations(analysis: Analysis) -> list[SkillFigures]:
    """One for each case that has expectations, whether or not a run matched it. Each expectation is a line."""
    by_id = grouped(analysis.expectations, lambda verdict: verdict.constraint)

    def of(case: Case) -> SkillFigures:
        constraints = tuple(replace(rule, shall=" ".join(rule.shall.split())) for rule in case.constraints)
        verdicts = [verdict for constraint in constraints for verdict in by_id[constraint.id]]
        return SkillFigures(
            SkillResult(name=f"case {case.id}", constraints=constraints, text="\n".join(c.shall for c in constraints)),
            len({verdict.trace for verdict in verdicts}),
            tuple(ConstraintFigures(c, Tally.of(by_id[c.id]), by_id[c.id]) for c in constraints),
            Tally.of(verdicts),
        )

    return [of(case) for case in analysis.results.cases if case.expectations]
