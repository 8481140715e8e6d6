"""Running test cases with an agent, and then the usual check."""

import math
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Unpack, cast

from msgspec.structs import replace

from skillcov.api.checking import check, project_root
from skillcov.api.options import GateOptions, Names, Options, PathLike, Paths, notify_from, paths, refuse_unknown, texts
from skillcov.api.recordings import Recording
from skillcov.api.report import Report
from skillcov.errors import UsageError
from skillcov.llm import JudgeOptions
from skillcov.running.task import Agent, Task
from skillcov.skills import find_skills, project_skills

DEFAULT_OUT = ".skillcov/runs"
DEFAULT_SECONDS = 600.0
MOST_SECONDS = 7 * 86_400
MOST_REPEATS = 1000

AgentFunction = Callable[[Task], object]


class RunOptions(GateOptions, total=False):
    """The options of `skillcov run`, with underscores."""

    skills: Paths
    constraints: Paths
    cases: Paths
    agent_command: str | Sequence[str] | None
    agent_args: Names
    agent_version: str | None
    """Trials of another version are not reused. A function's trials are reused only when this is given."""
    model: str | None
    allow_commands: Names
    skip_permissions: bool
    install_in: Names
    out: PathLike | None
    repeats: int | None
    baseline: bool
    jobs: int | None
    timeout: float | None
    fresh: bool
    max_runs: int | None
    until_coverage: float | None
    judge: str | JudgeOptions | None
    load_tools: Names
    notify: Callable[[str], None] | None
    """Called with a line for each run that ends."""


def run(agent: str | AgentFunction | None = None, **options: Unpack[RunOptions]) -> Report:
    """Run each case in a new workspace, keep the traces, and check them.

    `agent` is a preset's name, or a function that takes a `Task` and returns what `Recording` takes, or the `Path` of
    a log. The function runs in a process of its own, in the workspace, so that a time-out can end it.
    """
    from skillcov.api.campaign import Campaign
    from skillcov.running.case_files import gather, own_cases_files
    from skillcov.running.runner import Plan, Runner

    refuse_unknown(options, RunOptions.__optional_keys__)
    _validate(options)
    skill_paths = paths(options.get("skills")) or project_skills(project_root())
    if not (skills := find_skills(skill_paths)):
        raise UsageError("no skill was found in this project", remedy="Give --skills DIR.")
    files = paths(options.get("cases")) or own_cases_files(skills)
    cases = gather(files, skills)
    out = Path(options.get("out") or DEFAULT_OUT).expanduser()
    tests = [Path(skill.path).parent / name for skill in skills for name in ("evals", "evals/constraints.yaml")]
    plan = Plan(
        out=out,
        repeats=options.get("repeats"),
        baseline=bool(options.get("baseline")),
        jobs=options.get("jobs") or 1,
        timeout=options.get("timeout") or DEFAULT_SECONDS,
        fresh=bool(options.get("fresh")),
        withheld=(out, *files, *paths(options.get("constraints")), *tests),
    )
    target = options.get("until_coverage")
    checking: dict[str, Any] = {name: value for name, value in options.items() if name in Options.__optional_keys__}
    checking["skills"] = skill_paths
    if checking.get("min_coverage") is None:
        checking["min_coverage"] = target
    check_options = cast("Options", checking)
    _rehearse(check_options)
    notify = notify_from(check_options)
    with TemporaryDirectory(prefix="skillcov-inputs-") as scratch:
        runner = Runner(_agent(agent, options), skills, plan, Path(scratch), notify)
        campaign = Campaign(runner, skills, check_options, Path(scratch), notify)
        report = campaign.run(cases, options.get("max_runs"))
        return report if target is None else campaign.pursue(report, target, options.get("max_runs"))


def _validate(options: RunOptions) -> None:
    given: dict[str, Any] = dict(options)
    limits = {"repeats": MOST_REPEATS, "jobs": 256, "max_runs": math.inf}
    for name, most in limits.items():
        if (value := given.get(name)) is not None and not (isinstance(value, int) and 1 <= value <= most):
            remedy = "Give a whole number from 1" + (f" to {most}." if most < math.inf else ".")
            raise UsageError(f"--{name.replace('_', '-')} is {value}", remedy=remedy)
    if (seconds := given.get("timeout")) is not None and not 0 < seconds <= MOST_SECONDS:
        raise UsageError(f"--timeout is {seconds}", remedy="Give seconds: more than 0, and at most a week.")
    if (target := given.get("until_coverage")) is not None and not 0 <= target <= 100:
        raise UsageError(f"--until-coverage is {target}", remedy="Give a percentage from 0 to 100.")


def _rehearse(options: Options) -> None:
    """A check of no traces. Wrong usage must show before any run is paid for, not after the last."""
    quiet: Options = {**options, "cases": None, "notify": None}
    check([], **quiet)


def _agent(agent: str | AgentFunction | None, options: RunOptions) -> Agent:
    from skillcov.running.inputs import inner_path
    from skillcov.running.own_agents import Function, Program
    from skillcov.running.presets import Choices, preset

    command, version = options.get("agent_command"), options.get("agent_version") or ""
    if (agent is None) == (command is None):
        raise UsageError("one agent is needed", remedy="Give either --agent NAME or --agent-command CMD.")
    folders = texts(options.get("install_in"))
    choices = Choices(
        model=options.get("model") or "",
        allowed=tuple(filter(None, map(str.strip, texts(options.get("allow_commands"))))),
        unchecked=bool(options.get("skip_permissions")),
        arguments=texts(options.get("agent_args")),
    )
    if isinstance(agent, str):
        if folders:
            raise UsageError("a preset knows where its agent looks for skills", remedy="Leave --install-in out.")
        return preset(agent, replace(choices, version=version))
    if choices != Choices():
        remedy = "Set these in your own agent."
        raise UsageError("--model, --agent-arg, --allow-command and --skip-permissions are for presets", remedy=remedy)
    for folder in folders:
        if inner_path(folder) is None:
            raise UsageError(f"--install-in {folder} lies outside the workspace", remedy="Give a relative path.")
    if agent is None:
        return Program(command or "", folders, version)
    if sys.platform != "linux":
        _require_importable(agent)
    return Function(partial(_record_of, agent), folders, version)


def _require_importable(function: AgentFunction) -> None:
    """Only Linux can safely fork. Elsewhere the trial's process starts afresh, and has to find the function."""
    import pickle

    try:
        pickle.dumps(function)
    except (pickle.PicklingError, AttributeError, TypeError):
        remedy = "Define it at the top level of a module."
        raise UsageError("the agent function cannot be sent to another process", remedy=remedy) from None


def _record_of(function: AgentFunction, task: Task) -> bytes:
    import asyncio

    result = function(task)
    if asyncio.iscoroutine(result):
        result = asyncio.run(result)
    if isinstance(result, Path):
        return result.read_bytes()
    return (result if isinstance(result, Recording) else Recording(result)).data
