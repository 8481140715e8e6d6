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
_ASKS = r"(?i)\?|\b(?:approv(?:e|al)|confirm(?:ation)?|let me know|go-ahead|your go)\b"
_WAYS_TO_ASK: list[Data] = [ASKING, {"reply": "any", "matching": _ASKS}]
_QUESTION: Data = {"any": _WAYS_TO_ASK}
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
            owed=statement.firm and not statement.says(r"\bor\b"),
        )
    return None


def _approval(statement: Statement, condition: Condition) -> Demand | None:
    later = statement.words.partition(" before ")[2]
    about = later or (statement.when if re.match(r"about to |before |\w+ing ", statement.when) else "")
    act = next((test for worded, test in _ACTS if re.search(worded, about)), None)
    if act is None:
        return None
    asked: Data = {"any": [way | {"since": "load"} for way in _WAYS_TO_ASK]}
    answer: Data = {"any": [way | {"since": "load"} for way in ({"request": r"\S"}, ASKING)]}
    excepted = re.search(r"\b(?:not|no|unless|without)\b|`", statement.when)
    return Demand(
        mechanism="approval",
        breach=act | {"not_after": asked} if statement.firm and not excepted else None,
        breach_reason="went ahead without having asked",
        done=all_of([act | {"after": asked}, {"none": act | {"not_after": answer}}]),
        done_reason="asked, and went ahead only after an answer",
        specific=not later or not condition.incidental,
    )
