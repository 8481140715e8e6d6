"""What an agent is given for one run, and what skillcov needs of an agent."""

import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec
import xxhash
from msgspec import Struct

from skillcov.errors import UsageError


class Task(Struct, frozen=True, kw_only=True):
    """One run of one case."""

    case: str
    prompt: str
    workspace: Path
    """A new folder with the case's files. It is the working folder."""
    skills: Path
    """The folder of skills in the workspace. Empty in a baseline run."""
    baseline: bool


class Stage(Struct, frozen=True, kw_only=True):
    """A task, with what only skillcov's side of the run sees."""

    task: Task
    session: str
    """A new UUID."""
    names: tuple[str, ...]
    """Of the skills under test, aliases included. The agent must see no copy but the workspace's."""
    scratch: Path
    """Deleted with the workspace."""
    trial: Path
    """Kept. Records go here."""

    @property
    def stdout(self) -> Path:
        return self.trial / "logs" / "stdout.txt"

    @property
    def stderr(self) -> Path:
        return self.trial / "stderr.txt"


class AgentFailed(Exception):
    """The agent's program ended with an error."""


class Agent(ABC):
    skill_folders: tuple[str, ...]
    """Where it looks for skills, in the workspace."""
    identity: str
    """Changes whenever the agent does, so that no earlier trial is taken for one of this agent."""

    @abstractmethod
    def play(self, stage: Stage) -> None:
        """Do the task, in a process whose working folder is the workspace. Any exception is a crash."""

    def collect(self, stage: Stage) -> None:
        """Put the fullest record in `stage.trial`. Also called after a crash or a time-out."""
        if stage.stdout.is_file() and stage.stdout.stat().st_size:
            stage.stdout.rename(stage.trial / "trace.jsonl")


def execute(stage: Stage, command: Sequence[str], prompt: str, environment: Mapping[str, str] = {}) -> None:
    """No shell is involved. Files stand in for pipes, which a process left in the background would hold open."""
    source = stage.scratch / "prompt.txt"
    source.write_bytes(prompt.encode(errors="replace"))
    with source.open("rb") as stdin, stage.stdout.open("wb") as stdout, stage.stderr.open("wb") as stderr:
        status = subprocess.call(command, stdin=stdin, stdout=stdout, stderr=stderr, env={**os.environ, **environment})
    if status:
        raise AgentFailed(f"{Path(command[0]).name} ended with status {status}")


def find_program(name: str, remedy: str) -> Path:
    found = shutil.which(os.path.expanduser(name))  # noqa: PTH111 (Path would drop a leading `./`)
    if found is None:
        raise UsageError(f"the program `{name}` was not found", remedy=remedy)
    return Path(found).absolute()


def digest(*values: object, files: Iterable[Path] = ()) -> str:
    """Of some values and the content of some files, which need not exist."""
    total = xxhash.xxh3_128(msgspec.json.encode(ascii(values)))
    for file in files:
        own = xxhash.xxh3_128()
        if file.is_file() and os.access(file, os.R_OK):
            with file.open("rb") as stream:
                while chunk := stream.read(2**20):
                    own.update(chunk)
        total.update(own.digest())
    return total.hexdigest()
