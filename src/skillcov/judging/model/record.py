"""A trace as a model is shown it: numbered events, masked, with every shortening marked."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from msgspec import Struct, structs

from skillcov.llm import as_data
from skillcov.model.trace import Blind, Edit, Ending, Event, Read, Trace

OUTPUT_ALLOWANCE = 18_000
"""Characters shared among a run's outputs. What the agent itself did and said is always shown whole."""
_LONGEST_OUTPUT = 4000
_USUAL_OUTPUT = 400
"""An output keeps this much however many there are, unless the context is too small for that."""
_SHORTEST_OUTPUT = 120
_LONGEST_OLD_TEXT = 600
_LONGEST_NOTICE = 300

_NAMES = {
    "user": "user",
    "assistant": "agent says",
    "system": "system",
    "injected": "harness",
    "compaction": "history was summarised",
    "error": "harness error",
}
_STATUSES = {"error": " (failed)", "denied": " (denied, never ran)", "unanswered": " (no result recorded)"}
_ENDINGS: dict[Ending, str] = {
    "finished": "The run ended normally.",
    "interrupted": "The run was interrupted.",
    "crashed": "The run crashed.",
    "cut": "The record stops before the run's end.",
}
_GAPS: dict[Blind, str] = {
    "calls": "tool calls",
    "arguments": "the arguments of calls",
    "outputs": "the outputs of calls",
    "written-text": "the text written to files",
    "request": "the user's request",
    "subagents": "what subagents did",
    "damage": "some events",
}


class Entry(Struct, frozen=True):
    """One event, as data."""

    event: int
    kind: str
    heading: str
    said: str
    """A message of the agent or the user, or a call's arguments."""
    given: str
    """What the agent was given: an output, or text from the harness."""
    most: int
    """The most of `given` that is worth showing."""

    def shown(self, limit: int, said_limit: int | None = None) -> str:
        said = self.said if said_limit is None else shortened(self.said, said_limit)
        given = shortened(self.given, min(limit, self.most))
        output = f"⟦output⟧ {given}" if given and self.kind == "call" else given
        return "\n".join(filter(None, (f"⟦{self.event}⟧ {self.heading}", said, output)))


class View(Struct, frozen=True):
    """What one request shows of a record."""

    text: str
    events: frozenset[int]
    partial: bool = False
    """Some of what the agent did is not in it."""


