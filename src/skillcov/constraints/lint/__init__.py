"""Faults in a skill that need no run to be found."""

from pathlib import Path

from skillcov.constraints.lint.findings import CODES, Finding
from skillcov.constraints.lint.references import dead_references
from skillcov.constraints.lint.specification import specification_findings
from skillcov.constraints.lint.unobservable import unobservable_instructions
from skillcov.errors import UsageError
from skillcov.skills import read_skill

__all__ = ["CODES", "Finding", "lint"]


def lint(file: Path) -> list[Finding]:
    """The findings for one SKILL.md and the files that it refers to, in the order of their lines."""
    try:
        skill = read_skill(file)
    except UsageError as error:
        return [Finding.of("unreadable", file, 1, str(error).removeprefix(f"{file}: "))]
    found = [*specification_findings(skill), *dead_references(skill), *unobservable_instructions(skill)]
    return sorted(dict.fromkeys(found), key=lambda finding: (finding.file != str(file), finding.file, finding.line))
