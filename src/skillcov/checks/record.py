"""A run, indexed for checks. Each index is built when it is first needed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from skillcov import late
from skillcov.activity.code import language_of
from skillcov.checks import messages
from skillcov.checks.commands import Invocation, invocations
from skillcov.checks.facts import Fact
from skillcov.checks.written import surviving_texts
from skillcov.model.activity import Activity, Code, Command
from skillcov.model.trace import Delegate, Event, Trace

# Tools whose arguments are plans or questions, and so do nothing.
_TALKING_TOOL = late.pattern(r"todo|plan|task|skill|question|ask|search|fetch|agent|message|wait|think", re.I)
_COMMENT = late.pattern(r"(?:#|//) (.*)")
_LEFT_RUNNING = late.pattern(r"^\S*spawn|background': True|async agent|in the background", re.I)


class Record:
    """What checks look at. Build one for each trace."""

    def __init__(self, trace: Trace, activity: Activity) -> None:
        self.trace = trace
        self.activity = activity
        self.found: dict[tuple[object, ...], list[Fact]] = {}
        """Facts by subject and name: the checks of one skill ask much the same."""
        self._invocations: dict[str, list[tuple[Command, Invocation]]] = {}

    def runs_of(self, name: str) -> list[tuple[Command, Invocation]]:
        """The commands whose program or script may be `name`, which can hold wildcards."""
        if name not in self._invocations:
            fixed = max(name.split("*"), key=len)
            commands = [c for c in self.activity.commands if fixed in c.program or fixed in c.script]
            self._invocations[name] = [(command, ran) for command in commands for ran in invocations(command)]
        return self._invocations[name]

    @cached_property
    def code(self) -> list[Code]:
        failed = {use.event for use in self.activity.files if use.mode != "read" and use.success == "failed"}
        events = self.trace.events
        # A command line can write a script and then fail on running it; a failed edit wrote nothing.
        return [
            c
            for c in self.activity.code
            if c.event not in failed or c.event in self.by_event or not events[c.event].actions
        ]

    @cached_property
    def by_event(self) -> dict[int, list[Command]]:
        commands = defaultdict(list)
        for command in self.activity.commands:
            commands[command.event].append(command)
        return dict(commands)

    @cached_property
    def texts(self) -> list[Fact]:
        return surviving_texts(self.trace, self.activity)

    @cached_property
    def other_texts(self) -> list[Fact]:
        """Those that are not code."""
        return [fact for fact in self.texts if not language_of(fact.path, fact.text)]

    @cached_property
    def commits(self) -> list[Fact]:
        return list(messages.commits(self.runs_of("git"), self.activity.files))

    @cached_property
    def pull_requests(self) -> list[Fact]:
        return list(messages.pull_requests(self.runs_of("gh"), self.activity.files))

    @cached_property
    def calls(self) -> list[tuple[int, Event]]:
        return [(index, event) for index, event in enumerate(self.trace.events) if event.kind == "call"]

    @cached_property
    def last_subagent(self) -> int | None:
        """The last call that delegated. None unless each such call waited for its subagent to finish."""
        calls = [(index, event) for index, event in self.calls if any(isinstance(a, Delegate) for a in event.actions)]
        resumed = any("message" in event.tool.lower() for _, event in self.calls)
        waited = all(
            event.status == "ok" and not _LEFT_RUNNING.search(f"{event.tool} {event.arguments} {event.text[:200]}")
            for _, event in calls
        )
        return calls[-1][0] if calls and waited and not resumed else None

    @cached_property
    def requests(self) -> list[int]:
        return [index for index, event in enumerate(self.trace.events) if event.is_request]

    @cached_property
    def replies(self) -> list[Fact]:
        events = enumerate(self.trace.events)
        return [Fact(n, 0, event.text) for n, event in events if event.kind == "assistant" and not event.actor]

    @cached_property
    def end(self) -> Fact:
        return Fact(len(self.trace.events) - 1, 0, "(the end of the run)")

    @cached_property
    def unread(self) -> list[str | None]:
        """The arguments of calls that may have done more than is listed. None where they could be anything."""
        opaque = set(self.activity.opaque)
        return [
            None if not event.arguments and index in opaque else self.arguments[index]
            for index, event in self.calls
            if index in opaque or (not event.actions and not _TALKING_TOOL.search(event.tool))
        ]

    @cached_property
    def arguments(self) -> dict[int, str]:
        return {index: "\n".join(_strings(event.arguments)) for index, event in self.calls}

    @cached_property
    def skill_texts(self) -> frozenset[int]:
        """Calls whose output is a skill's own text."""
        delivered = {delivery.event for delivery in self.trace.deliveries}
        reads = {use.event for use in self.activity.files if use.mode == "read" and _is_skill_file(use.path)}
        return frozenset(delivered | reads)

    @cached_property
    def circumstances(self) -> str:
        """In lower case, all that was asked, said, done and seen, apart from the text of skills."""
        parts = list(self.arguments.values())
        for index, event in enumerate(self.trace.events):
            if event.kind == "user":
                parts.append(self._asked(event))
            elif event.kind in ("assistant", "error") or (event.kind == "call" and index not in self.skill_texts):
                parts.append(event.text)
        return "\n".join(parts).lower()

    @cached_property
    def remarks(self) -> list[tuple[int, str]]:
        """In lower case and by event, what the user asked and how the agent described its work."""
        events = self.trace.events
        found = [(index, self._asked(events[index])) for index in self.requests]
        found += [(index, event.text) for index, event in enumerate(events) if event.kind == "assistant"]
        found += [(index, str((event.arguments or {}).get("description", ""))) for index, event in self.calls]
        found += [(code.event, "\n".join(_COMMENT.findall(code.text))) for code in self.code]
        return [(index, text.lower()) for index, text in found if text]

    def _asked(self, event: Event) -> str:
        """Without the text of a skill that came with it."""
        bodies = (delivery.body for delivery in self.trace.deliveries if delivery.body)
        return next((event.text.replace(body, "") for body in bodies if body in event.text), event.text)


def _is_skill_file(path: str) -> bool:
    return path.endswith("SKILL.md") or ("/skills/" in path and path.endswith(".md"))


def _strings(arguments: Any) -> Iterator[str]:
    pending = [arguments]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
        elif value is not None:
            yield str(value)
