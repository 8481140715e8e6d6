"""The Python API, which the command and the integrations are built on. Import its names from `skillcov`."""

from skillcov.api.checking import check, check_loads
from skillcov.api.recordings import Recording
from skillcov.api.report import Report, combine, read_results
from skillcov.llm import JudgeOptions

__all__ = ["JudgeOptions", "Recording", "Report", "check", "check_loads", "combine", "read_results"]
