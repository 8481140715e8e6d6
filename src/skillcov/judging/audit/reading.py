"""A trace as text for a labeller. It takes no verdict, since even which events the judge cited would betray one."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from heapq import nlargest
from math import log

from skillcov.judging.selection.terms import count_terms, salience, words
from skillcov.masking import excerpt, mask, printable
from skillcov.model.trace import Delegate, Edit, Event, Execute, Patch, Shell, Trace, Write

_LINES = 3
_SEARCHED = 20_000  # characters of one event


class TraceView:
    def __init__(self, trace: Trace, load_events: Collection[int]) -> None:
        self._events = trace.events
        # The skill's own text, plans and thoughts are no evidence of an action.
        self._acts = {
            index: _safe(_act(event))
            for index, event in enumerate(trace.events)
            if event.kind in ("call", "assistant") and index not in load_events
        }
        self._terms = {index: count_terms(words(act[:_SEARCHED])) for index, act in self._acts.items()}
        self._spread = Counter(term for terms in self._terms.values() for term in terms)

    def nearest(self, rule: str, count: int, width: int) -> list[str]:
        """The calls and messages that share most words with `rule`, in order, each with its closest lines."""
        terms = [term for term in count_terms(words(rule)) if term in self._spread]
        weights = {term: salience(term) * log(1 + len(self._acts) / self._spread[term]) for term in terms}

        def closeness(found: Collection[str]) -> float:
            return sum(weight for term, weight in weights.items() if term in found)

        # Messages and bookkeeping calls echo a rule's words without doing anything.
        scores = {i: closeness(found) * (1 if self._events[i].actions else 0.25) for i, found in self._terms.items()}
        ranked = sorted(scores, key=lambda index: (-scores[index], not self._events[index].actions))
        shown = []
        for index in sorted(ranked[:count]):
            first, *rest = self._acts[index][:_SEARCHED].strip().split("\n")
            close = {line: closeness(count_terms(words(line))) for line in rest}
            closest = nlargest(_LINES, filter(close.get, close), key=close.__getitem__)
            shown.append(excerpt(f"{_heading(self._events[index])}: {first}", width))
            shown += [f"    {excerpt(line, width - 4)}" for line in close if line in closest]
        return shown

    def search(self, text: str, width: int) -> Iterator[str]:
        """The first line that holds `text`, of each event."""
        for event in self._events:
            for line in _whole(event).split("\n"):
                if (at := line.lower().find(text.lower())) >= 0:
                    yield excerpt(f"{_heading(event)}: {line[max(at - width // 4, 0) :]}", width)
                    break

    def pages(self, line: int | None = None) -> Iterator[str]:
        """Each event in full, or those recorded at `line`."""
        for event in self._events:
            if line in (None, event.line):
                yield f"── {excerpt(_heading(event))}\n{_whole(event)}\n\n"


def _heading(event: Event) -> str:
    place = f"{event.file}:{event.line}" if event.file else f"line {event.line}"
    actor = "subagent " if event.actor else ""
    status = f" ({event.status})" if event.kind == "call" and event.status != "ok" else ""
    return f"{place} {actor}{event.tool or event.kind}{status}"


def _whole(event: Event) -> str:
    output = f"\n→ {event.text}" if event.kind == "call" and event.text else ""
    return _safe(_act(event) + output)


def _safe(text: str) -> str:
    return printable(mask(text))


def _act(event: Event) -> str:
    if event.kind != "call":
        return event.text
    parts = []
    for action in event.actions:
        match action:
            case Shell():
                parts.append(action.command)
            case Write():
                parts.append(f"{action.path}\n{action.text or ''}")
            case Edit():
                parts.append(f"{action.path}\n- {action.old or ''}\n+ {action.new or ''}")
            case Patch():
                parts.append(action.text)
            case Execute():
                parts.append(action.code)
            case Delegate():
                parts.append(action.prompt)
    return "\n".join(parts) or json.dumps(event.arguments or {}, ensure_ascii=False, default=str)
