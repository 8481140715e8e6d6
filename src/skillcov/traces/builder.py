"""What every reader feeds. It applies the harness rules, so that a reader only has to know its format."""

import re
from typing import Any, Literal

import msgspec

from skillcov.model.trace import Action, Blind, Delegate, Ending, Event, Offer, Problem, Read, Rejection, Run
from skillcov.traces.harness import catalogs, markers, notices, tools
from skillcov.traces.harness.arguments import LONGEST_PLACEHOLDER, PLACEHOLDERS, as_arguments, too_deep, withheld
from skillcov.traces.harness.attempts import Attempts
from skillcov.traces.harness.outputs import Status, unwrap
from skillcov.traces.source import ReadOptions

_ANY_SKILL_FILE = r"[*$][^ /]{0,99}/SKILL\.md"


class Builder:
    """One run. Feed it in order, and set `ending` to `finished` where the record shows the end of a turn."""

    def __init__(self, options: ReadOptions, file: str = "", actor: str = "") -> None:
        self.options = options
        self.file, self.actor = file, actor
        """Those of the events to come."""
        self.main = actor
        """The actor whose run this is."""
        self.cwd = ""
        """The folder in which the next command starts, where the record tells it call by call."""
        self.hidden_load = ""
        """A pattern for the requests that load a skill without leaving a mark in this format."""
        self.ending: Ending = "cut"
        """Falls back to `cut` whenever the main agent is asked, speaks or acts."""
        self.open_ended = False
        """The format cannot show that a run finished, so a trial's result may say so."""
        self.session = ""
        self.unique = False
        """The main agent's words and calls carry random ids, so they alone identify the run."""
        self.repeating = False
        """What comes now may repeat earlier history, and counts only if it is new."""
        self.run = Run()
        self.blind: set[Blind] = set()
        self.problems: list[Problem] = []
        self.events: list[Event] = []
        self.attempts = Attempts()
        self.catalog: dict[str, Offer] | None = None
        self.rejected: dict[str, Rejection] = {}
        self.calls: dict[str, Event] = {}
        self.left_out: set[int] = set()
        """The `id`s of the calls that `loads_only` has seen no reason to keep."""
        self.withheld: list[Event] = []
        """Calls with empty or redacted arguments. Those that were refused were the agent's own slips."""
        self.lost_before = 0
        """The first line before which part of the run is missing."""
        self.call_count = 0
        self.record_count = 0
        """Set by formats whose trial result states how many records there should be."""
        self.delegations: dict[str, Event] = {}
        """By id, the calls that started a subagent whose record has not been seen."""
        self.children: list[tuple[Event | None, Builder]] = []
        self.deeds: list[object] = []
        """The main agent's words and calls, from which the trace's id is made."""
        self.context: list[object] = []
        """Everything else that tells one run from another."""
        self._before_command: Ending | None = None
        self._said: list[str] = []
        self._heard: set[str] = set()
        self._repeats: set[str] = set()
        self._processes: dict[str, Event] = {}
        self._inline: set[str] = set()
        self._inherited: set[str] = set()

    @property
    def empty(self) -> bool:
        return not (self.events or self.deeds or self.context)

    def describe(self, **facts: Any) -> None:
        """Fill in the fields of `run` that are still empty."""
        new = {name: value for name, value in facts.items() if value and not getattr(self.run, name)}
        self.run = msgspec.structs.replace(self.run, **new)

    def lose(self, line: int) -> None:
        """The record shows that something which came before `line` is not in it."""
        self.blind.add("damage")
        self.lost_before = self.lost_before or line

    def user(self, line: int, text: str, *, meta: bool | None = None, source: str = "") -> None:
        """Text in the user's place. `meta`: whether the harness wrote it, if known. `source`: the call it is for."""
        if not text or self._is_repeat(text):
            return
        self.context.append(text)
        event = self._add("injected", line, text)
        role = self.attempts.message(event, meta, source)
        text = text.lstrip()
        if role == "command":
            name, arguments = markers.tag("command-name", text), markers.tag("command-args", text)
            event.kind, event.text = "user", f"{name} {arguments}".strip()
            before = self.ending
            self._reopen()
            self._before_command = before
        elif role:
            self._reopen()
        elif wrapped := markers.in_message(text):
            for marked in wrapped:
                self.attempts.deliver(marked, event, repeated=self.repeating)
            self.user(line, wrapped[0].request, meta=False)
            self._reopen()
        elif meta or text.startswith(notices.INJECTED):
            if not (self.deeds or self.actor) and text.startswith(notices.SUMMARIES):
                self.lose(line)
            self._notice(text)
        elif unknown := re.fullmatch(r"Unknown (?:skill|slash command): /?(\S+)", text):
            self.attempts.refuse(unknown[1], event)
        else:
            event.kind = "user" if self.actor == self.main == "" else "injected"
            if text.startswith("<user_query>"):
                event.text = markers.tag("user_query", text)
            self._reopen()

    def assistant(self, line: int, text: str, kind: Literal["assistant", "thinking"] = "assistant") -> None:
        if self.repeating and self._is_repeat(text):
            return
        main = self.actor == self.main
        if main:
            self.ending, self._before_command = "cut", None
        if text:
            self.attempts.move_on(self.actor)
            self._said.append(text)
            (self.deeds if main and kind == "assistant" else self.context).append(text)
            if not self.options.loads_only:
                self._add(kind, line, text)

    def system(self, line: int, text: str) -> None:
        if text and not self._is_repeat(text):
            self.context.append(text)
            event = self._add("system", line, text)
            self.offer(catalogs.catalog_in(text))
            for marked in markers.in_system_prompt(text):
                self.attempts.deliver(marked, event, repeated=True)

    def note(self, kind: Literal["injected", "compaction", "error"], line: int, text: str = "") -> Event:
        """An event in which no marker counts."""
        self.context.append(text)
        if kind == "error":
            self.warning(text)
        return self._add(kind, line, text)

    def warning(self, text: str) -> None:
        """A harness's own warning, which may say that it refused a skill at start-up."""
        for rejection in catalogs.rejections_in(text):
            self.rejected.setdefault(rejection.name, rejection)

    def skill(self, line: int, marked: markers.Marked, *, repeated: bool = False) -> None:
        """A skill that the format records in fields of its own. `repeated`: it counts only if not yet loaded."""
        self.attempts.deliver(marked, self.note("injected", line, marked.body), repeated=repeated)

    def offer(self, offers: list[Offer] | None) -> None:
        if offers is not None:
            self.catalog = catalog = self.catalog or {}
            for offer in offers:
                if offer.description or offer.name not in catalog:
                    catalog[offer.name] = offer

    def call(
        self, line: int, call_id: str, tool: str, arguments: object, actions: tuple[Action, ...] | None = None
    ) -> None:
        """A tool call. `arguments` are an object, its JSON, a free-form input, or None when they are withheld.

        Give `actions` only where the format itself says what the call did.
        """
        if self.repeating and (call_id in self.calls or call_id in self._inherited):
            if call_id in self._inherited or self.calls[call_id].status != "unanswered":
                self._repeats.add(call_id)
            return
        self.call_count += 1
        given = arguments if type(arguments) is dict else as_arguments(arguments)
        if given is None:
            self.blind.add("arguments")
        suspect = not given
        for value in given.values() if given else ():
            if type(value) is str:
                if len(value) <= LONGEST_PLACEHOLDER and (not value or value in PLACEHOLDERS):
                    suspect = True
            elif too_deep(value):
                self.blind.add("damage")
                given = None
        if self.actor == self.main:
            self.ending, self._before_command = "cut", None
            self.deeds.append((call_id, tool, given))
        else:
            self.context.append((call_id, tool, given))
        event = Event(kind="call", line=line, file=self.file, actor=self.actor, tool=tool, arguments=given)
        self.calls[call_id] = event
        self.events.append(event)
        kind = tools.kind_of(tool)
        if actions is not None:
            event.actions = actions
        elif (not kind or self.options.load_tools) and (keys := markers.name_arguments(tool, self.options.load_tools)):
            if (name := markers.requested(given or {}, keys)) is not None:
                self.attempts.call(call_id, name, event)
        elif given is None:
            if kind == "delegate":
                self.delegations[call_id] = event
        elif suspect and kind not in ("", "search", "delegate") and withheld(given):
            event.arguments = None
            self.withheld.append(event)
        elif tool == "exec" and "input" in given:
            self._script(call_id, event, str(given["input"]))
        elif self.options.loads_only and not tools.bears_on_loads(tool, kind, given, self.cwd):
            self.left_out.add(id(event))
        else:
            event.actions = tools.actions_of(tool, given, self.cwd)
            if kind == "delegate" and event.actions:
                self.delegations[call_id] = event

    def result(self, line: int, call_id: str, text: str, status: Status = "unknown", tool: str = "") -> Event | None:
        """A call's output. `status` is what the format's own flag says, and `tool` is for a call that is lost."""
        if self._repeats and call_id in self._repeats:
            self._repeats.remove(call_id)
            return None
        if call_id not in self.calls:  # the history that held its call was dropped
            self.blind.add("damage")
            self._inherited.discard(call_id)
            self.call(line, call_id, "Skill" if text.startswith("Launching skill: ") else tool, {})
        (self.deeds if self.actor == self.main else self.context).append((text, status))
        event = self.calls[call_id]
        if id(event) in self.left_out:
            if "description:" not in text:  # so it printed no skill's frontmatter
                event.status = status
                return None
            self.left_out.remove(id(event))
            event.actions = tools.actions_of(event.tool, event.arguments or {}, self.cwd)
        if text[: LONGEST_PLACEHOLDER + 1] in PLACEHOLDERS and re.search(_ANY_SKILL_FILE, str(event.arguments)):
            self.blind.add("loads")  # neither the path nor the output tells which skills were read
        output = unwrap(text, status, tools.kind_of(event.tool))
        event.text, event.status, event.truncated = output.text, output.status, output.truncated
        if output.first_line and len(event.actions) == 1 and isinstance(read := event.actions[0], Read):
            event.actions = (Read(read.path, output.first_line, read.line_count),)
        if output.process:
            self._processes.setdefault(output.process, event)
        elif event.tool == "write_stdin" and output.status in ("ok", "error"):
            started = self._processes.pop(str((event.arguments or {}).get("session_id")), event)
            started.status = output.status
        if output.status == "denied" or (output.status == "error" and len(text) < 300 and "not found" in text):
            self.delegations.pop(call_id, None)
        if self.attempts.answer(call_id, event):
            if "(forked execution" in text[:200]:
                self.delegations[call_id] = event
        elif event.tool.endswith("list_skills"):
            self.offer(catalogs.catalog_in(text.replace("\\n", "\n")))
        return event

    def adopt(self, child: "Builder", call_id: str = "") -> bool:
        """Place a subagent's record after the call that started it, found by its id or else by what it says.

        Without such a call it goes last, and the answer is False.
        """
        if call_id not in self.delegations:
            prompts = {event.text for event in child.events[:8]}
            matching = (
                key
                for key, call in self.delegations.items()
                if (child.actor and child.actor in call.text)
                or any(isinstance(action, Delegate) and action.prompt in prompts for action in call.actions)
                or (not call.actions and any(markers.BASE_DIRECTORY in prompt[:40] for prompt in prompts))
            )
            call_id = next(matching, call_id)
        call = self.delegations.pop(call_id, None) or self.calls.get(call_id)
        self.children.append((call, child))
        return call is not None

    def saw_inline(self, actor: str) -> None:
        """A subagent's events are among the main agent's, and not linked to the call that started it."""
        if actor not in self._inline and self.delegations:
            self._inline.add(actor)
            del self.delegations[next(iter(self.delegations))]

    def follow(self, parent: "Builder") -> None:
        """This record may open with a copy of `parent`'s history."""
        self.repeating = True
        self._heard = parent._heard.union(parent._said)
        self._inherited = parent._inherited.union(parent.calls)

    def supply_request(self, text: str) -> None:
        """The request, from outside a record that lacks it."""
        self.context.append(text)
        file = self.events[0].file if self.events else ""
        self.events.insert(0, Event(kind="user", line=1, text=text, file=file))

    def _add(self, kind: Any, line: int, text: str) -> Event:
        self.events.append(event := Event(kind=kind, line=line, text=text, file=self.file, actor=self.actor))
        return event

    def _reopen(self) -> None:
        if self.actor == self.main:
            self.ending, self._before_command = "cut", None

    def _notice(self, text: str) -> None:
        if self.actor == self.main:
            if text.startswith(notices.INTERRUPTIONS):
                self.ending = "interrupted"
            elif text.startswith(notices.LOCAL_OUTPUT) and self._before_command:  # a built-in command starts no turn
                self.ending = self._before_command
        if text.startswith(notices.WITH_CATALOG):
            self.offer(catalogs.catalog_in(text))

    def _is_repeat(self, text: str) -> bool:
        if self.repeating:
            self._heard.update(self._said)
            self._said.clear()
            if text in self._heard:
                return True
        self._said.append(text)
        return False

    def _script(self, call_id: str, event: Event, script: str) -> None:
        from skillcov.traces.harness.code_mode import UNKNOWN, calls_in

        calls = calls_in(script)
        event.actions = tuple(action for tool, given in calls for action in tools.actions_of(tool, given, self.cwd))
        if UNKNOWN in repr(event.actions):
            self.blind.add("arguments")
        if any(isinstance(action, Delegate) for action in event.actions):
            self.delegations[call_id] = event
