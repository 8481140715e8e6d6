"""Model calls: providers, batch files, cache and budget. Importing this package loads no provider."""

from skillcov.llm.asker import Asker
from skillcov.llm.options import JudgeOptions
from skillcov.llm.request import Answer, Ask, Failure, Request, as_data, fenced, one_of

__all__ = ["Answer", "Ask", "Asker", "Failure", "JudgeOptions", "Request", "as_data", "fenced", "one_of"]
