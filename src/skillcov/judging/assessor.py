"""Everything past loading that can be said of one trace without a model."""

from functools import lru_cache

from msgspec.structs import replace

from skillcov.activity import observe
from skillcov.checks import Record
from skillcov.constraints import constraints_for
from skillcov.judging.by_checks import START, Rulebook, skill_result, with_checks
from skillcov.judging.evidence import timeline
from skillcov.judging.job import Job
from skillcov.judging.selection import Selector
from skillcov.masking import excerpt, masked
from skillcov.model.load import Load
from skillcov.model.results import SkillResult, TraceResult, Verdict
from skillcov.model.skill import ConstraintSet, Skill
from skillcov.model.trace import Trace
from skillcov.skills import skill_from_body


class Assessor:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._given = {skill.name: Rulebook(skill, job.rules[skill.name]) for skill in job.skills}
        self._expectations = {case.id: Rulebook.of_case(case) for case in job.cases if case.expectations}
        self._selector = Selector(job.skills)
        self._recovered = lru_cache(maxsize=256)(self._recover)

    def assess(self, trace: Trace, result: TraceResult) -> tuple[TraceResult, list[Verdict], list[SkillResult]]:
        """Also gives the skills that were not given, as this trace held them."""
        books: list[tuple[Rulebook, list[Load]]] = []
        recovered = []
        for name in result.loaded:
            loads = [load for load in result.loads if load.skill == name and load.status == "loaded"]
            book = self._given.get(name)
            if book is None:
                book, stored = self._recovered(name, max((load.body for load in loads), key=len))
                recovered.append(stored)
            books.append((book, loads))
        if trace.run.baseline:
            books += [(book, [START]) for name, book in self._given.items() if name not in result.loaded]
        if result.case in self._expectations:
            books.append((self._expectations[result.case], [START]))
        verdicts: list[Verdict] = []
        if books:
            activity = observe(trace)
            record = Record(trace, activity)
            verdicts = [verdict for book, loads in books for verdict in book.judge(trace, activity, record, loads)]
        selected = self._selector.judge(trace, result.loads)
        result = replace(
            result,
            loads=selected.loads,
            missed=masked(selected.missed),
            missed_reasons=masked(selected.missed_reasons),
            missed_unjudged=selected.missed_unjudged,
            loading_none=masked(selected.loading_none),
            request=excerpt(trace.request, 300),
            events=len(trace.events),
            timeline=timeline(trace, result.loads, verdicts),
        )
        return result, verdicts, recovered

    def _recover(self, name: str, body: str) -> tuple[Rulebook, SkillResult]:
        if body.strip():
            skill = skill_from_body(name, body)
            rules = with_checks(skill, constraints_for(skill, self._job.constraint_folders))
        else:
            skill, rules = Skill(name=name, text=""), ConstraintSet(constraints=())
        return Rulebook(skill, rules), skill_result(skill, rules)
