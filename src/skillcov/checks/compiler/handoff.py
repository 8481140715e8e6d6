"""Demands to go on with another skill."""

import re

from skillcov import late
from skillcov.checks.compiler.plans import Condition, Data, Demand, absent
from skillcov.checks.compiler.statement import Span, Statement

_TURNING_TO = late.pattern(
    r"(?:^(?:first )?(?:use|invoke|load|run|call|apply)(?: the)?|^(?:move|hand|switch|go)\b.* to) $"
)


def handoff_demand(statement: Statement, condition: Condition) -> Demand | None:
    if statement.negative or len(statement.spans) != 1 or not _is_skill(statement.spans[0], statement):
        return None
    if not _TURNING_TO.search(statement.spans[0].before) or statement.says(r"\b(?:before|after|only|or)\b"):
        return None
    name = statement.spans[0].text.lstrip("/$")
    loaded: Data = {"any": [{"tool": "*skill*", "matching": rf"(?:^|[ :]){name}$"}, {"read": f"{name}/SKILL.md"}]}
    unused = absent({"any": [loaded, {"request": name}]})
    return Demand(
        mechanism="handoff",
        done=loaded,
        done_reason=f"loaded the skill `{name}`",
        trace=loaded,
        unused=unused,
        unused_reason=f"never loaded the skill `{name}`",
        owed=statement.firm,
    )


def _is_skill(span: Span, statement: Statement) -> bool:
    """It is called one, or is named like a sibling of this skill."""
    if not re.fullmatch(r"[/$]?[a-z][a-z0-9-]+", span.text):
        return False
    family, dash, _ = statement.skill.name.partition("-")
    sibling = bool(dash) and span.text.startswith(family + dash) and span.text != statement.skill.name
    return span.after.startswith(" skill") or (sibling and not span.before.endswith(("run ", "use ")))
