"""The short, masked views of a trace that results keep."""

import json
from collections.abc import Iterable

from msgspec.structs import replace

from skillcov.masking import excerpt
from skillcov.model.load import Load
from skillcov.model.results import Citation, Results, Step, Verdict
from skillcov.model.trace import Action, Delegate, Edit, Event, Execute, Patch, Read, Search, Shell, Trace, Write

SHORT_RUN = 60
"""Events. A longer timeline is thinned, so that results grow with the verdicts and not with the traces."""


def cite(trace: Trace, event: int, quote: str = "") -> Citation:
    cited = trace.events[event]
    return Citation(event, cited.line, excerpt(quote or _gist(cited)), cited.file)


def timeline(trace: Trace, loads: Iterable[Load], verdicts: Iterable[Verdict]) -> tuple[Step, ...]:
    events = trace.events
    kept: Iterable[int] = range(len(events))
    if len(events) > SHORT_RUN:
        cited = {citation.event for verdict in verdicts for citation in verdict.evidence}
        requests = [index for index, event in enumerate(events) if event.is_request]
        near = {index + step for index in cited for step in (-1, 0, 1)}
        marks = {*near, *requests[:SHORT_RUN], *(load.event for load in loads), len(events) - 1}
        kept = sorted(index for index in marks if 0 <= index < len(events))
    return tuple(_step(index, events[index]) for index in kept)


def with_fresh_timelines(results: Results, traces: Iterable[Trace]) -> Results:
    """After further judging, more events are cited."""
    verdicts: dict[str, list[Verdict]] = {}
    for verdict in results.verdicts:
        verdicts.setdefault(verdict.trace, []).append(verdict)
    by_id = {result.id: result for result in results.traces}
    for trace in traces:
        result = by_id[trace.id]
        by_id[trace.id] = replace(result, timeline=timeline(trace, result.loads, verdicts.get(trace.id, ())))
    return replace(results, traces=tuple(by_id.values()))


def _step(index: int, event: Event) -> Step:
    failed = event.status in ("error", "denied")
    tool = event.tool and excerpt(event.tool, 60)
    return Step(index, event.line, event.kind, excerpt(_gist(event)), tool, failed, event.actor)


def _gist(event: Event) -> str:
    if event.kind != "call":
        return event.text
    if event.actions:
        return "; ".join(map(_described, event.actions))
    return json.dumps(event.arguments, ensure_ascii=False, default=str) if event.arguments else event.tool


def _described(action: Action) -> str:
    match action:
        case Shell():
            return action.command
        case Read() | Write() | Edit():
            return f"{type(action).__name__.lower()} {action.path}"
        case Patch():
            return action.text
        case Execute():
            return action.code
        case Search():
            return f"search {action.pattern} {action.path}"
        case Delegate():
            return action.prompt
