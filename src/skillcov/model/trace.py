"""One run of an agent, in words that belong to no vendor."""

from typing import Any, Literal

from msgspec import Struct

Route = Literal["tool", "slash", "mention", "file-read", "shell-read", "preload", "output"]
LoadStatus = Literal["loaded", "failed", "unresolved"]

Ending = Literal["finished", "interrupted", "crashed", "cut"]
"""`finished` only when the record shows that the agent completed its last turn."""

Blind = Literal[
    "loads",  # the format hides one of its harness's ways to load a skill
    "calls",  # tool calls are withheld
    "arguments",  # calls are recorded without their arguments
    "outputs",  # calls are recorded without their results
    "written-text",  # what was written to files is not recorded
    "request",  # the user's request is not recorded
    "subagents",  # a subagent ran and its record is missing
    "damage",  # a record could not be read, or history was dropped
]


class Problem(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Something wrong with an input that did not stop the work."""

    code: str
    """A stable name, explained in docs/messages.md."""
    file: str
    message: str
    """What was seen, and what to do about it."""
    line: int = 0
    unread: bool = False
    """A whole run may be missing from the results because of it."""
    named: bool = False
    """The user named this file, rather than a folder that holds it."""


class Shell(Struct, frozen=True, gc=False):
    command: str
    cwd: str = ""
    dialect: Literal["posix", "powershell", "cmd"] = "posix"


class Read(Struct, frozen=True, gc=False):
    path: str
    first_line: int = 1
    line_count: int | None = None


class Write(Struct, frozen=True, gc=False):
    path: str
    text: str | None
    """None when the record does not hold it."""


class Edit(Struct, frozen=True, gc=False):
    path: str
    old: str | None
    new: str | None


class Patch(Struct, frozen=True, gc=False):
    text: str
    """A unified diff, or an `*** Begin Patch` block."""


class Execute(Struct, frozen=True, gc=False):
    """Code that a tool ran directly."""

    code: str
    language: str


class Search(Struct, frozen=True, gc=False):
    """A listing or a search of files."""

    pattern: str
    path: str = ""


class Delegate(Struct, frozen=True, gc=False):
    prompt: str


Action = Shell | Read | Write | Edit | Patch | Execute | Search | Delegate


class Event(Struct, kw_only=True, gc=False):
    """A message, or a tool call together with its result. Only readers change one, while they build the trace."""

    kind: Literal["user", "assistant", "thinking", "system", "injected", "call", "compaction", "error"]
    """`user` is what a person asked; `injected` is text that the harness put in the user's place."""
    line: int
    text: str = ""
    """The message, or the call's output as the model saw it, without the harness's wrapping or line numbers."""
    file: str = ""
    """Set when the event is not in the trace's main file."""
    actor: str = ""
    """A subagent's id. Empty for the main agent."""
    tool: str = ""
    arguments: dict[str, Any] | None = None
    actions: tuple[Action, ...] = ()
    """What the call means, where the tool is known."""
    status: Literal["ok", "error", "denied", "unknown", "unanswered"] = "unanswered"
    """Of a call. `denied`: it never ran. `unknown`: it was answered, but the record does not tell success."""
    truncated: bool = False
    full_output: str = ""
    """The whole output, when the model saw only a preview and the rest was kept beside the trace."""

    @property
    def is_request(self) -> bool:
        """Asked of the main agent, as a subagent's prompt is not."""
        return self.kind == "user" and not self.actor


class Delivery(Struct, frozen=True, kw_only=True, gc=False):
    """An attempt to load a skill through the harness's own means, as the harness marked it."""

    name: str
    status: LoadStatus
    route: Route
    event: int
    """Index of the call or message that made the attempt."""
    body: str = ""
    """The instructions as delivered, if recorded."""
    path: str = ""
    reason: str = ""


class Offer(Struct, frozen=True, omit_defaults=True, gc=False):
    """An entry of the catalog that the agent chose from."""

    name: str
    description: str = ""
    path: str = ""


class Rejection(Struct, frozen=True):
    """A skill that the harness refused at start-up, so that it was never on offer."""

    name: str
    reason: str


class Run(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What is known about a run apart from its events."""

    agent: str = ""
    model: str = ""
    task: str = ""
    succeeded: bool | None = None
    """The benchmark's verdict on the task."""
    started: str = ""
    """ISO 8601."""
    cwd: str = ""
    case: str = ""
    """The test case that `skillcov run` made this run for."""
    prompt_digest: str = ""
    """Of that case's prompt, which the agent may have recorded in other words."""
    baseline: bool = False
    """Made by `skillcov run` without the skill, for comparison."""


class Trace(Struct, frozen=True, kw_only=True):
    id: str
    """Equal for two files only when they record the same run."""
    path: str
    format: str
    events: tuple[Event, ...]
    ending: Ending
    run: Run = Run()
    deliveries: tuple[Delivery, ...] = ()
    catalog: tuple[Offer, ...] | None = None
    """None when none was recorded."""
    rejected: tuple[Rejection, ...] = ()
    blind: frozenset[Blind] = frozenset()
    """What this record cannot show."""

    @property
    def whole(self) -> bool:
        return is_whole(self.ending, self.blind)

    @property
    def request(self) -> str:
        """The first that the user made. Empty when none is on record."""
        return next((event.text for event in self.events if event.is_request), "")


def is_whole(ending: Ending, blind: frozenset[Blind] | tuple[Blind, ...]) -> bool:
    """Whether the run ended and all its calls are on record, so that what is absent did not happen."""
    return ending == "finished" and not {"calls", "subagents", "damage"}.intersection(blind)
