"""Tests for pieces of code that a skill shows, leaving out what only illustrates."""

import builtins
import re
import sys

from skillcov.activity.code import facts_of
from skillcov.checks.compiler.background import Background
from skillcov.checks.compiler.plans import Data, all_of
from skillcov.model.activity import Call

_EVERYDAY = """append extend items keys values get copy format join split strip lower upper replace add update pop sort
    array zeros ones mean sum min max abs sqrt shape reshape DataFrame Series arange head read write close show main"""
EVERYDAY_CALLS = frozenset({*dir(builtins), *_EVERYDAY.split()})
"""In nearly every program, so that they show nothing of what a skill taught."""
_RESERVED = (
    """val var let const null nil match case class trait enum object sealed lazy async await yield record unsafe"""
)
_KEYWORDS = frozenset(_RESERVED.split())


def call_name(written: str, background: Background) -> str:
    """A module stays, with its alias resolved. A variable's name is the example's own, and goes."""
    first, *rest = written.rpartition(")")[2].split(".")
    if not rest:
        return first
    if first in background.imported:
        return f"{background.imported[first].partition('.')[0]}.{rest[-1]}"
    return f".{rest[-1]}"


def call_test(text: str, background: Background, *, as_written: bool) -> tuple[Data, Data]:
    """For one call: with its keywords, and without. `as_written` keeps an owner that may be a mere variable."""
    if background.language not in ("", "Python"):
        name = text.partition("(")[0].lstrip("$")
        return {"use": f"{name}("}, {"use": name.rpartition(".")[2]}
    written = text.partition("(")[0]
    name = call_name(written, background)
    name = written if name[0] == "." and (as_written or written.partition(".")[0] in sys.stdlib_module_names) else name
    calls = facts_of("python", "x" * (text[0] == ".") + text).calls
    return {"call": name + (_keywords(calls[0]) if calls else "")}, {"call": "." + name.rpartition(".")[2]}


def snippet_test(text: str, background: Background) -> tuple[Data, Data] | None:
    if setting := re.fullmatch(r"(\w+)(?: ?= ?|: )(-?[\w.]+|\"[^\"]*\"|'[^']*')", text):
        as_key = f'"{setting[1]}": {setting[2]}'
        return {"use": [text, as_key]}, {"use": [setting[1], f'"{setting[1]}"']}
    if re.fullmatch(r"%\w", text):
        return {"value": text}, {"value": text}
    if re.fullmatch(r"\w+=", text):
        return {"use": text}, {"use": text}
    if comparison := re.fullmatch(r"\w+ ([<>=!]= -?[\d.]+|[<>] -?[\d.]+)", text):
        commonplace = len(comparison[1].split()[1]) == 1
        return {"use": text if commonplace else comparison[1]}, {"value": comparison[1].split()[1]}
    if background.language not in ("", "Python") or re.fullmatch(r"\[\w+(?:\(\))?\]", text):
        return {"use": text}, {"use": text}
    calls = telling_calls(text, background)
    test = all_of({"call": call_name(call.name, background) + _keywords(call)} for call in calls)
    loose = all_of({"call": "." + call.name.rpartition(".")[2]} for call in calls)
    return (test, loose) if test and loose else None


def token_in(text: str) -> str:
    """How a keyword or a generic type starts in code, for languages that we do not parse."""
    generic = re.match(r"[A-Z]\w+[\[<]", text)
    return generic[0] if generic else text if text and _KEYWORDS.issuperset(text.split()) else ""


def telling_calls(code: str, background: Background) -> list[Call]:
    """Calls of libraries, once each."""
    found = {call.name.rpartition(".")[2]: call for call in facts_of("python", code).calls}
    return [
        call for name, call in found.items() if name.isidentifier() and name not in EVERYDAY_CALLS | background.defined
    ]


def _keywords(call: Call) -> str:
    """Switches keep their values. Numbers and texts are the example's."""
    kept = [
        f"{argument.keyword}={argument.text if argument.text in ('True', 'False', '-1') else '_'}"
        for argument in call.arguments
        if argument.keyword
    ]
    return f"({', '.join(kept)})" if kept else ""
