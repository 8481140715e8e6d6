"""One trial, in a process of its own. It keeps its record and cleans up even if the command is killed meanwhile."""

import os
import shutil
import subprocess
import sys
import threading
import traceback
import uuid
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from skillcov.errors import UsageError
from skillcov.files import write_atomically
from skillcov.masking import excerpt, mask
from skillcov.model.trace import Ending, Shell, Trace
from skillcov.running import processes, store
from skillcov.running.task import Agent, AgentFailed, Stage, Task
from skillcov.traces import find, read

# These would point the agent's git at the user's repository, or tell an agent that it runs inside another.
_NOT_PASSED_ON = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "OLDPWD", "CLAUDECODE")
_STDERR_BYTES = 2**20


class Trial(Struct, frozen=True, kw_only=True):
    folder: Path
    facts: store.Facts
    files: Path
    skills: Path
    names: tuple[str, ...]


def carry_out(trial: Trial, agent: Agent, seconds: float, stop: Connection, stopper: Connection) -> None:
    """`stop` reaches its end when the command closes `stopper`, or dies."""
    processes.take_charge()
    stopper.close()
    kept = trial.folder.absolute()
    with TemporaryDirectory(prefix="skillcov-", ignore_cleanup_errors=True) as temporary:
        try:
            stage = _set_stage(trial, agent, Path(temporary).resolve())
            ending, error = _play(agent, stage, seconds, stop)
            processes.end_descendants(os.getpid())
            with suppress(OSError, subprocess.SubprocessError):  # whatever record there is will do
                agent.collect(stage)
            _conclude(stage, replace(trial.facts, ending=ending, error=error))
            store.keep(stage.trial, kept)
        except (OSError, UsageError) as fault:
            store.write_facts(kept, replace(trial.facts, ending="crashed", error=excerpt(str(fault), 300)))
        processes.end_descendants(os.getpid())
    with suppress(OSError, ValueError):
        sys.stdout.flush()
    os._exit(0)  # a function that timed out may have threads that would be waited for


def _set_stage(trial: Trial, agent: Agent, root: Path) -> Stage:
    workspace, facts = root / "workspace", trial.facts
    shutil.copytree(trial.files, workspace)
    for folder in map(workspace.joinpath, agent.skill_folders):
        folder.mkdir(parents=True, exist_ok=True)
        if not facts.baseline:
            shutil.copytree(trial.skills, folder, dirs_exist_ok=True)
    skills = workspace / agent.skill_folders[0]
    task = Task(case=facts.case, prompt=facts.prompt, workspace=workspace, skills=skills, baseline=facts.baseline)
    stage = Stage(task=task, session=str(uuid.uuid4()), names=trial.names, scratch=root, trial=root / "trial")
    stage.stdout.parent.mkdir(parents=True)
    os.chdir(workspace)
    for name in _NOT_PASSED_ON:
        os.environ.pop(name, None)
    os.environ.update(PWD=str(workspace), GIT_CEILING_DIRECTORIES=str(root))
    return stage


def _play(agent: Agent, stage: Stage, seconds: float, stop: Connection) -> tuple[Ending, str]:
    done, finish = Pipe(duplex=False)

    errors: list[str] = []

    def attempt() -> None:
        try:
            agent.play(stage)
        except (AgentFailed, UsageError) as error:
            errors.append(str(error))
        except BaseException as error:  # the user's function may fail in any way
            errors.append(f"the agent raised {type(error).__name__}")
            with suppress(OSError), stage.stderr.open("a", encoding="utf-8", errors="replace") as log:
                traceback.print_exc(file=log)
        with suppress(OSError):  # nobody listens after a time-out
            finish.send(None)

    threading.Thread(target=attempt, daemon=True).start()
    ready = wait([done, stop], seconds)
    if done in ready:
        return ("crashed", errors[0]) if errors else ("finished", "")
    return "interrupted", "it was stopped" if ready else f"it timed out after {seconds:g} s"


def _conclude(stage: Stage, facts: store.Facts) -> None:
    """An agent may exit with 0 after a rate limit, so the record has the last word on whether it finished."""
    complaint = _masked_log(stage.stderr).strip().rpartition("\n")[2]
    store.write_facts(stage.trial, facts)
    traces = _traces(stage.trial)
    if not traces:
        store.write_request(stage.trial, facts)
        ending = "crashed" if facts.ending == "finished" else facts.ending
        facts = replace(facts, ending=ending, error=facts.error or "it left no record in a known format")
    elif (trace := traces[0]).ending != "finished":
        errors = [
            event.text for one in (trace, *_traces(stage.stdout)) for event in one.events if event.kind == "error"
        ]
        complaint = next(filter(None, reversed(errors)), complaint)
        facts = replace(facts, ending=trace.ending, error=facts.error or "its record shows no finished run")
    error = excerpt(f"{facts.error}: {complaint}", 300) if facts.error and complaint else facts.error
    store.write_facts(stage.trial, replace(facts, error=error, denied=_denied(traces)))


def _traces(path: Path) -> list[Trace]:
    return [trace for source in find([str(path)]).sources for trace in read(source).traces]


def _masked_log(log: Path) -> str:
    if not log.is_file():
        return ""
    with log.open("rb") as file:
        cut = file.seek(max(log.stat().st_size - _STDERR_BYTES, 0))
        data = file.read()
    text = mask((data.partition(b"\n")[2] if cut else data).decode(errors="replace"))
    write_atomically(log, text)
    return text


def _denied(traces: list[Trace]) -> tuple[str, ...]:
    events = (event for trace in traces for event in trace.events if event.status == "denied")
    calls = (next((a.command for a in event.actions if isinstance(a, Shell)), event.tool) for event in events)
    return tuple(dict.fromkeys(excerpt(call, 60) for call in calls))
