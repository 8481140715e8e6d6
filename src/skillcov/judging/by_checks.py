"""The judge that needs no model: a skill's checks, run on one trace."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from skillcov.checks import Record, compile_check, evaluate, parse_check
from skillcov.judging.evidence import cite
from skillcov.loads import missing_lines
from skillcov.masking import excerpt, masked
from skillcov.model.activity import Activity
from skillcov.model.case import Case
from skillcov.model.load import Load
from skillcov.model.results import CHECKS, NO_JUDGE, OTHER_VERSION, SkillResult, Verdict
from skillcov.model.skill import Constraint, ConstraintSet, Skill
from skillcov.model.trace import Trace

NO_CHECK = "no check could be made from the rule's text"
STALE = "the rule's text is no longer in the skill"
UNOPENED = "the rule is in a reference file that the agent never opened, so it may not apply"

START = Load(skill="", status="loaded", route="preload", event=0, line=0)
"""Stands for a load where rules bind from a run's start: a case's expectations, and a baseline run."""


def with_checks(skill: Skill, rules: ConstraintSet) -> ConstraintSet:
    """`rules` with a compiled check wherever nobody wrote one."""
    compiled = (c if c.check else replace(c, check=compile_check(c, skill)) for c in rules.constraints)
    return replace(rules, constraints=tuple(compiled))


def skill_result(skill: Skill, rules: ConstraintSet) -> SkillResult:
    cited_files = {constraint.file for constraint in rules.constraints}
    result = SkillResult(
        name=skill.name,
        constraints=rules.constraints,
        text=skill.text,
        path=skill.path,
        aliases=skill.aliases,
        references=tuple(document for document in skill.references if document.file in cited_files),
        constraints_path=rules.path,
        stale=rules.stale,
    )
    return masked(result)


class Rulebook:
    """A skill's constraints, with their checks ready to run."""

    def __init__(self, skill: Skill, rules: ConstraintSet) -> None:
        self.skill = skill
        self.rules = rules
        self._checks = [(c, parse_check(c.check) if c.check else None, _lines(c)) for c in rules.constraints]

    @classmethod
    def of_case(cls, case: Case) -> "Rulebook":
        skill = Skill(name="", text="\n".join(" ".join(text.split()) for text in case.expectations))
        return cls(skill, with_checks(skill, ConstraintSet(constraints=case.constraints)))

    def judge(self, trace: Trace, activity: Activity, record: Record, loads: Sequence[Load]) -> Iterator[Verdict]:
        """A verdict for each constraint, given the trace's successful loads of this skill."""
        recorded = [missing_lines(self.skill, load) for load in loads if load.body] if self.skill.path else []
        missing = frozenset.intersection(*recorded) if recorded else frozenset()
        partial = all(load.seen is not None for load in loads)
        seen = {line for load in loads for first, last in load.seen or () for line in range(first, last + 1)}
        read_paths = [use.path for use in activity.files if use.mode == "read"]
        opened = {d.file for d in self.skill.references if any(path.endswith(d.file) for path in read_paths)}
        for constraint, check, spans in self._checks:
            verdict = Verdict(trace=trace.id, skill=self.skill.name, constraint=constraint.id, verdict="unjudged")
            if constraint.id in self.rules.stale:
                yield replace(verdict, reason=STALE, judge=NO_JUDGE)
                continue
            # A rule that is stated in several places was in force if any of them was there.
            if missing and spans and not constraint.file and all(span & missing for span in spans):
                yield replace(verdict, reason=OTHER_VERSION, judge=NO_JUDGE)
                continue
            if constraint.file:
                unread = constraint.file not in opened and loads[0] is not START
            else:
                unread = partial and bool(spans) and not any(span & seen for span in spans)
            if check is None:
                yield replace(verdict, reason=NO_CHECK, judge=CHECKS, unread=unread)
                continue
            finding = evaluate(check, record, loads[0])
            if finding.verdict == "violated" and constraint.file and unread and not self.rules.path:
                yield replace(verdict, reason=UNOPENED, judge=CHECKS, unread=True)
                continue
            quotes = dict(zip(finding.events, finding.quotes, strict=False))
            evidence = tuple(cite(trace, event, quotes.get(event, "")) for event in finding.events)
            reason = excerpt(finding.reason, 300)
            yield replace(
                verdict, verdict=finding.verdict, reason=reason, judge=CHECKS, evidence=evidence, unread=unread
            )


def _lines(constraint: Constraint) -> list[frozenset[int]]:
    return [frozenset(range(first, last + 1)) for first, last in constraint.spans]
