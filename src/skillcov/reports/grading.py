"""skill-creator's grading.json. Its `passed` is true or false, so what was not judged is false and says why."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from skillcov.analysis import Analysis, SkillFigures
from skillcov.analysis.written import written_expectations
from skillcov.masking import one_line
from skillcov.reports import words
from skillcov.reports.words import place

_GATE_STATES = {"held": "passed", "failed": "failed", "incomplete": "unjudged"}


class _Grade(NamedTuple):
    text: str
    status: str
    evidence: str


def render(analysis: Analysis) -> str:
    grades = list(_grades(analysis))
    counts = Counter(grade.status for grade in grades)

    def rate(count: int) -> float | None:
        return count * 10_000 // len(grades) / 10_000 if grades else None

    expectations = [
        {
            "text": one_line(text),
            "passed": status == "passed",
            "evidence": ("NOT JUDGED: " if status == "unjudged" else "") + one_line(evidence),
            "status": status,
        }
        for text, status, evidence in grades
    ]
    summary = {
        **{status: counts[status] for status in _GATE_STATES.values()},
        "total": len(grades),
        "pass_rate": rate(counts["passed"]),
        "pass_rate_at_most": rate(counts["passed"] + counts["unjudged"]),
    }
    figures = {name: str(share) for name, share in words.headline(analysis).items()}
    return json.dumps({"expectations": expectations, "summary": summary, "skillcov": figures}, indent=1) + "\n"


def _grades(analysis: Analysis) -> Iterator[_Grade]:
    evidence = words.Evidence(analysis.results)
    cases = written_expectations(analysis)
    for case in cases:
        if not case.runs:
            yield from (_Grade(c.shall, "unjudged", "no run was judged for this case") for c in case.skill.constraints)
        yield from _verdicts(case, evidence, "")
    if not cases:
        for skill in analysis.skills:
            if skill.runs and not skill.constraints:
                yield _Grade(f"{skill.skill.name} is followed", "unjudged", "no rule of this skill was judged")
            yield from (g for g in _verdicts(skill, evidence, f"{skill.skill.name}: ") if g.status)
    if analysis.decision.misuse:
        yield _Grade("The gates can be used", "unjudged", analysis.decision.misuse)
    for item in analysis.decision.items:
        yield _Grade(item.gate, _GATE_STATES[item.state], f"{place(item.subject, item.line)}: {item.detail}")


def _verdicts(skill: SkillFigures, evidence: words.Evidence, prefix: str) -> Iterator[_Grade]:
    # A skill's rule whose condition never arose expects nothing of the run. A case's expectation was meant to arise.
    statuses = {"followed": "passed", "violated": "failed", "not_triggered": "" if prefix else "unjudged"}
    for rule in skill.constraints:
        for verdict in rule.verdicts:
            grounds = f"{words.STANDINGS[verdict.verdict]}, {evidence.of(verdict)}"
            yield _Grade(prefix + words.sentence(rule.constraint), statuses.get(verdict.verdict, "unjudged"), grounds)
