"""From a constraint's text to a check. Each mechanism knows one kind of demand, and abstains on the rest."""

from typing import Any

from skillcov.model.skill import Constraint, Skill


def compile_check(constraint: Constraint, skill: Skill) -> dict[str, Any] | None:
    """Plain data, as an author could write it. None abstains."""
    from skillcov.checks.compiler.assembly import rules_for  # its many patterns take a while to compile

    rules = [rule for _, rule in rules_for(constraint, skill)]
    return {"rules": rules} if rules else None
