"""Test cases: the files that users already have, and which trace belongs to which case."""

from skillcov.cases.file import read_cases
from skillcov.cases.matching import CaseMatcher

__all__ = ["CaseMatcher", "read_cases"]
