"""Demands that one named thing comes before or after another."""

import re

from skillcov.checks.compiler.caution import asks_for_more, is_sole_way
from skillcov.checks.compiler.conditions import work_named
from skillcov.checks.compiler.plans import Condition, Data, Demand, all_of, any_of, said
from skillcov.checks.compiler.statement import Statement
from skillcov.checks.compiler.terms import Term, terms_of
from skillcov.checks.patterns import literal

SUCCEEDING = r"\b(?:successfully|pass(?:es)?$|passes\b|succeeds?|until (?:it is )?clean)"


def between_spans(statement: Statement) -> Demand | None:
    """For wordings such as "X before Y", "Y only after X" and "never Y without X", where both are named."""
    for number, span in enumerate(statement.spans[1:], 1):
        if link := re.search(r"\b(before|prior to|only after|without)(?: you| first)?(?: \w+)? $", span.before):
            if link[1] == "without" and not statement.negative:
                return None
            left, right = (terms_of(part, statement) for part in (statement.spans[:number], statement.spans[number:]))
            backwards = (link[1] in ("only after", "without")) or statement.negative
            early, late = (right, left) if backwards else (left, right)
            if not early or len(late) != 1 or {"any", "all"} & late[0].test.keys():
                return None
            if span.text.startswith("-"):  # two flags of one command
                return _flags_in_order(early, late[0])
            succeed = {"ok": True} if statement.says(SUCCEEDING) else {}
            tests = [term.test | succeed if "run" in term.test else term.test for term in early]
            choice = any(" or " in term.span.before for term in early[1:])
            demand = in_order(statement, late[0].test, tests, [term.loose for term in early], choice=choice)
            sure = all(term.kind in ("command", "file") for term in (*early, *late))
            return demand if sure else Demand(mechanism="order")
    return None


def _flags_in_order(early: list[Term], late: Term) -> Demand:
    first, second = (literal(term.span.text) for term in (early[0], late))
    done = {"run": late.test["run"], "matching": f" {first} (?:.* )?{second}(?: |$)"} if "run" in late.test else None
    return Demand(mechanism="flags", done=done, done_reason=f"gave `{early[0].span.text}` before `{late.span.text}`")


def afterwards(statement: Statement, step: Data, terms: list[Term]) -> Demand:
    missed = any_of(step | {"not_before": term.loose} for term in terms)
    each = (
        part for term in terms for part in (step | {"before": term.test}, {"none": step | {"not_before": term.test}})
    )
    return Demand(
        mechanism="afterwards",
        breach=missed if statement.firm and is_sole_way(statement, terms) else None,
        done=None if asks_for_more(statement, terms) else all_of(each),
        done_reason=f"{said(step)}, and afterwards {' and '.join(said(term.test) for term in terms)}",
    )


def anchor_of(statement: Statement, condition: Condition) -> Data | None:
    """What has to come after the thing demanded."""
    before = re.search(r"\b(?:before|prior to) (?:you )?([^,;.]+)\.?$", statement.words)
    if before and (work := work_named(before[1])):
        return work
    first = statement.says(r"^first\b|\bfirst$|\bbeforehand\b") or re.match(r"before|about to", statement.when, re.I)
    arose = condition.arose or {}
    return {key: value for key, value in arose.items() if key != "after"} if first and "run" in arose else None


def in_order(statement: Statement, anchor: Data, tests: list[Data], loose: list[Data], *, choice: bool) -> Demand:
    loose = [wide | {"ok": True} if test.get("ok") else wide for test, wide in zip(tests, loose, strict=True)]
    if len(set(map(str, loose))) < len(loose):  # two uses of one command differ only in their flags
        loose = tests
    if choice:
        tests, loose = [any_of(tests) or {}], [any_of(loose) or {}]
    return Demand(
        mechanism="order",
        breach=None
        if statement.soft or statement.says(r"\b(?:if|unless|when)\b")
        else any_of(anchor | {"not_after": test} for test in loose),
        done=all_of(
            part
            for test in tests
            for part in (anchor | {"after": test}, {"none": anchor | {"not_after": test, "anew": True, "ok": "maybe"}})
        ),
        done_reason=f"{said(anchor)}, each time after it {' and '.join(said(test) for test in tests)}",
        needs=None if statement.when else anchor,
    )
