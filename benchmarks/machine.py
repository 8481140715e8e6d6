"""Installing programs apart from each other, and timing them as whole processes."""

import os
import shutil
import subprocess
import sys
import time
import venv
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PEER = "strands-agents-evals==1.7.0"

_REPORTED = (0, 1, 3)
"""The exit statuses of a skillcov command that did its work."""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def install(folder: Path, *requirements: str) -> Path:
    """An ordinary environment, with compiled bytecode. Gives its Python."""
    if not folder.exists():
        venv.create(folder, with_pip=True, symlinks=True)
    python = folder / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "-qq", "--disable-pip-version-check", *requirements], check=True)
    return python


class Machine:
    def __init__(self, work: Path, repeats: int) -> None:
        self.work, self.repeats = work, repeats
        self._home = work / "home"
        # No settings, keys or telemetry of the user's; a stray request stays on this machine.
        self._environment = {
            "HOME": str(self._home),
            "PATH": os.defpath,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
        }

    def once(self, *command: object, cold: bool = True, statuses: tuple[int, ...] = _REPORTED) -> Timing:
        if cold:
            shutil.rmtree(self._home, ignore_errors=True)
        self._home.mkdir(exist_ok=True)
        with (self.work / "output.txt").open("w+", encoding="utf-8", errors="replace") as output:
            started = time.perf_counter()
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=self.work,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            text = output.read()
        if process.returncode not in statuses or "Traceback (most recent call last):\n" in text:
            sys.exit(f"{process.args} ended with {process.returncode}:\n{text[-2000:]}")
        return Timing(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), text)

    def in_turns(self, runs: Mapping[str, Callable[[], Timing]], *, short: bool = False) -> dict[str, Timing]:
        """The least time, since other work only ever adds to it, and the highest peak. They take turns."""
        repeats = self.repeats * (6 if short else 1)  # a short run is the more easily disturbed
        rounds = [{name: run() for name, run in runs.items()} for _ in range(repeats)]
        return {
            name: Timing(
                min(one[name].seconds for one in rounds),
                max(one[name].megabytes for one in rounds),
                rounds[-1][name].output,
            )
            for name in runs
        }
