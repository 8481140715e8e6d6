"""A model decides what the checks left."""

from skillcov.judging.model.rounds import judge_with_model

__all__ = ["judge_with_model"]
