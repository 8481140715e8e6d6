"""Model calls: providers, batch files, cache and budget. Importing this package loads no provider."""

from importlib import import_module
from typing import TYPE_CHECKING

from skillcov.llm.options import JudgeOptions

if TYPE_CHECKING:
    from skillcov.llm.asker import Asker
    from skillcov.llm.request import Answer, Ask, Failure, Request, as_data, fenced, one_of

__all__ = ["Answer", "Ask", "Asker", "Failure", "JudgeOptions", "Request", "as_data", "fenced", "one_of"]


def __getattr__(name: str) -> object:
    # Every check needs the options, and few need the rest.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'asker' if name == 'Asker' else 'request'}"), name)
