"""From a trace's events to what was done: commands run, files read and written, code written."""

from skillcov.activity.code import calls_in
from skillcov.activity.observer import observe, parse_shell

__all__ = ["calls_in", "observe", "parse_shell"]
