"""Demands that name their object in backticks: commands, files, code and values."""

import re

from skillcov.checks.commands import command_pattern, family_of
from skillcov.checks.compiler.background import background_of
from skillcov.checks.compiler.names import commands_in, kind_of
from skillcov.checks.compiler.plans import Condition, Demand, absent, all_of, one_or_list
from skillcov.checks.compiler.statement import Statement


def named_demand(statement: Statement, condition: Condition) -> Demand | None:
    background = background_of(statement.skill)
    if len(statement.spans) != 1 or not statement.firm or kind_of(statement.spans[0], background) != "command":
        return None
    span = statement.spans[0]
    test = {"run": one_or_list(commands_in(span.text))}
    if statement.negative:
        return Demand(
            mechanism="never", breach=test, done=all_of([{"run": family_of(commands_in(span.text)[0])}, {"none": test}])
        )
    if condition.arose and statement.says(r"\bfirst\b"):
        test |= {"ok": True} if statement.says("successfully") else {}
        return Demand(
            mechanism="first",
            breach=condition.arose | {"not_after": test},
            done=condition.arose | {"after": test},
            specific=True,
        )
    return Demand(mechanism="run", done=test)
