"""From a trace's events to what was done: commands run, files read and written, code written."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skillcov.activity.code import calls_in
    from skillcov.activity.observer import observe, parse_shell

__all__ = ["calls_in", "observe", "parse_shell"]


def __getattr__(name: str) -> object:
    # `loads` needs this package's path helpers on every run, and its parsers on few.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'code' if name == 'calls_in' else 'observer'}"), name)
