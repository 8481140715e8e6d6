"""Putting a condition and a demand together as ordered rules."""

from collections.abc import Iterator

from skillcov.checks.compiler.asking import asking_demand
from skillcov.checks.compiler.commit import commit_demand
from skillcov.checks.compiler.conditions import condition_of
from skillcov.checks.compiler.deeds import deed_demand
from skillcov.checks.compiler.examples import example_demand
from skillcov.checks.compiler.fields import fields_demand
from skillcov.checks.compiler.handoff import handoff_demand
from skillcov.checks.compiler.housekeeping import housekeeping_demand
from skillcov.checks.compiler.idioms import idiom_demand
from skillcov.checks.compiler.layout import layout_demand
from skillcov.checks.compiler.named import named_demand
from skillcov.checks.compiler.naming import naming_demand
from skillcov.checks.compiler.plans import Condition, Data, Demand, absent, all_of, any_of, said
from skillcov.checks.compiler.statement import MAX_LENGTH, Statement, read_statement
from skillcov.model.skill import Constraint, Skill

_MECHANISMS = (
    commit_demand,
    layout_demand,
    naming_demand,
    asking_demand,
    fields_demand,
    housekeeping_demand,
    handoff_demand,
    named_demand,
    deed_demand,
    idiom_demand,
    example_demand,
)
_AT_LENGTH: Data = {"any": [{"tool": "*", "at_least": 12, "since": "start"}, {"use": "*", "longer_than": 2000}]}
_Rule = tuple[str, Data | None, str, str]


def rules_for(constraint: Constraint, skill: Skill) -> list[tuple[str, Data]]:
    """Each rule with the name of what made it, by which its precision is measured."""
    if max(len(constraint.shall), len(constraint.when)) > MAX_LENGTH:
        return []
    statement = read_statement(constraint, skill)
    condition = condition_of(statement)
    demand = demand_of(statement, condition)
    return [
        (name, {"if": test, "verdict": verdict} | ({"reason": reason} if reason else {}))
        for name, test, verdict, reason in (
            *_impossible(condition, demand),
            *_covered(condition, demand),
            *_unspoken(condition, demand),
        )
        if test is not None
    ]


def demand_of(statement: Statement, condition: Condition) -> Demand:
    return next(filter(None, (mechanism(statement, condition) for mechanism in _MECHANISMS)), Demand(mechanism=""))


def _impossible(condition: Condition, demand: Demand) -> Iterator[_Rule]:
    for need, reason in condition.needs:
        # Doing what the rule names suggests that the condition arose in a way that we do not know.
        touched = None if condition.arose and not demand.specific else demand.trace
        yield (
            "needs",
            all_of([absent(need), touched and absent(touched)]),
            "not_triggered",
            reason or said(need, denied=True),
        )
    yield "needs", demand.needs and absent(demand.needs), "not_triggered", ""


def _covered(condition: Condition, demand: Demand) -> Iterator[_Rule]:
    arose = None if demand.specific else condition.arose
    settled = bool(arose or demand.specific or condition.always)
    if settled or not (condition.incidental or condition.narrowed):
        reason = demand.breach_reason or (said(demand.breach) if demand.breach else "")
        yield demand.mechanism, demand.breach and _given(arose, demand.breach), "violated", reason
    if demand.done and (settled or not (condition.incidental and demand.kept)):
        spoken = None if settled else _spoken_of(condition, demand)
        spoken = spoken and any_of([spoken, condition.likely])
        reason = demand.done_reason or said(demand.done)
        yield demand.mechanism, _given(arose or spoken, demand.done), "followed", reason
    if demand.lack and (condition.binding or condition.arose):
        yield f"{demand.mechanism} lack", all_of([condition.arose, demand.lack]), "violated", said(demand.lack)
    elif demand.owed and demand.unused:
        # A library has several names and a file may be right already, so there a likely condition is too little.
        given = condition.arose or (None if demand.mechanism in ("code", "file") else condition.likely)
        # A rule on code that has no condition still binds only some code.
        if given or (condition.binding and demand.mechanism not in ("code", "idiom")):
            yield f"{demand.mechanism} unused", all_of([given, demand.unused]), "violated", demand.unused_reason


def _spoken_of(condition: Condition, demand: Demand) -> Data | None:
    """Where the deed alone does not show which case this was, the case's own words must have come up."""
    if not (demand.ambiguous or demand.kept or condition.trouble) or not condition.words:
        return None
    if condition.trouble and condition.cases and demand.mechanism != "command":
        return {"remark": list(condition.cases)}  # code provides for troubles that never come
    if condition.trouble or demand.mechanism.startswith("never") or (demand.kept and condition.incidental):
        return all_of({"mention": word} for word in condition.telling or condition.words)
    if condition.activity and not demand.mechanism.startswith("example"):
        return None
    return {"mention": list(condition.words)}  # a case goes by many names


def _given(arose: Data | None, test: Data) -> Data | None:
    """`test` comes first, so that it is what a verdict quotes."""
    return test if arose and arose.items() <= test.items() else all_of([test, arose])


def _unspoken(condition: Condition, demand: Demand) -> Iterator[_Rule]:
    untouched = demand.trace and absent(demand.trace)
    if condition.asked and not condition.central and (untouched or condition.by_user):
        unasked = all_of([{"none": {"request": condition.asked}}, untouched])
        yield "request", unasked, "not_triggered", "was asked for no such thing"
    if not demand.unused or condition.arose or condition.always:
        return
    unlikely = condition.likely and {"none": condition.likely}
    if unsaid := _unsaid(condition, demand):
        reason = "neither spoke of this case nor used what the rule names"
        yield "words", all_of([demand.unused, unsaid, unlikely]), "not_triggered", reason


def _unsaid(condition: Condition, demand: Demand) -> Data | None:
    """That the condition's own words never came up, where a run that met the case would have used them."""
    if demand.mechanism not in ("command", "file", "code", "value", "ask"):
        return None
    if demand.mechanism == "file" and demand.done and "read" not in demand.done:  # owed for work of any name
        return None
    if condition.past or condition.known or (condition.central and demand.mechanism != "command"):
        return None
    unnamed = [{"none": {"mention": name}} for name in condition.names]
    if condition.activity:
        missing = any_of({"none": {"mention": word}} for word in condition.telling)
    else:  # a state of affairs is told in one breath
        missing = {"none": {"mention": list(condition.cases)}} if condition.cases else None
    # Code has many ways to do a job without naming it, so a short run's silence says nothing.
    return missing and all_of([missing, *unnamed, _AT_LENGTH if demand.mechanism == "code" else None])
