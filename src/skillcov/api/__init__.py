"""The Python API, which the command and the integrations are built on. Import its names from `skillcov`."""

from importlib import import_module
from typing import TYPE_CHECKING

from skillcov.api.checking import check, check_loads
from skillcov.api.recordings import Recording
from skillcov.api.report import Report, combine, read_results
from skillcov.llm import JudgeOptions

if TYPE_CHECKING:
    from skillcov.api.improving import Gaps, Patch, gaps, strengthen
    from skillcov.api.running import run
    from skillcov.running.task import Task

__all__ = [
    "Gaps",
    "JudgeOptions",
    "Patch",
    "Recording",
    "Report",
    "Task",
    "check",
    "check_loads",
    "combine",
    "gaps",
    "read_results",
    "run",
    "strengthen",
]

_LATE = {
    **dict.fromkeys(("Gaps", "Patch", "gaps", "strengthen"), "skillcov.api.improving"),
    "run": "skillcov.api.running",
    "Task": "skillcov.running.task",
}


def __getattr__(name: str) -> object:
    # So that `check` starts without them.
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LATE[name]), name)
