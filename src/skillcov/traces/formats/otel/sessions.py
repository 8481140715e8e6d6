"""Which spans make one run, and whether they show all of it."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from skillcov.model.trace import Ending
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.otel.dialects import Step, step_of
from skillcov.traces.formats.otel.envelopes import Span
from skillcov.traces.formats.otel.timeline import Timeline
from skillcov.traces.formats.otel.values import decoded
from skillcov.traces.formats.speech import offer_tools
from skillcov.traces.jsontext import string
from skillcov.traces.shapes import Malformed
from skillcov.traces.source import ReadOptions
from skillcov.traces.times import iso

_SESSION_KEYS = ("session.id", "gen_ai.conversation.id", "gcp.vertex.agent.session_id")


def runs(document: Document, spans: list[Span], options: ReadOptions) -> Iterator[Builder]:
    traces: dict[str, list[Step]] = {}
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        try:
            step = step_of(span)
        except (Malformed, RecursionError):
            document.fault("broken-record", span.line)
            step = Step(span=span, role="")
        traces.setdefault(span.trace, []).append(step)
    sessions: dict[str, list[list[Step]]] = {}
    for steps in _without_echoes([steps for steps in traces.values() if any(step.role for step in steps)]):
        sessions.setdefault(_session(steps) or steps[0].span.trace, []).append(steps)
    for session, turns in sessions.items():
        builder = _run(session, turns, options)
        builder.ending = "cut" if document.cut else builder.ending  # sessions are mixed, so any may have lost spans
        yield builder


def _session(steps: list[Step]) -> str:
    """The outermost span decides, since a subagent may have a session of its own."""
    return next(filter(None, (string(step.span.attributes, *_SESSION_KEYS) for step in steps)), "")


def _without_echoes(traces: list[list[Step]]) -> Iterator[list[Step]]:
    """A client library may report a model call once more, bare and in a trace of its own, during the first report."""

    def bare(steps: list[Step]) -> bool:
        return all(step.role in ("model", "") and not step.inputs and not step.outputs for step in steps)

    calls = sorted(
        (s.span.start, s.span.end) for steps in traces if not bare(steps) for s in steps if s.role == "model"
    )
    latest_ends = list(accumulate((end for _, end in calls), max))
    for steps in traces:
        span = steps[0].span
        earlier = bisect_right(calls, span.start, key=lambda call: call[0])
        if not (bare(steps) and earlier and latest_ends[earlier - 1] >= span.end):
            yield steps


def _run(session: str, turns: list[list[Step]], options: ReadOptions) -> Builder:
    builder = Builder(options)
    builder.session, builder.hidden_load = session, r"^\s*/"
    builder.context.append([steps[0].span.trace for steps in turns])
    builder.describe(started=iso(turns[0][0].span.start, 10**9))
    timeline = Timeline()
    for steps in turns:
        timeline.add_trace(steps)
        for step in steps:
            _describe(builder, step)
    timeline.feed(builder)
    last_words = builder.ending
    endings = [_ending(steps, last_words) for steps in turns]
    builder.ending = "cut" if "cut" in endings else endings[-1]
    # A model's client library sees no tools run, so only its messages can show the calls.
    if any(all(step.role in ("model", "") and not step.outputs for step in steps) for steps in turns):
        builder.blind.add("calls")
    reasons = (step.span.attributes.get("gen_ai.response.finish_reasons") for steps in turns for step in steps)
    if not builder.calls and any("tool" in str(reason).lower() for reason in reasons):
        builder.blind.add("calls")
    return builder


def _describe(builder: Builder, step: Step) -> None:
    attributes = step.span.attributes
    if step.role == "model":
        builder.describe(model=string(attributes, "gen_ai.request.model", "llm.model_name"))
    elif step.role == "agent":
        builder.describe(agent=string(attributes, "gen_ai.agent.name", "agent.name"))
    if step.role and step.span.dropped:
        builder.blind.add("damage")
    if builder.catalog is None and "available_skills" in (tools := string(attributes, "gen_ai.tool.definitions")):
        offer_tools(builder, decoded(tools))


def _ending(steps: list[Step], last_words: Ending) -> Ending:
    """A span is exported when it ends, so a missing parent has not ended, or was lost."""
    known = {step.span.id for step in steps}
    roots = [step for step in steps if step.span.parent not in known]
    if not roots or any(root.span.parent and not root.span.remote for root in roots):
        return "cut"
    outermost = next((step for step in steps if step.role in ("agent", "chain")), roots[-1])
    if outermost.span.error is not None or any(root.span.error is not None for root in roots):
        return "crashed"
    return "finished" if any(root.role not in ("model", "tool") for root in roots) else last_words
