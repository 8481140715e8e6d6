"""Model calls: providers, batch files, cache and budget."""

from skillcov.llm.options import JudgeOptions

__all__ = ["JudgeOptions"]
