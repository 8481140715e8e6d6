"""Constraints in executable form: the language, its evaluator, and the compiler from a constraint's text."""

from skillcov.checks.compiler import compile_check
from skillcov.checks.evaluator import Finding, evaluate
from skillcov.checks.guide import LANGUAGE
from skillcov.checks.language import Check
from skillcov.checks.parsing import InvalidCheck, check_schema, parse_check
from skillcov.checks.record import Record
from skillcov.checks.wording import describe

__all__ = [
    "LANGUAGE",
    "Check",
    "Finding",
    "InvalidCheck",
    "Record",
    "check_schema",
    "compile_check",
    "describe",
    "evaluate",
    "parse_check",
]
