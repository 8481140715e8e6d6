"""Putting a condition and a demand together as ordered rules."""

from collections.abc import Iterator

from skillcov.checks.compiler.commit import commit_demand
from skillcov.checks.compiler.conditions import condition_of
from skillcov.checks.compiler.examples import example_demand
from skillcov.checks.compiler.layout import layout_demand
from skillcov.checks.compiler.named import named_demand
from skillcov.checks.compiler.plans import Condition, Data, Demand, absent, all_of, any_of
from skillcov.checks.compiler.statement import MAX_LENGTH, read_statement
from skillcov.model.skill import Constraint, Skill

_MECHANISMS = (commit_demand, layout_demand, named_demand, example_demand)


def rules_for(constraint: Constraint, skill: Skill) -> list[tuple[str, Data]]:
    """Each rule with the name of what made it, by which its precision is measured."""
    if max(len(constraint.shall), len(constraint.when)) > MAX_LENGTH:
        return []
    statement = read_statement(constraint, skill)
    condition = condition_of(statement)
    demand = next(filter(None, (mechanism(statement, condition) for mechanism in _MECHANISMS)), Demand(mechanism=""))
    return [
        (name, {"if": test, "verdict": verdict} | ({"reason": reason} if reason else {}))
        for name, test, verdict, reason in _rules(condition, demand)
        if test is not None
    ]


def _rules(condition: Condition, demand: Demand) -> Iterator[tuple[str, Data | None, str, str]]:
    needs = [*condition.needs, *filter(None, [demand.needs])]
    for need in needs:
        yield "needs", absent(need), "not_triggered", ""
    if condition.words:
        silence = any_of({"none": {"mention": word}} for word in condition.words)
        yield "words", all_of([silence, demand.trace and absent(demand.trace)]), "not_triggered", ""
    arose = condition.arose
    settled = condition.always or demand.specific
    if demand.breach and (settled or arose or not condition.incidental):
        test = demand.breach if settled else all_of([demand.breach, arose])
        yield demand.mechanism, test, "violated", demand.breach_reason
    if demand.done and (settled or arose or not condition.incidental):
        test = demand.done if settled else all_of([demand.done, arose])
        yield demand.mechanism, test, "followed", demand.done_reason
    if demand.lack and (condition.binding or arose):
        yield demand.mechanism + " lack", all_of([arose, demand.lack]), "violated", ""
