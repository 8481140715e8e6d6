"""Demands that name their object: a command, a file, a piece of code, a value or a tool."""

import re

from skillcov.checks.commands import family_of
from skillcov.checks.compiler.background import background_of
from skillcov.checks.compiler.conditions import work_named
from skillcov.checks.compiler.plans import Condition, Data, Demand, absent, all_of, any_of
from skillcov.checks.compiler.statement import Statement
from skillcov.checks.compiler.terms import Term, terms_of
from skillcov.checks.compiler.toolbox import RIVAL_CALLS, RIVAL_PROGRAMS, globs_for

# The thing itself is forbidden, not one use of it.
_OUTRIGHT_BEFORE = re.compile(
    r"(?:\b(?:not|never|avoid(?:ing)?|than|instead of|no)|n't)(?: (?:use|using|run|running|call|calling|import|pass|invoke|"
    r"edit|modify|write to|read|with|the|a|an|any|bare|plain|ever|\w+ such as|\w+ like|\w+ with))* ?\(?$|^,? (?:or |and )?$",
    re.I,
)
_OUTRIGHT_AFTER = re.compile(
    r"(?: (?:statements?|flags?|options?|commands?|calls?|tool|blocks?|directly|at all|in scripts))*(?:$|[,.;:)]| [—–(-]| or | and |/)"
)
_SUCCEEDING = r"\b(?:successfully|pass(?:es)?$|passes\b|succeeds?|until (?:it is )?clean)"


def named_demand(statement: Statement, condition: Condition) -> Demand | None:
    wanted = [term for term in terms_of(statement.wanted, statement) if not term.optional]
    avoided = terms_of(statement.avoided, statement)
    if avoided and (statement.negative or not wanted):
        return _prohibition(statement, condition, avoided, wanted)
    if not wanted or statement.negative:
        return None
    if commands := [term for term in wanted if term.kind == "command"]:
        wanted = commands
    tests = [term.test for term in wanted]
    if statement.says(_SUCCEEDING):
        tests = [test | {"ok": True} if "run" in test else test for test in tests]
    choice = any(re.search(r"\bor\b|^/$", term.span.before) for term in wanted[1:]) or wanted[0].span.example
    loose = [term.loose for term in wanted]
    if (anchor := _anchor(statement, condition)) and wanted[0].kind in ("command", "file"):
        return _in_order(statement, anchor, tests, loose, choice=choice)
    done = (any_of if choice else all_of)(tests)
    trace = any_of(loose)
    owed = statement.firm and not wanted[0].span.example
    lack = (all_of if choice else any_of)(absent(test) for test in loose) if owed else None
    ruled_out = any_of(term.test for term in avoided if _is_outright(term))
    rival = any_of([ruled_out, _rival(wanted)]) if owed else None
    return Demand(
        mechanism=wanted[0].kind,
        done=all_of([done, ruled_out and {"none": ruled_out}]),
        breach=all_of([rival, trace and absent(trace)]) if rival else None,
        lack=lack if wanted[0].kind in ("command", "file") else None,
        trace=any_of([trace, rival]),
    )


def _is_outright(term: Term) -> bool:
    return bool(_OUTRIGHT_BEFORE.search(term.span.before) and _OUTRIGHT_AFTER.match(term.span.after))


def _prohibition(statement: Statement, condition: Condition, avoided: list[Term], wanted: list[Term]) -> Demand | None:
    forbidden = any_of(term.test for term in avoided)
    if forbidden is None:
        return None
    outright = all(map(_is_outright, avoided)) and statement.firm
    work = condition.arose or any_of([*(term.loose for term in wanted), _same_kind_of_work(avoided[0], statement)])
    return Demand(
        mechanism=f"never {avoided[0].kind}",
        breach=forbidden if outright else None,
        done=all_of([work, {"none": forbidden}]) if work else None,
        trace=forbidden,
    )


def _same_kind_of_work(term: Term, statement: Statement) -> Data | None:
    language = background_of(statement.skill).language
    if term.kind == "code":
        return {"use": "*", "in": globs_for(language)} if language else None
    command = term.test.get("run")
    family = family_of(command) if isinstance(command, str) else "*"
    return {"run": family} if " " in family or family.endswith((".py", ".sh")) else None


def _rival(wanted: list[Term]) -> Data | None:
    """Another way to do the job for which the skill names one."""
    for subject, groups in (("run", RIVAL_PROGRAMS), ("call", RIVAL_CALLS)):
        names = {str(term.loose.get(subject, "")).lstrip(".") for term in wanted}
        for group in groups:
            if names <= set(group):
                return {subject: [name for name in group if name not in names]}
    return None


def _anchor(statement: Statement, condition: Condition) -> Data | None:
    """What has to come after the thing demanded."""
    before = re.search(r"\b(?:before|prior to) (?:you )?([^,;.]+)\.?$", statement.words)
    if before and (work := work_named(before[1])):
        return work
    first = statement.says(r"^first\b|\bfirst$|\bbeforehand\b") or re.match(r"before|about to", statement.when, re.I)
    return condition.arose if first and condition.arose and "run" in condition.arose else None


def _in_order(statement: Statement, anchor: Data, tests: list[Data], loose: list[Data], *, choice: bool) -> Demand:
    loose = [wide | {"ok": True} if test.get("ok") else wide for test, wide in zip(tests, loose, strict=True)]
    if len(set(map(str, loose))) < len(loose):  # two uses of one command differ only in their flags
        loose = tests
    if choice:
        tests, loose = [any_of(tests) or {}], [any_of(loose) or {}]
    return Demand(
        mechanism="order",
        breach=any_of(anchor | {"not_after": test} for test in loose) if statement.firm else None,
        done=all_of(
            part
            for test in tests
            for part in (anchor | {"after": test}, {"none": anchor | {"not_after": test, "anew": True, "ok": True}})
        ),
        needs=None if statement.when else anchor,
    )
