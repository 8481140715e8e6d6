"""Evaluators for a Strands Evals `Experiment`, in place of its three skill evaluators of the same names.

A row passes only on a judgement. Its score is the bad end of its range, and its metadata holds the whole range.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from skillcov.analysis.shares import LEVEL_FLOORS
from skillcov.api import JudgeOptions, Recording, Report, check, check_loads
from skillcov.api.options import GateOptions, Paths, gates_from, texts
from skillcov.masking import one_line
from skillcov.model.gaps import record_gap
from skillcov.model.load import Choice
from skillcov.model.results import Level

try:
    from strands_evals.evaluators import Evaluator
    from strands_evals.types.evaluation import EvaluationData, EvaluationOutput
except ImportError as error:
    raise ImportError("These evaluators need Strands Evals. Install skillcov with its `strands` extra.") from error

INCOMPLETE = "Incomplete"


def _row(passed: bool, label: str, reason: str) -> EvaluationOutput:
    return EvaluationOutput(score=float(passed), test_pass=passed, label=label, reason=reason)


class _SkillEvaluator(Evaluator[Any, Any]):
    def __init__(self, skills: Paths | None, name: str | None) -> None:
        super().__init__(name=name)
        self.skills = list(texts(skills))

    def evaluate(self, evaluation_case: EvaluationData[Any, Any]) -> list[EvaluationOutput]:
        if evaluation_case.actual_trajectory is None:
            return [_row(False, INCOMPLETE, "the task returned no trajectory")]
        report = self._check(Recording(evaluation_case.actual_trajectory, evaluation_case.name or "case"))
        unread = [problem.message for problem in report.results.problems if problem.unread]
        if unread or not report.results.traces:
            return [_row(False, INCOMPLETE, " ".join(unread) or "the trajectory holds no run")]
        return list(self._rows(report))

    def _check(self, recording: Recording) -> Report:
        raise NotImplementedError

    def _rows(self, report: Report) -> Iterator[EvaluationOutput]:
        raise NotImplementedError


class SkillInvoked(_SkillEvaluator):
    """Whether the skill reached the agent, by any route."""

    def __init__(self, skill_name: str, name: str | None = None, *, skills: Paths | None = None) -> None:
        super().__init__(skills, name)
        self.skill_name = skill_name

    def _check(self, recording: Recording) -> Report:
        return check_loads(recording, skills=self.skills, require=self.skill_name)

    def _rows(self, report: Report) -> Iterator[EvaluationOutput]:
        labels = {"held": "Loaded", "failed": "Not Loaded", "incomplete": INCOMPLETE}
        for item in report.analysis.decision.items:
            yield _row(item.state == "held", labels[item.state], item.detail)


class SkillSelectionAccuracyEvaluator(_SkillEvaluator):
    """A row for each load and for each missed skill. A run that loaded nothing is judged on that."""

    def __init__(
        self, *, skills: Paths | None = None, judge: str | JudgeOptions | None = None, name: str | None = None
    ) -> None:
        super().__init__(skills, name)
        self.judge = judge

    def _check(self, recording: Recording) -> Report:
        return check(recording, skills=self.skills, judge=self.judge)

    def _rows(self, report: Report) -> Iterator[EvaluationOutput]:
        labels = {"yes": "Yes", "no": "No", "unjudged": INCOMPLETE}
        for trace in report.results.traces:
            choices = [(load.skill, load.selection) for load in trace.loads if load.status == "loaded"]
            for subject, found in choices or [("loading no skill", trace.loading_none)]:
                choice = found or Choice("unjudged", "not judged")
                yield _row(choice.answer == "yes", labels[choice.answer], f"{subject}: {choice.reason}")
            for name in trace.missed:
                yield _row(False, "Missed", f"{name}: {trace.missed_reasons.get(name, '')}")
            if choices and trace.missed_unjudged:
                yield _row(False, INCOMPLETE, f"missed skills: {trace.missed_unjudged}")


class SkillInstructionFollowingEvaluator(_SkillEvaluator):
    """A row for each skill loaded, on the five-level scale. A run that loaded nothing does not pass."""

    def __init__(
        self,
        *,
        skills: Paths | None = None,
        constraints: Paths | None = None,
        judge: str | JudgeOptions | None = None,
        min_following: Level = "mostly",
        name: str | None = None,
    ) -> None:
        super().__init__(skills, name)
        self.constraints = list(texts(constraints))
        self.judge = judge
        self.min_following = gates_from(GateOptions(min_following=min_following)).min_following or "mostly"

    def _check(self, recording: Recording) -> Report:
        return check(recording, skills=self.skills, constraints=self.constraints, judge=self.judge)

    def _rows(self, report: Report) -> Iterator[EvaluationOutput]:
        for load in report.analysis.loads:
            rating = load.tally.rating
            state = load.tally.following.at_least(LEVEL_FLOORS[self.min_following])
            rules = {constraint.id: one_line(constraint.shall) for constraint in load.skill.constraints}
            lines = [f"- {rules[v.constraint]}: {v.verdict}. {v.reason}" for v in load.verdicts]
            yield EvaluationOutput(
                score=rating.scores[0] if rating else 0.0,
                test_pass=state == "held",
                label=INCOMPLETE if state == "incomplete" else str(rating),
                reason="\n".join([f"{load.skill.name}: {load.shortfall or load.tally}", *lines]),
                metadata={"score_range": rating and rating.scores, "verdicts": msgspec.to_builtins(load.verdicts)},
            )
        for trace in report.results.traces:
            if doubt := record_gap(trace) or (
                "" if trace.loaded else "no skill was loaded, so there is nothing to rate"
            ):
                yield _row(False, INCOMPLETE, doubt)
