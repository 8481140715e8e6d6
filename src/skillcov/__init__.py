"""Coverage for AI-agent skills: what was loaded, chosen, followed and covered, and how much was really judged."""

import time
from typing import TYPE_CHECKING

from skillcov.errors import UsageError
from skillcov.version import __version__

if TYPE_CHECKING:
    from skillcov.api import (
        Gaps,
        JudgeOptions,
        Patch,
        Recording,
        Report,
        Task,
        check,
        check_loads,
        combine,
        gaps,
        read_results,
        run,
        strengthen,
    )

IMPORTED_AT = time.time()

__all__ = [
    "Gaps",
    "JudgeOptions",
    "Patch",
    "Recording",
    "Report",
    "Task",
    "UsageError",
    "__version__",
    "check",
    "check_loads",
    "combine",
    "gaps",
    "read_results",
    "run",
    "strengthen",
]


def __getattr__(name: str) -> object:
    # Late, so that the command and the pytest plugin start without the whole package.
    if name not in __all__:
        raise AttributeError(f"module 'skillcov' has no attribute {name!r}")
    from skillcov import api

    return getattr(api, name)
