"""Prohibitions of a technique that is named in plain words: "never use recursion"."""

import re

from skillcov.checks.compiler.plans import Condition, Demand, all_of
from skillcov.checks.compiler.statement import Statement
from skillcov.checks.compiler.topics import starts_of

_USING = re.compile(r"(?:do )?(?:not|never) (?:use|implement|apply|write|rely on) ([a-z -]+)")


def technique_demand(statement: Statement, condition: Condition) -> Demand | None:
    """Kept when the agent wrote code for that kind of work, and the technique's name came up nowhere."""
    found = _USING.fullmatch(statement.words)
    starts = starts_of(found[1]) if found else []
    if not 0 < len(starts) <= 2 or not condition.words:
        return None
    technique = max(starts, key=len)
    return Demand(
        mechanism="technique",
        done=all_of([{"use": "*"}, {"mention": list(condition.words)}, {"none": {"mention": technique}}]),
        done_reason=f"wrote code for this, and `{technique}` came up nowhere",
        kept=True,
    )
