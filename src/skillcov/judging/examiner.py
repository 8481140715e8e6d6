"""The work on one source of traces, which is the same in this process, in a pool and on a cluster."""

from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from skillcov.cases import CaseMatcher
from skillcov.errors import UsageError
from skillcov.judging.job import Job
from skillcov.loads import LoadFinder
from skillcov.masking import excerpt, masked
from skillcov.model.results import FORMAT, Results, SkillResult, TraceResult, Verdict
from skillcov.model.trace import Problem, Trace
from skillcov.traces import ReadOptions, Source, read
from skillcov.traces.urls import shown
from skillcov.version import __version__

if TYPE_CHECKING:
    from skillcov.judging.assessor import Assessor

EMPTY = Results(format=FORMAT, version=__version__, traces=(), skills=(), verdicts=())


class Examined(NamedTuple):
    parts: list[Results]
    """To be merged. They leave out the given skills, which would be the same in each."""
    dates: dict[str, bool]
    """For each run's start, whether it was too old."""


def unread(job: Job, source: Source, code: str, message: str) -> Results:
    """A fault of ours on one file must cost neither the others nor the gate."""
    problem = Problem(code=code, file=shown(source.path), message=shown(message), unread=True, named=True)
    return replace(EMPTY, loads_only=job.loads_only, problems=(masked(problem),))


class Examiner:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._options = ReadOptions(load_tools=job.load_tools, loads_only=job.loads_only and not job.cases)
        self._empty = replace(EMPTY, loads_only=job.loads_only)
        self._since = job.since.astimezone() if job.since else None
        self._given = {skill.name for skill in job.skills}
        self._finder = LoadFinder(job.skills)
        self._matcher = CaseMatcher(job.cases)

    @cached_property
    def _assessor(self) -> "Assessor":
        from skillcov.judging.assessor import Assessor  # brings in the parsers, which `loads` and a rerun do without

        return Assessor(self._job)

    def examine(self, source: Source) -> Examined:
        try:
            reading = read(source, self._options)
            dates = {trace.run.started: self.too_old(trace.run.started) for trace in reading.traces}
            parts = [self._part(trace) for trace in reading.traces if not dates[trace.run.started]]
            if reading.problems or reading.passed_over:
                problems = masked(tuple(reading.problems))
                parts.append(replace(self._empty, problems=problems, passed_over=reading.passed_over))
            return Examined(parts, dates)
        except UsageError:
            raise
        except Exception as error:
            message = f"skillcov failed on this file ({excerpt(shown(repr(error)))}). Please report it as a bug."
            return Examined([unread(self._job, source, "internal-error", message)], {})

    def too_old(self, started: str) -> bool:
        try:
            return self._since is not None and datetime.fromisoformat(started).astimezone() < self._since
        except (ValueError, OverflowError):  # a run of unknown date is kept
            return False

    def _part(self, trace: Trace) -> Results:
        case = self._matcher.match(trace)
        result = TraceResult(
            id=trace.id,
            path=trace.path,
            format=trace.format,
            ending=trace.ending,
            loads=self._finder.find(trace),
            missed=(),
            missed_unjudged="only loads were looked at",
            run=masked(trace.run),
            blind=tuple(sorted(trace.blind)),
            case=case.id if case else "",
            offered=None if trace.catalog is None else tuple(offer.name for offer in trace.catalog),
            rejected=masked(trace.rejected),
        )
        verdicts: list[Verdict] = []
        if not self._job.loads_only:
            result, verdicts, skills = self._assessor.assess(trace, result)
        else:
            skills = [SkillResult(name=masked(n), constraints=()) for n in result.loaded if n not in self._given]
        result = replace(result, loads=tuple(masked(replace(load, body="")) for load in result.loads))
        return replace(self._empty, traces=(result,), skills=tuple(skills), verdicts=tuple(verdicts))