class Record:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    @cached_property
    def entries(self) -> dict[int, Entry]:
        """By event. Reasoning is left out: a plan is no evidence."""
        events = self.trace.events
        actors = {actor: n for n, actor in enumerate(dict.fromkeys(e.actor for e in events if e.actor), 1)}
        openings = {opening for delivery in self.trace.deliveries if (opening := delivery.body.strip()[:200])}
        return {
            index: _entry(index, event, actors.get(event.actor, 0), _is_skill_text(event, openings))
            for index, event in enumerate(events)
            if event.kind != "thinking"
        }

    def views(self, room: int) -> list[View]:
        """The whole record in `room` bytes if outputs can be shortened to fit, or else consecutive windows."""
        entries = list(self.entries.values())
        limit = _fair_limit([min(len(entry.given), entry.most) for entry in entries])
        while True:
            text = self._framed([entry.shown(limit) for entry in entries], "")
            if size(text) <= room:
                return [View(text, frozenset(self.entries))]
            if limit == _SHORTEST_OUTPUT:
                return list(self._windows(entries, room))
            limit = max(limit // 2, _SHORTEST_OUTPUT)

    def in_full(self, events: Sequence[int], room: int) -> str:
        """These events again, with as much of their outputs as `room` allows."""
        entries = [self.entries[event] for event in events]
        share = room // len(entries) - 80
        shown = [f"⟦{entry.event}⟧ {entry.heading}\n{fitted(entry.given, share)}" for entry in entries]
        return "\n".join(["⟦outputs in full⟧", *shown, "⟦end of outputs in full⟧"])

    def outline(self, end: int, room: int) -> View:
        """The events before `end`, for questions on choosing: what the user said is whole, and the rest is brief."""
        entries = [entry for entry in self.entries.values() if entry.event < end]
        requests = {entry.event: entry.shown(0) for entry in entries if self.is_request(entry.event)}
        left = room - sum(map(size, requests.values())) - 60 * len(requests) - 100
        if partial := left < 0:
            latest = list(requests.items())[-max(room // 1000, 1) :]
            requests = {event: fitted(text, room // len(latest) - 160) for event, text in latest}
        kept, left = dict(requests), min(left, 4000)
        for entry in reversed(entries):
            if entry.event not in kept and entry.kind != "system":
                text = entry.shown(200, 300)
                if (left := left - size(text)) < 0:
                    break
                kept[entry.event] = text
        lines = []
        for shown, group in groupby((entry.event for entry in entries), kept.__contains__):
            run = list(group)
            lines += [kept[event] for event in run] if shown else [f"⟦… {len(run)} events left out⟧"]
        return View("\n".join(["⟦record⟧", *lines, "⟦end of record⟧"]), frozenset(kept), partial)

    def is_request(self, index: int) -> bool:
        return self.trace.events[index].is_request

    def _windows(self, entries: list[Entry], room: int) -> Iterator[View]:
        """Each opens with the request that the agent was working on."""
        space = room - room // 8 - 700
        request, opening = "", ""
        window: dict[int, str] = {}
        used = 0
        for entry in entries:
            for text in _pieces(entry, space):
                if window and (used + size(text) > space or entry.event in window):
                    yield self._window(opening, window)
                    window, used = {}, 0
                    opening = request and f"{request}\n⟦… events left out⟧"
                window[entry.event] = text
                used += size(text) + 1
            if self.is_request(entry.event):
                request = fitted(entry.shown(0), room // 8)
        yield self._window(opening, window)

    def _window(self, opening: str, window: dict[int, str]) -> View:
        note = f"This is only a part of the record: events {min(window)} to {max(window)}. "
        return View(self._framed([*filter(None, [opening]), *window.values()], note), frozenset(window), partial=True)

    def _framed(self, events: list[str], note: str) -> str:
        gaps = [words for gap, words in _GAPS.items() if gap in self.trace.blind]
        lacking = f" The record lacks {', '.join(gaps)}." if gaps else ""
        return "\n".join(["⟦record⟧", *events, "⟦end of record⟧", f"{note}{_ENDINGS[self.trace.ending]}{lacking}"])


def size(text: str) -> int:
    return len(text.encode())


def shortened(text: str, limit: int) -> str:
    """The start and the end of `text`, about `limit` characters together."""
    if len(text) <= limit + 40:  # the mark would take as much
        return text
    tail = limit * 2 // 5
    return f"{text[: limit - tail]}⟦… {len(text) - limit} characters left out⟧{text[len(text) - tail :]}"


def fitted(text: str, room: int) -> str:
    """`text` in `room` bytes."""
    result, limit = text, len(text)
    while size(result) > room and limit:
        limit = max(min(limit - 1, limit * (room - 50) // size(result)), 0)
        result = shortened(text, limit)
    return result


def _pieces(entry: Entry, space: int) -> Iterator[str]:
    """An event that no window can hold goes on in the next, so that all the agent did is read."""
    rest = entry.shown(_USUAL_OUTPUT).encode()
    opening, start, step = "", 0, max(space - size(entry.heading) - 100, 100)
    while len(rest) - start > step:
        piece = rest[start : start + step].decode(errors="ignore")
        yield f"{opening}{piece}⟦… the rest is left out here⟧"
        start += size(piece)
        opening = f"⟦{entry.event}⟧ {entry.heading}\n⟦… the start is left out here⟧"
    yield opening + rest[start:].decode()


def _fair_limit(lengths: list[int]) -> int:
    """The highest limit on one output at which all of them fit the allowance."""
    left = OUTPUT_ALLOWANCE
    for done, length in enumerate(sorted(lengths)):
        if length > (share := left // (len(lengths) - done)):
            return max(share, _USUAL_OUTPUT)
        left -= length
    return _LONGEST_OUTPUT


def _is_skill_text(event: Event, openings: set[str]) -> bool:
    """The lines that matter come with the rules, so the skill is not shown twice."""
    if event.actions:
        return all(isinstance(action, Read) and action.path.endswith("SKILL.md") for action in event.actions)
    return any(opening in event.text for opening in openings)


def _entry(index: int, event: Event, subagent: int, brief: bool) -> Entry:
    text = as_data(event.text).strip()
    by = f"subagent {subagent}: " if subagent else ""
    if event.kind == "call":
        tool = as_data(" ".join(event.tool.split()))[:100]
        heading = f"{by}agent calls {tool}{_STATUSES.get(event.status, '')}"
        return Entry(
            index, event.kind, heading, _arguments(event), text, _SHORTEST_OUTPUT if brief else _LONGEST_OUTPUT
        )
    if event.kind in ("user", "assistant"):
        name = "its task" if subagent and event.kind == "user" else _NAMES[event.kind]
        return Entry(index, event.kind, by + name, text, "", 0)
    most = _LONGEST_NOTICE if brief or event.kind == "system" else _LONGEST_OUTPUT // 3
    return Entry(index, event.kind, by + _NAMES[event.kind], "", text, most)


def _arguments(event: Event) -> str:
    replaced = {action.old for action in event.actions if isinstance(action, Edit)}
    written = {action.new for action in event.actions if isinstance(action, Edit)}
    pairs = (event.arguments or {}).items() or [
        pair for action in event.actions for pair in structs.asdict(action).items() if pair[1]
    ]
    lines = []
    for name, value in pairs:
        line = as_data(f"{name}: {_plain(value)}")  # together, since the name may be what marks a secret
        was_there = isinstance(value, str) and value in replaced and value not in written
        lines.append(shortened(line, _LONGEST_OLD_TEXT) if was_there else line)
    return "\n".join(lines)


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
