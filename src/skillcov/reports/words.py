"""The figures and sentences that several reports share, so that they cannot disagree."""

from skillcov.analysis import Analysis, ConstraintFigures, Decision, Share, SkillFigures, Tally
from skillcov.model.results import Results, TraceResult, Verdict
from skillcov.model.skill import Constraint

STANDINGS = {
    "violated": "violated",
    "followed": "followed",
    "not_triggered": "not triggered",
    "no_evidence": "no evidence",
    "unjudged": "unjudged",
    "never_loaded": "never loaded",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place(path: str, line: int = 0) -> str:
    return f"{path}:{line}" if line else path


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
    loaded = evaluation.traces - evaluation.loaded_nothing - evaluation.loading_unknown
    return {
        "Expected loads observed": evaluation.expected,
        "Runs that loaded a skill": Share(loaded, loaded + evaluation.loading_unknown, evaluation.traces),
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


def ungated(analysis: Analysis) -> str:
    """Beside a pass: what went wrong that no gate was set on. It starts with a space, if there is any."""
    gates = analysis.results.gates
    unkept = sum(verdict.verdict != "followed" for verdict in analysis.expectations)
    violations = sum(figures.tally.violated for figures in analysis.skills)
    found = [
        *([counted(violations, "violation")] if violations and not gates.min_following else []),
        *([f"{counted(unkept, 'written expectation')} not shown to be met"] if unkept else []),
    ]
    if analysis.decision.outcome != "passed" or gates.max_violations is not None or not found:
        return ""
    return f" No gate looked at {' or '.join(found)}: add --min-judged and --max-violations."


def without_loads(analysis: Analysis) -> list[str]:
    """The runs that loaded nothing, apart from those that cannot show it."""
    evaluation = analysis.evaluation
    runs = {"loaded nothing": evaluation.loaded_nothing, "may have loaded a skill unseen": evaluation.loading_unknown}
    return [f"{counted(count, 'run')} {what}" for what, count in runs.items() if count]


def by_need(analysis: Analysis) -> list[SkillFigures]:
    """The given skills first, and the most violated and most used among them."""
    return sorted(analysis.skills, key=lambda f: (not f.skill.path, -f.tally.violated, -f.runs, f.skill.name))


def skill_counts(figures: SkillFigures) -> tuple[str, ...]:
    """Runs, rules, coverage, and the verdicts: followed, violated, not triggered and undecided."""
    tally = figures.tally
    rules = f"{len(figures.constraints):,}" if figures.skill.text else "?"
    verdicts = (tally.followed, tally.violated, tally.not_triggered, tally.undecided)
    return f"{figures.runs:,}", rules, str(figures.coverage), *(f"{n:,}" if tally.pairs else "-" for n in verdicts)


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
