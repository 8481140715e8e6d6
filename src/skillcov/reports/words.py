"""The figures and sentences that several reports share, so that they cannot disagree."""

from skillcov.analysis import Analysis, ConstraintFigures, Decision, Share, Tally
from skillcov.model.results import Results, TraceResult, Verdict
from skillcov.model.skill import Constraint
from skillcov.reports.terminal_text import place

STANDINGS = {
    "violated": "violated",
    "followed": "followed",
    "not_triggered": "not triggered",
    "no_evidence": "no evidence",
    "unjudged": "unjudged",
    "never_loaded": "never loaded",
}


def headline(analysis: Analysis) -> dict[str, Share]:
    return {
        "Skill coverage": analysis.coverage,
        "Pair coverage": analysis.pair_coverage,
        "Following": analysis.tally.following,
        "Pairs judged": analysis.evaluation.judged,
        "Task success": analysis.task_success,
    }


def funnel(analysis: Analysis) -> dict[str, Share]:
    evaluation = analysis.evaluation
    loaded = evaluation.traces - evaluation.loaded_nothing
    return {
        "Expected loads observed": evaluation.expected,
        "Runs that loaded a skill": Share(loaded, loaded, evaluation.traces),
        "Loads with enough record to judge": evaluation.judgeable,
        "Pairs judged": evaluation.judged,
    }


def outcome(decision: Decision) -> tuple[str, str]:
    """A word, and what it means."""
    return {
        "passed": ("Passed", "Every gate holds, even with all that is undecided counted against it."),
        "failed": ("Failed", "A gate fails, even with all that is undecided counted for it."),
        "incomplete": ("Incomplete", "Not enough was seen or judged to decide."),
        "misused": ("Wrong usage", "A gate cannot be used as it is written."),
        "reported": ("Report only", "No gate was set."),
    }[decision.outcome]


def sentence(constraint: Constraint) -> str:
    return constraint.shall if constraint.when in constraint.shall else f"{constraint.shall}, when {constraint.when}"


def counts(tally: Tally) -> str:
    """Such as `2 violated, 5 followed`."""
    found = ((getattr(tally, name, 0), words) for name, words in STANDINGS.items())
    return ", ".join(f"{count:,} {words}" for count, words in found if count) or "no run"


def with_verdict(rule: ConstraintFigures, *outcomes: str) -> list[Verdict]:
    return [verdict for verdict in rule.verdicts if verdict.verdict in outcomes]


class Evidence:
    """Says where a verdict's grounds are."""

    def __init__(self, results: Results) -> None:
        self.traces: dict[str, TraceResult] = {trace.id: trace for trace in results.traces}

    def source(self, verdict: Verdict) -> tuple[str, int]:
        """A file, and its line or 0."""
        path = self.traces[verdict.trace].path
        return (verdict.evidence[0].file or path, verdict.evidence[0].line) if verdict.evidence else (path, 0)

    def of(self, verdict: Verdict) -> str:
        grounds = (verdict.reason, *(citation.quote for citation in verdict.evidence[:1]))
        return ": ".join(filter(None, (place(*self.source(verdict)), *grounds)))
