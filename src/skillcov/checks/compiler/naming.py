"""Demands on the letter case of the names that the agent's code declares."""

import re

from skillcov.checks.compiler.background import background_of
from skillcov.checks.compiler.plans import Condition, Demand, all_of
from skillcov.checks.compiler.statement import Statement
from skillcov.checks.compiler.toolbox import globs_for

_DECLARED = {
    r"\b(?:function|method)s?\b": r"\b(?:def|func|function|fn|fun) +(?:\([^()]*\) *)?NAME\b",
    r"\bvariables?\b": r"(?:\b(?:var|let|const) +NAME\b|\bNAME(?:, \w+)* :=|^\s*NAME = )",
    r"\b(?:class|classe|type|struct|interface)s?\b": r"\b(?:class|type|struct|interface|enum) +NAME\b",
}
# Each case, and a name that is plainly not in it.
_CASES = (
    (r"\b(?:camel ?case|mixed ?caps)\b", r"[a-z]+_[a-z]\w*"),
    (r"\bsnake[_ ]case\b", r"[a-z]+[A-Z]\w*"),
    (r"\b(?:pascal ?case|cap ?words)\b", r"(?:[a-z]\w*|[A-Z][a-z]+_\w+)"),
)


def naming_demand(statement: Statement, condition: Condition) -> Demand | None:
    language = background_of(statement.skill).language
    wanted = re.split(r"\b(?:not|rather than|instead of|never)\b", statement.shall.lower())[0]
    cases = [wrong for worded, wrong in _CASES if re.search(worded, wanted)]
    about = f"{statement.when} {statement.shall}".lower()
    places = [place for worded, place in _DECLARED.items() if re.search(worded, about)]
    if (
        language in ("", "Markdown", "PowerShell")
        or len(cases) != 1
        or not places
        or re.search(r"upper|constant", about)
    ):
        return None
    code = {"text": globs_for(language), "part": "code"}
    anywhere = {"use": "*", "in": globs_for(language)}  # a formatter renames nothing
    declared = anywhere | {"matching": "|".join(places).replace("NAME", r"\w+")}
    fault = code | {"matching": "|".join(places).replace("NAME", cases[0])}
    return Demand(
        mechanism="naming",
        breach=fault if statement.firm else None,
        breach_reason="declared a name in another case",
        done=all_of([declared, {"none": fault}]),
        done_reason="declared such names, and none in another case",
        kept=True,
    )
