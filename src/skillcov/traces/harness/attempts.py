"""Attempts to load a skill, pieced together from calls, acknowledgements and injected text."""

from typing import Literal

from msgspec import Struct

from skillcov.model.trace import Event, LoadStatus, Route
from skillcov.traces.harness import markers
from skillcov.traces.harness.arguments import PLACEHOLDERS
from skillcov.traces.harness.markers import Marked

UNNAMED = "(unnamed)"

_NOTICES = ("<system-reminder>", "<local-command-", "Caveat: The messages below", "[Image", "Stop hook feedback")


class Attempt(Struct):
    name: str
    route: Route
    event: Event
    status: LoadStatus = "unresolved"
    body: str = ""
    path: str = ""
    reason: str = "no result was recorded"

    def load(self, marked: Marked) -> None:
        self.name = self.name or marked.name
        self.status, self.reason = "loaded", ""
        self.body, self.path = self.body or marked.body, self.path or marked.path


class Attempts:
    def __init__(self) -> None:
        self.all: list[Attempt] = []
        self._calls: dict[str, Attempt] = {}
        self._asked: dict[tuple[str, str], Attempt] = {}
        """By actor and name, the latest call. Some formats record the load before the call's result."""
        self._loaded: dict[str, Attempt] = {}
        self._awaiting: dict[str, list[Attempt]] = {}
        """For each actor, the acknowledged calls whose body may still follow."""
        self._commands: dict[str, Attempt] = {}
        """For each actor, a slash command that is a load only if a body follows."""

    def call(self, call_id: str, name: str, event: Event) -> None:
        self._calls[call_id] = attempt = Attempt(name, "tool", event)
        self._asked[event.actor, _key(name)] = attempt
        self.all.append(attempt)

    def answer(self, call_id: str, event: Event) -> Attempt | None:
        """Settle the attempt that this call made, if it made one."""
        attempt = self._calls.get(call_id)
        if not attempt or attempt.event is not event:
            return None
        output = event.text.strip()
        refused = markers.refusal(output)
        if refused or event.status in ("error", "denied"):
            attempt.name = attempt.name or (refused.name if refused else "")
            attempt.status, attempt.reason = "failed", output[:500] or "the call failed"
        elif name := markers.acknowledged(output):
            self._load(attempt, Marked(name))
            self._awaiting.setdefault(event.actor, []).append(attempt)
        elif output not in ("", "{}") and output not in PLACEHOLDERS:
            self._load(attempt, markers.in_result(output))
        return attempt

    def deliver(self, marked: Marked, event: Event, *, repeated: bool = False) -> None:
        """A skill given outside a call: the body of a call, a repeat, or a load of its own."""
        key = _key(marked.name)
        asked = self._asked.get((event.actor, key))
        attempt = asked if asked and asked.event.status == "unanswered" and marked.route == "tool" else None
        attempt = attempt or self._take(event.actor, marked.name) or (self._loaded.get(key) if repeated else None)
        if not attempt:
            self.all.append(attempt := Attempt(marked.name, marked.route, event))
        self._load(attempt, marked)

    def message(self, event: Event, meta: bool | None, source: str) -> Literal["command", "skill", ""]:
        """What a message in the user's place is. `meta` says that the harness wrote it, and is None if unknown."""
        text, actor = event.text.lstrip(), event.actor
        if text.startswith(("<command-name>", "<command-message>")):
            name = markers.tag("command-name", text).lstrip("/")
            route: Route = "preload" if "<skill-format>" in text else "slash"
            if name and not any(_key(waiting.name) == _key(name) for waiting in self._awaiting.get(actor, ())[-16:]):
                self._commands[actor] = Attempt(name, route, event)
                return "command" if route == "slash" else "skill"
            return "skill"
        if text.startswith(_NOTICES):
            if text.startswith("<local-command-std"):
                self._commands.pop(actor, None)
            return ""
        command = self._commands.pop(actor, None)
        based = text.startswith(markers.BASE_DIRECTORY)
        if not based and (meta is False or text.startswith("<skill")):
            return ""
        marked = markers.in_body(text)
        if called := self._calls.get(source):
            self._take(actor, called.name)
            self._load(called, marked)
        elif command and (based or (meta and command.name not in markers.BUILT_IN_COMMANDS)):
            self.all.append(command)
            self._load(command, marked)
        elif not source and (called := self._take(actor, marked.name) or self._take(actor)):
            self._load(called, marked)
        elif based and (meta is not False or actor):
            self.deliver(marked._replace(route="preload"), event)
        else:
            return ""
        return "skill"

    def refuse(self, name: str, event: Event) -> None:
        self.all.append(Attempt(name, "slash", event, "failed", reason=event.text))

    def move_on(self, actor: str) -> None:
        """The agent spoke, so no body is on its way."""
        if self._awaiting or self._commands:
            self._awaiting.pop(actor, None)
            self._commands.pop(actor, None)

    def _load(self, attempt: Attempt, marked: Marked) -> None:
        attempt.load(marked)
        self._loaded.setdefault(_key(attempt.name), attempt)

    def _take(self, actor: str, name: str | None = None) -> Attempt | None:
        waiting = self._awaiting.get(actor, [])
        for index, attempt in enumerate(waiting[:16]):
            if name is None or _key(attempt.name) == _key(name):
                return waiting.pop(index)
        return None


def _key(name: str) -> str:
    return name.rpartition(":")[2].casefold()
