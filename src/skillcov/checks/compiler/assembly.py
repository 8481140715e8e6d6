"""Putting a condition and a demand together as ordered rules."""

from collections.abc import Iterator

from skillcov.checks.compiler.commit import commit_demand
from skillcov.checks.compiler.conditions import condition_of
from skillcov.checks.compiler.deeds import deed_demand
from skillcov.checks.compiler.examples import example_demand
from skillcov.checks.compiler.layout import layout_demand
from skillcov.checks.compiler.named import named_demand
from skillcov.checks.compiler.naming import naming_demand
from skillcov.checks.compiler.plans import Condition, Data, Demand, absent, all_of, any_of
from skillcov.checks.compiler.statement import MAX_LENGTH, read_statement
from skillcov.checks.compiler.techniques import technique_demand
from skillcov.model.skill import Constraint, Skill

_MECHANISMS = (commit_demand, layout_demand, naming_demand, named_demand, deed_demand, technique_demand, example_demand)
_Rule = tuple[str, Data | None, str, str]


def rules_for(constraint: Constraint, skill: Skill) -> list[tuple[str, Data]]:
    """Each rule with the name of what made it, by which its precision is measured."""
    if max(len(constraint.shall), len(constraint.when)) > MAX_LENGTH:
        return []
    statement = read_statement(constraint, skill)
    condition = condition_of(statement)
    demand = next(filter(None, (mechanism(statement, condition) for mechanism in _MECHANISMS)), Demand(mechanism=""))
    return [
        (name, {"if": test, "verdict": verdict} | ({"reason": reason} if reason else {}))
        for name, test, verdict, reason in (
            *_impossible(condition, demand),
            *_covered(condition, demand),
            *_unspoken(condition, demand),
        )
        if test is not None
    ]


def _impossible(condition: Condition, demand: Demand) -> Iterator[_Rule]:
    for need, reason in (*condition.needs, *([(demand.needs, "")] if demand.needs else [])):
        yield "needs", absent(need), "not_triggered", reason


def _covered(condition: Condition, demand: Demand) -> Iterator[_Rule]:
    arose = None if demand.specific else condition.arose
    if arose or demand.specific or not condition.incidental:
        yield demand.mechanism, demand.breach and _given(arose, demand.breach), "violated", demand.breach_reason
    if arose or demand.specific or not (condition.incidental and demand.kept):
        yield demand.mechanism, demand.done and _given(arose, demand.done), "followed", demand.done_reason
    if demand.lack and (condition.binding or condition.arose):
        yield f"{demand.mechanism} lack", all_of([condition.arose, demand.lack]), "violated", ""


def _given(arose: Data | None, test: Data) -> Data | None:
    """`test` comes first, so that it is what a verdict quotes."""
    return test if arose and arose.items() <= test.items() else all_of([test, arose])


def _unspoken(condition: Condition, demand: Demand) -> Iterator[_Rule]:
    untouched = demand.trace and absent(demand.trace)
    if condition.names:
        unnamed = any_of({"none": {"mention": name}} for name in condition.names)
        yield "names", all_of([unnamed, untouched]), "not_triggered", ""
    if condition.asked:
        yield (
            "request",
            all_of([{"none": {"request": condition.asked}}, untouched]),
            "not_triggered",
            "was asked for no such thing",
        )
    if condition.words and untouched and not demand.kept:
        unsaid = any_of({"none": {"mention": word}} for word in condition.words)
        yield (
            "words",
            all_of([unsaid, untouched]),
            "not_triggered",
            "neither spoke of this case nor used what the rule names",
        )
