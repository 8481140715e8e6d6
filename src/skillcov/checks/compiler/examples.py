"""Demands whose wording names nothing, read from the code in their source lines."""

import re
from textwrap import dedent

from skillcov import late
from skillcov.checks.compiler.background import SHELLS, background_of, lines_of
from skillcov.checks.compiler.names import commands_in
from skillcov.checks.compiler.plans import Condition, Demand, all_of
from skillcov.checks.compiler.snippets import EVERYDAY_CALLS, call_name, telling_calls
from skillcov.checks.compiler.statement import Statement, document_of
from skillcov.checks.compiler.terms import generalised
from skillcov.checks.compiler.toolbox import EVERYDAY_PROGRAMS

_COUNTER_EXAMPLE = late.pattern(r"❌|\b(?:bad|wrong|incorrect|don't|avoid)\b", re.I)
_NOT_DIALECTS = {None, "", "python", "py", *SHELLS}
_MOST = 3
"""Calls or commands. A longer example shows more than the one constraint asks."""


def example_demand(statement: Statement, condition: Condition) -> Demand | None:
    if (
        statement.spans
        or not statement.shall
        or statement.qualified
        or statement.negative
        or statement.says(r"=|\d{3}")
        or _COUNTER_EXAMPLE.search(statement.source)
    ):
        return None
    background = background_of(statement.skill)
    document = lines_of(document_of(statement.constraint, statement.skill))
    lines = [line for first, last in statement.constraint.spans for line in document[first - 1 : last]]
    code = dedent("\n".join(line.text for line in lines if line.fence in ("python", "py")))
    calls = [call_name(call.name, background) for call in telling_calls(code, background)]
    words = re.findall(r"[a-z]{3,}", statement.words)
    of_libraries = [call for call in calls if call in background.imported or call.find(".") > 0]
    meant = [call for call in calls if _is_spoken_of(call, words)] or (calls if len(calls) <= _MOST else of_libraries)
    if 0 < len(meant) <= _MOST:
        tests = [{"call": call} for call in meant]
        return Demand(mechanism="example call", done=all_of(tests), ambiguous=True)
    scripted = "\n".join(line.text.partition("//")[0] for line in lines if line.fence not in _NOT_DIALECTS)
    shown_calls = dict.fromkeys(re.findall(r"(?:\.|\bnew )(\w{4,})\(", scripted))
    meant = [call for call in shown_calls if call not in EVERYDAY_CALLS and _is_spoken_of(call, words)]
    if 0 < len(meant) <= _MOST:
        return Demand(mechanism="example call", done=all_of({"use": f"{call}("} for call in meant), ambiguous=True)
    script = "\n".join(line.text.strip() for line in lines if line.fence in SHELLS).replace("\\\n", " ")
    shown = [command for line in script.splitlines() if line[:1].isalpha() for command in commands_in(line)]
    commands = list(dict.fromkeys(generalised(c) for c in shown if c.split()[0] not in EVERYDAY_PROGRAMS))
    if 0 < len(commands) <= _MOST:
        done = all_of({"run": command} for command in commands)
        return Demand(mechanism="example command", done=done, ambiguous=True)
    return None


def _is_spoken_of(call: str, words: list[str]) -> bool:
    parts = re.findall(r"[A-Z]?[a-z]{3,}", call.rpartition(".")[2])
    return any(word.startswith(part.lower()[:5]) for part in parts for word in words)
