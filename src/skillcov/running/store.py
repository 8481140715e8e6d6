"""The folder of trials. A trial appears in one step, and one that finished is never changed or removed."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from skillcov.errors import UsageError
from skillcov.files import write_atomically
from skillcov.model.trace import Ending
from skillcov.traces.finding import RUN_FILE

_REQUEST_FILE = "request.json"


class Facts(Struct, frozen=True, kw_only=True):
    """The content of a trial's `skillcov-run.json`."""

    case: str
    task: str
    """The case again: `diff` pairs runs by it."""
    baseline: bool
    prompt: str
    prompt_digest: str
    """Ties the trial to its case, however the agent rewrote the request."""
    ending: Ending = "cut"
    error: str = "it was never run"
    denied: tuple[str, ...] = ()
    """The calls that the agent's permission checks refused."""


def stamp() -> str:
    """A new name that sorts by time."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}{os.urandom(2).hex()}"


@contextmanager
def opened(out: Path, notify: Callable[[str], None]) -> Iterator[None]:
    """For one command at a time, so that none clears away what another is filling."""
    _make(out)
    if sys.platform == "win32":
        yield
        return
    import fcntl

    lock = os.open(out, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            notify(f"Waiting for another `skillcov run` to finish with {out}.")
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError:  # some network file systems have no locks
            pass
        yield
    finally:
        os.close(lock)


def _make(out: Path) -> None:
    """Records are kept as the agent wrote them, secrets and all, so a new folder is private and out of git's sight."""
    try:
        if not out.is_dir():
            out.mkdir(0o700, parents=True)
            write_atomically(out / ".gitignore", "*\n")
    except OSError as error:
        raise UsageError(f"cannot be made: {error.strerror}", file=out, remedy="Choose another --out.") from None


def group_folder(out: Path, facts: Facts, fingerprint: str) -> Path:
    """Where the repeats of one case, with the same inputs and agent, are kept."""
    name = re.sub(r"[^\w-]+", "-", facts.case)[:40]
    return out / f"case-{name}{'-baseline' if facts.baseline else ''}-{fingerprint[:12]}"


def read_facts(trial: Path) -> Facts | None:
    try:
        return msgspec.json.decode((trial / RUN_FILE).read_bytes(), type=Facts)
    except (OSError, msgspec.MsgspecError):
        return None


def write_facts(trial: Path, facts: Facts) -> None:
    write_atomically(trial / RUN_FILE, json.dumps(msgspec.to_builtins(facts), indent=1) + "\n")


def write_request(trial: Path, facts: Facts) -> None:
    """For a trial with no record. It then reads as a run that did not finish, so its case is incomplete."""
    write_atomically(trial / _REQUEST_FILE, json.dumps([{"role": "user", "content": facts.prompt}]) + "\n")


def finished_trials(group: Path) -> list[Path]:
    """The newest first. Attempts that did not finish are cleared away, since they are about to be made again."""
    finished = []
    for trial in sorted(group.glob("[0-9]*"), reverse=True):
        facts = read_facts(trial)
        if facts and facts.ending != "finished":
            shutil.rmtree(trial, ignore_errors=True)
        elif facts and any(
            path.name not in (RUN_FILE, _REQUEST_FILE, "logs", "stderr.txt") for path in trial.iterdir()
        ):
            finished.append(trial)
    return finished


def reserve(group: Path, facts: Facts) -> Path:
    """A trial that says it was never run. Whenever the command is killed, what it did not reach is still on record."""
    trial = group / stamp()
    write_facts(trial, facts)
    write_request(trial, facts)
    return trial


def keep(staged: Path, trial: Path) -> None:
    """Fill a reserved trial. Its facts go last: until then it still counts as not finished."""
    shutil.copytree(staged, trial, dirs_exist_ok=True, ignore=shutil.ignore_patterns(RUN_FILE))
    if not (staged / _REQUEST_FILE).exists():
        (trial / _REQUEST_FILE).unlink(missing_ok=True)
    write_atomically(trial / RUN_FILE, (staged / RUN_FILE).read_bytes())
