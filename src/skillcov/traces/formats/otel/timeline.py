"""A session's steps as one sequence, in which repeated history and doubled spans count once."""

import re
from collections import Counter, deque
from collections.abc import Hashable
from itertools import islice

import msgspec
from msgspec import Struct

from skillcov.traces.builder import Builder
from skillcov.traces.formats.otel.dialects import Step
from skillcov.traces.formats.otel.envelopes import Span
from skillcov.traces.formats.speech import Chat, Part
from skillcov.traces.harness import markers
from skillcov.traces.jsontext import string

_LOOK_AHEAD = 64
"""How many open calls of one tool are compared with a span that has no matching id."""


class _Entry(Struct, eq=False):
    line: int
    actor: str
    part: Part
    result: Part | None = None
    span: Span | None = None
    """The tool's own span."""


class Timeline:
    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._told: dict[Hashable, list[_Entry]] = {}
        """What the messages have held so far, with an entry for each time that it occurs in one history."""
        self._by_id: dict[str, _Entry] = {}
        self._unclaimed: dict[str, deque[_Entry]] = {}
        """By tool, the calls that a model asked for and that no span has been matched with."""
        self._strays: dict[str, _Entry] = {}
        """By id, the results whose call has not been seen."""

    def add_trace(self, steps: list[Step]) -> None:
        """`steps` are in the order of their starts."""
        own_ids = {step.inputs[0].id for step in steps if step.role == "tool"}
        spoken = any(step.role == "model" and step.outputs for step in steps)
        within: dict[str, _Entry | None] = {}  # for each span, the call that it runs in
        wrapped: set[str] = set()  # the spans at or below one that holds messages
        closing: list[tuple[Step, str]] = []
        for step in _parents_first(steps):
            span = step.span
            outer = within[span.id] = within.get(span.parent)
            actor = f"span-{outer.span.id}" if outer and outer.span else ""
            if step.role == "tool":
                within[span.id] = self._add_tool(step, actor, outer, own_ids)
            elif step.role == "model":
                self._add_history(span.line, actor, step.inputs + step.outputs)
            elif spoken or (span.parent in wrapped and step.role != "agent"):
                self._add_history(span.line, actor, [part for part in step.inputs if part.kind == "system"])
            else:  # with no model's span to say more, the agent's own will do
                self._add_history(span.line, actor, step.inputs)
                closing.append((step, actor))
            if step.inputs or span.parent in wrapped:
                wrapped.add(span.id)
        for step, actor in sorted(closing, key=lambda pair: pair[0].span.end):
            self._add_history(step.span.line, actor, step.outputs)

    def feed(self, builder: Builder) -> None:
        chat = Chat(builder)
        for number, entry in enumerate(self._entries):
            builder.actor = entry.actor
            if entry.actor:
                builder.saw_inline(entry.actor)
            if entry.part.kind == "call":
                self._feed_call(chat, entry, f"{entry.part.id}#{number}")
            elif chat.add(entry.line, [entry.part]) and not entry.actor:
                builder.ending = "finished"
        builder.actor = builder.main
        for stray in self._strays.values():
            chat.add(stray.line, [stray.part])

    def _feed_call(self, chat: Chat, entry: _Entry, call_id: str) -> None:
        builder, call, span = chat.builder, entry.part, entry.span
        stray = self._strays.pop(call.id, None)
        result = entry.result or (stray.part if stray else None)
        # The skill attributes also tag the reading of a resource, so only a load tool's count.
        keys = markers.name_arguments(call.tool, builder.options.load_tools)
        skill = string(span.attributes, "gen_ai.skill.name") if span and keys else ""
        if span and "gen_ai.skill.resource.name" in span.attributes:
            skill = ""
        builder.call(entry.line, call_id, call.tool, call.arguments or {keys[0]: skill} if skill else call.arguments)
        if span and not result:
            builder.blind.add("outputs")
            result = Part("result")
            if skill and span.error is None:
                path = string(span.attributes, "gen_ai.skill.source.uri").removeprefix("file://")
                builder.attempts.deliver(markers.Marked(skill, path=path), builder.calls[call_id])
        if result:
            error = span.error if span else None
            flag = result.flag if error is None else "error"
            chat.add(entry.line, [Part("result", result.text or error or "", call_id, flag=flag)])

    def _add_history(self, line: int, actor: str, parts: list[Part]) -> None:
        seen: Counter[Hashable] = Counter()
        waiting: dict[str, deque[_Entry]] = {}
        for part in parts:
            if part.kind == "result":
                self._add_result(_Entry(line, actor, part), waiting)
            elif part.kind == "call" or part.text.strip():
                key = _key(part, actor)
                earlier = self._told.setdefault(key, [])
                if seen[key] == len(earlier):
                    earlier.append(self._new(_Entry(line, actor, part), first=not earlier))
                if part.kind == "call":
                    waiting.setdefault(part.id or part.tool, deque()).append(earlier[seen[key]])
                seen[key] += 1

    def _new(self, entry: _Entry, first: bool) -> _Entry:
        part = entry.part
        if part.kind == "call":
            if first and _has_own_id(part) and (ran := self._by_id.get(part.id)):
                _merge(ran, part)
                return ran
            if _has_own_id(part):  # later histories may repeat it without its id
                self._told.setdefault(_likeness(part, entry.actor), []).append(entry)
            self._by_id[part.id] = entry
            self._unclaimed.setdefault(part.tool, deque()).append(entry)
        self._entries.append(entry)
        return entry

    def _add_result(self, entry: _Entry, waiting: dict[str, deque[_Entry]]) -> None:
        part = entry.part
        keys = (part.id, part.tool) if part.id or part.tool else islice(waiting, 1)
        if (key := next((key for key in keys if key in waiting), None)) is None:
            call = self._by_id.get(part.id) if part.id else None
        else:
            call = waiting[key].popleft()
            if not waiting[key]:
                del waiting[key]
        if call:
            call.result = call.result or part
        elif part.id:
            self._strays.setdefault(part.id, entry)

    def _add_tool(self, step: Step, actor: str, outer: _Entry | None, own_ids: set[str]) -> _Entry:
        call, span = step.inputs[0], step.span
        entry = self._by_id.get(call.id) if call.id else None
        if entry and entry.span and (entry.span.end < span.start or call.tool not in ("", entry.part.tool)):
            entry = None  # the id was used again
        if not entry and outer and outer.part.tool == call.tool and not (call.id and outer.part.id):
            entry = outer
        if not (entry := entry or self._asked_for(call, own_ids)):
            self._entries.append(entry := _Entry(span.line, actor, call))
        _merge(entry, call)
        if call.id:
            self._by_id[call.id] = entry
        if not entry.span or (span.error is not None and entry.span.error is None):
            entry.span, entry.line = span, span.line
        entry.result = entry.result or next(iter(step.outputs), None)
        return entry

    def _asked_for(self, call: Part, own_ids: set[str]) -> _Entry | None:
        """The model's request for a call whose span has no id, or another id than the request."""
        queue = self._unclaimed.get(call.tool, deque())
        while queue and (queue[0].span or queue[0].result):
            queue.popleft()
        for entry in islice(queue, _LOOK_AHEAD):
            asked = entry.part
            alike = not isinstance(call.arguments, dict) or _agree(asked.arguments, call.arguments)
            if alike and not entry.span and not entry.result and not (asked.id and asked.id in own_ids):
                return entry
        return None


