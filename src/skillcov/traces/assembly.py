"""From a fed builder and its subagents to one trace."""

import re
from collections.abc import Iterator

from skillcov.model.trace import Blind, Delivery, Event, Trace
from skillcov.traces.builder import Builder
from skillcov.traces.harness.arguments import PLACEHOLDERS
from skillcov.traces.harness.attempts import UNNAMED
from skillcov.traces.witness import digest


def family(builder: Builder) -> Iterator[Builder]:
    yield builder
    for _, child in builder.children:
        yield from family(child)


def blind_spots(builder: Builder) -> set[Blind]:
    blind: set[Blind] = set()
    for member in family(builder):
        blind |= member.blind if member is builder else member.blind - {"request"}
        for call in member.withheld:
            if call.status not in ("denied", "error"):
                blind.add("arguments")
                if call.text.strip() in PLACEHOLDERS:  # else a skill that it read would show in its output
                    blind.add("loads")
        if member.delegations:
            blind.add("subagents")
        unnamed = (attempt for attempt in member.attempts.all if not attempt.name)
        if any(attempt.status != "failed" or attempt.event.arguments is None for attempt in unnamed):
            blind.add("loads")
    requests = [event.text for event in builder.events if event.kind == "user"]
    if not requests:
        blind.add("request")
    if builder.hidden_load and (not requests or any(re.search(builder.hidden_load, text) for text in requests)):
        blind.add("loads")
    return blind


def assemble(builder: Builder, path: str, format_name: str, place: object) -> Trace:
    """`place` tells this run from others that look the same. It counts only for a run without a session id."""
    members = list(family(builder))
    events = _in_order(builder)
    attempts = [attempt for member in members for attempt in member.attempts.all]
    index = {id(event): position for position, event in enumerate(events)} if attempts else {}
    deliveries = [
        Delivery(
            name=attempt.name or UNNAMED,
            status=attempt.status,
            route=attempt.route,
            event=index[id(attempt.event)],
            body=attempt.body,
            path=attempt.path,
            reason=attempt.reason,
        )
        for attempt in attempts
        if attempt.name or attempt.status != "loaded"
    ]
    for member in members[1:]:
        builder.offer(None if member.catalog is None else list(member.catalog.values()))
    blind = blind_spots(builder)
    identity: list[object] = [builder.session or place, builder.deeds]
    if not (builder.unique and builder.session):
        identity += [builder.run.started, builder.run.model, builder.ending, sorted(blind), list(builder.catalog or ())]
        identity += [builder.context, *((member.deeds, member.context) for member in members[1:])]
    return Trace(
        id=digest(identity).hex()[:20],
        path=path,
        format=format_name,
        events=tuple(events),
        ending=builder.ending,
        run=builder.run,
        deliveries=tuple(sorted(deliveries, key=lambda delivery: delivery.event)),
        catalog=None if builder.catalog is None else tuple(builder.catalog.values()),
        rejected=tuple({name: one for member in members for name, one in member.rejected.items()}.values()),
        blind=frozenset(blind),
    )


def _in_order(builder: Builder) -> list[Event]:
    if not builder.children:
        return [event for event in builder.events if id(event) not in builder.left_out]
    following: dict[int, list[Event]] = {}
    for call, child in builder.children:
        following.setdefault(id(call), []).extend(_in_order(child))
    events = []
    for event in builder.events:
        events += [] if id(event) in builder.left_out else [event]
        events += following.pop(id(event), ())
    return events + [event for rest in following.values() for event in rest]
