"""What a constraint's `when` says about the runs that it binds."""

import re
from typing import NamedTuple

from skillcov.checks.compiler.background import background_of
from skillcov.checks.compiler.names import commands_in, kind_of
from skillcov.checks.compiler.plans import Condition, Data, one_or_list
from skillcov.checks.compiler.statement import Statement, spans_in, without_spans
from skillcov.checks.compiler.toolbox import globs_for, languages_in


class _Work(NamedTuple):
    about: str
    """A condition with these words needs `test` to hold."""
    exactly: str
    """A condition that is only this arose when `test` holds."""
    test: Data


_WORK = (
    _Work(
        r"\bcommitting\b|\bcommit (?:message|header|type)|\b(?:a|the) commit\b",
        r"(?:committing|(?:writing|preparing|creating|making) a commit(?: message)?)",
        {"run": "git commit"},
    ),
)


def condition_of(statement: Statement) -> Condition:
    when = without_spans(statement.when).lower().strip(" .,:")
    background = background_of(statement.skill)
    if not when:
        return Condition(always=True)
    spans = spans_in(statement.when)
    if re.fullmatch(r"(?:running|using|about to run) `", when) and kind_of(spans[0], background) == "command":
        test = {"run": one_or_list(commands_in(spans[0].text))}
        return Condition(arose=test, needs=(test,))
    needs = [work.test for work in _WORK if re.search(work.about, when)]
    arose = next((work.test for work in _WORK if re.fullmatch(work.exactly, when)), None)
    if background.language:
        needs.append({"write": globs_for(background.language)})
    return Condition(arose=arose, needs=tuple(needs), incidental=not re.match(r"\w+ing\b", when))
