"""Verdicts in; figures, comparisons and the gate out. Every report draws on this and computes nothing itself."""

from skillcov.analysis.figures import ConstraintFigures, Evaluation, LoadFigures, SkillFigures
from skillcov.analysis.gate import Decision
from skillcov.analysis.items import GateItem
from skillcov.analysis.shares import LEVEL_NAMES, Rating, Share, Tally
from skillcov.analysis.summary import Analysis, analyse

__all__ = [
    "LEVEL_NAMES",
    "Analysis",
    "ConstraintFigures",
    "Decision",
    "Evaluation",
    "GateItem",
    "LoadFigures",
    "Rating",
    "Share",
    "SkillFigures",
    "Tally",
    "analyse",
]