def _parents_first(steps: list[Step]) -> list[Step]:
    """Clocks are coarse, so a span may seem to start before its parent."""
    by_id = {step.span.id: step for step in steps}
    ordered: list[Step] = []
    for step in steps:
        chain, following = [], by_id.pop(step.span.id, None)
        while following:
            chain.append(following)
            following = by_id.pop(following.span.parent, None)
        ordered += reversed(chain)
    return ordered


def _has_own_id(call: Part) -> bool:
    """ADK numbers a message's calls afresh in each message."""
    return bool(call.id) and not re.fullmatch(r"_\d{1,3}", call.id.removeprefix(call.tool))


def _key(part: Part, actor: str) -> Hashable:
    if part.kind != "call":
        return actor, part.kind, part.text.strip()
    return (part.id, part.tool) if _has_own_id(part) else _likeness(part, actor)


def _likeness(call: Part, actor: str) -> Hashable:
    return actor, call.tool, msgspec.json.encode(call.arguments, order="sorted")


def _agree(asked: object, given: dict[str, object]) -> bool:
    """A harness may add defaults to what the model asked for."""
    return not isinstance(asked, dict) or all(given.get(key, value) == value for key, value in asked.items())


def _merge(entry: _Entry, call: Part) -> None:
    """The model's own arguments are the more complete."""
    if not isinstance(entry.part.arguments, dict) and call.arguments is not None:
        entry.part.arguments = call.arguments
