"""Verdicts given from outside, against which a judge is measured."""

from skillcov.judging.labels.file import read_labels, save_label
from skillcov.judging.labels.label import UNSURE, VERDICTS, Label, Pair
from skillcov.judging.labels.matching import PairFinder
from skillcov.judging.labels.sheet import write_sheet

__all__ = ["UNSURE", "VERDICTS", "Label", "Pair", "PairFinder", "read_labels", "save_label", "write_sheet"]
