"""The main job: from traces and skills to a report."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Unpack

from msgspec.structs import replace

from skillcov.analysis.merging import merge
from skillcov.api.options import Options, gates_from, judge_from, notify_from, paths, refuse_unknown, texts
from skillcov.api.recordings import Traces, sources_of
from skillcov.api.report import Report, with_calibration
from skillcov.api.rules import prepare
from skillcov.api.workers import examine_all
from skillcov.cases import read_cases
from skillcov.errors import UsageError
from skillcov.judging.examiner import EMPTY
from skillcov.judging.job import Job
from skillcov.llm import JudgeOptions
from skillcov.masking import masked
from skillcov.model.results import Results, SkillResult
from skillcov.model.trace import Problem, Trace
from skillcov.skills import find_skills, project_skills, skill_from_body
from skillcov.traces import ReadOptions, Source, read


def check(traces: Traces | None = None, **options: Unpack[Options]) -> Report:
    """Say what the traces loaded, chose, followed and covered, and hold the gates against it.

    `traces` are files, folders or `Recording`s; with None, the local agents' logs of the current project. A skill,
    constraints or cases file that cannot be used raises `UsageError`. A bad trace is only named in the report.
    """
    return _check(traces, options, loads_only=False)


def check_loads(traces: Traces | None = None, **options: Unpack[Options]) -> Report:
    """As `check`, but only for what was loaded, and much faster."""
    return _check(traces, options, loads_only=True)


def project_root() -> Path:
    """The repository that the working folder is in, or else the working folder."""
    here = Path.cwd()
    return next((f for f in (here, *here.parents) if (f / ".git").exists() and f != Path.home()), here)


def _check(traces: Traces | None, options: Options, *, loads_only: bool) -> Report:
    refuse_unknown(options, Options.__optional_keys__)
    if (workers := options.get("workers")) is not None and workers < 1:
        raise UsageError(f"--workers is {workers}", remedy="Give 1 or more.")
    gates = gates_from(options)
    judge = judge_from(options)
    job, skills = _job(options, loads_only)
    found = sources_of(_local_logs(options) if traces is None else traces)
    start = replace(
        EMPTY,
        loads_only=loads_only,
        gates=gates,
        skills=skills,
        cases=masked(job.cases),
        problems=masked(tuple(found.problems)),
        passed_over=found.passed_over,
    )
    start = with_calibration(start, options.get("calibration"))
    with closing(examine_all(job, found.sources, options)) as parts:
        results = merge(chain([start], parts))
    if not loads_only:
        results = replace(results, problems=(*results.problems, *_unused_folders(job, results)))
    if judge.active and not loads_only:
        results = _with_model(results, job, found.sources, judge, options)
    return Report(results)


def _local_logs(options: Options) -> list[str]:
    from skillcov.traces import local_logs

    root, since = project_root(), options.get("since")
    logs = local_logs(root, since)
    if not logs:
        period = f" since {since:%Y-%m-%d %H:%M}" if since else ""
        remedy = "Run an agent there first, or name the traces, as in `skillcov check runs/`."
        notify_from(options)(f"Found no agent's log of a run in {root}{period}. {remedy}")
    return logs


def _job(options: Options, loads_only: bool) -> tuple[Job, tuple[SkillResult, ...]]:
    skills = find_skills(paths(options.get("skills")) or project_skills(project_root()))
    cases = options.get("cases")
    job = Job(
        skills=skills,
        constraint_folders=paths(options.get("constraints")),
        cases=read_cases(Path(cases), [skill.name for skill in skills]) if cases else (),
        load_tools=texts(options.get("load_tools")),
        loads_only=loads_only,
        since=options.get("since"),
    )
    if loads_only:
        return job, tuple(SkillResult(name=s.name, constraints=(), path=s.path, aliases=s.aliases) for s in skills)
    prepared = prepare(skills, job.constraint_folders, options.get("cache", True), options.get("workers"))
    rules = {skill.name: one.rules for skill, one in zip(skills, prepared, strict=True)}
    return replace(job, rules=rules), tuple(one.result for one in prepared)


def _unused_folders(job: Job, results: Results) -> Iterator[Problem]:
    used = {Path(skill.constraints_path).parent for skill in results.skills if skill.constraints_path}
    message = "it holds no <skill>.yaml for any of the skills, so none of its files was used. Check their names."
    for folder in job.constraint_folders:
        if folder not in used:
            yield Problem(code="unused-constraints", file=str(folder), message=message)


class _Reread:
    """The traces once more, one at a time, so that they are never all in memory."""

    def __init__(self, sources: Sequence[Source], job: Job, results: Results) -> None:
        self._sources = sources
        self._options = ReadOptions(load_tools=job.load_tools)
        self._kept = {(trace.id, trace.path) for trace in results.traces}

    def __iter__(self) -> Iterator[Trace]:
        waiting = set(self._kept)
        for source in self._sources:
            for trace in read(source, self._options).traces:
                if (trace.id, trace.path) in waiting:
                    waiting.remove((trace.id, trace.path))
                    yield trace


def _with_model(
    results: Results, job: Job, sources: Sequence[Source], judge: JudgeOptions, options: Options
) -> Results:
    from skillcov.judging.evidence import with_fresh_timelines
    from skillcov.judging.model import judge_with_model

    recovered = {s.name: skill_from_body(s.name, s.text) for s in results.skills if s.text and not s.path}
    skills = recovered | {skill.name: skill for skill in job.skills}
    traces = _Reread(sources, job, results)
    judged = judge_with_model(results, traces, skills, judge, notify_from(options))
    return with_fresh_timelines(judged, traces)
