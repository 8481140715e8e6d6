"""Demands to ask the user, or to have their approval, before going on."""

import re

from skillcov.checks.compiler.plans import Condition, Data, Demand, absent, all_of
from skillcov.checks.compiler.situations import ASKING
from skillcov.checks.compiler.statement import Statement
from skillcov.checks.compiler.work import COMMIT, PUSH

_APPROVAL = (
    r"^(?:first |always )?(?:ask|wait|get|obtain|seek|request)\b[^,;]{0,30}\b(?:approval|confirmation|permission)\b"
    r"|^(?:first |always )?(?:ask|confirm with) the user (?:first|before)\b"
)
_QUESTION: Data = {
    "any": [ASKING, {"reply": "any", "matching": r"(?i)\?|\b(?:approv|confirm|let me know|go-ahead|your go\b)"}]
}
_NOT_SCRATCH = {"lacking": r"(?i)te?mp|cache"}
_ACTS: tuple[tuple[str, Data], ...] = (
    (r"\bdelet(?:e|ing)\b", {"run": "rm"} | _NOT_SCRATCH),
    (r"\bpush(?:ing)?\b", PUSH),
    (r"\bcommit(?:ting)?\b", COMMIT),
    (r"\bmov(?:e|ing)\b|\brenam(?:e|ing)\b", {"run": "mv"} | _NOT_SCRATCH),
    (r"\b(?:implement|edit)(?:ing)?\b|\bmaking (?:any )?changes", {"write": "*"} | _NOT_SCRATCH),
)


def asking_demand(statement: Statement, condition: Condition) -> Demand | None:
    if statement.says(r"^(?:do )?(?:not|never) ask\b[^,;]*$"):
        done = all_of([{"tool": "*"}, {"none": _QUESTION}])
        return Demand(mechanism="never ask", done=done, done_reason="asked the user nothing", kept=True)
    if statement.says(_APPROVAL):
        return _approval(statement, condition)
    if statement.says(r"^(?:first |stop and )?ask\b(?! (?:it|your)self)"):
        return Demand(
            mechanism="ask",
            trace=_QUESTION,
            unused=absent(_QUESTION),
            unused_reason="asked the user nothing",
            owed=statement.firm,
        )
    return None


def _approval(statement: Statement, condition: Condition) -> Demand | None:
    later = statement.words.partition(" before ")[2]
    about = later or (statement.when if re.match(r"about to |before |\w+ing ", statement.when) else "")
    act = next((test for worded, test in _ACTS if re.search(worded, about)), None)
    if act is None:
        return None
    answer: Data = {"any": [{"request": r"\S", "since": "load"}, ASKING]}
    excepted = re.search(r"\b(?:not|no|unless|without)\b|`", statement.when)
    return Demand(
        mechanism="approval",
        breach=act | {"not_after": _QUESTION} if statement.firm and not excepted else None,
        breach_reason="went ahead without having asked",
        done=all_of([act | {"after": _QUESTION}, {"none": act | {"not_after": answer}}]),
        done_reason="asked, and went ahead only after an answer",
        specific=not later or not condition.incidental,
    )
