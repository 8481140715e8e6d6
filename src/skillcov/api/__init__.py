"""The Python API, which the command and the integrations are built on. Import its names from `skillcov`."""

from skillcov.api.checking import check, check_loads
from skillcov.api.improving import Gaps, Patch, gaps, strengthen
from skillcov.api.recordings import Recording
from skillcov.api.report import Report, combine, read_results
from skillcov.api.running import run
from skillcov.llm import JudgeOptions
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
