"""Turning each tool call of a trace into entries of the ledger."""

from msgspec.structs import replace

from skillcov.activity.ledger import Ledger, Moment
from skillcov.activity.patches import apply_patch
from skillcov.activity.paths import resolve
from skillcov.activity.programs import run_code
from skillcov.activity.scope import Frame, Scope
from skillcov.activity.shell import Walk
from skillcov.activity.streams import Excerpt, Stream
from skillcov.activity.syntax import Dialect
from skillcov.model.activity import Activity, Command, Success
from skillcov.model.trace import Action, Edit, Event, Execute, Patch, Read, Shell, Trace, Write

_COMMON_READ_LIMIT = 2000
"""Lines at which read tools stop without saying so."""
_SUCCESS: dict[str, Success] = {"ok": "ok", "error": "failed"}
_LANGUAGE_NAMES = {"bash": "shell", "sh": "shell", "py": "python", "python3": "python", "js": "javascript"}


def observe(trace: Trace) -> Activity:
    observer = Observer(trace.run.cwd)
    hidden = "arguments" in trace.blind
    for index, event in enumerate(trace.events):
        if event.kind == "call" and event.status != "denied":
            observer.follow(index, event)
            if not event.actions and not event.arguments and (hidden or event.arguments is None):
                observer.ledger.doubt()
    return observer.ledger.activity()


def parse_shell(command: str, dialect: Dialect = "posix") -> tuple[Command, ...]:
    """The commands of a line that nobody ran. None is `certain` when the parse is doubtful."""
    ledger = Ledger()
    Walk(ledger, "", len(command)).line(command, Scope("", dialect), Frame("ok", True), [None])
    return tuple(replace(command, success="unknown") for command in ledger.commands)


class Observer:
    def __init__(self, cwd: str) -> None:
        self.ledger = Ledger()
        self._start = resolve(cwd)
        self._folders: dict[str, str] = {}
        """Where each agent's shell was left, for calls that do not say where they ran."""

    def follow(self, index: int, event: Event) -> Stream:
        """Record a call. Return what its output is made of."""
        self.ledger.event, self.ledger.position = index, 0
        success = _SUCCESS.get(event.status, "unknown")
        if len(event.actions) > 1 and (success == "failed" or any(isinstance(a, Shell) for a in event.actions)):
            success = "unknown"  # one status for several actions does not tell whose it is
        output: Stream = []
        for action in event.actions:
            output += self._act(action, event, Frame(success, event.status != "unanswered"))
        self.ledger.show(output)
        if len(output) == 1 and isinstance(output[0], Excerpt) and success == "ok":
            self._learn(output[0], event)
        return output

    def _act(self, action: Action, event: Event, frame: Frame) -> Stream:
        ledger = self.ledger
        cwd = self._folders.get(event.actor, self._start)
        if isinstance(action, Shell):
            scope = Scope(resolve(action.cwd, self._start) or cwd, action.dialect)
            output = Walk(ledger, event.text, len(action.command)).line(action.command, scope, frame, [None])
            if not action.cwd:
                self._folders[event.actor] = scope.cwd
            return output
        ledger.position += 1
        moment = Moment(self._start, frame.success, frame.certain)
        if isinstance(action, Read):
            return [ledger.read(action.path, moment, (action.first_line, action.line_count))]
        if isinstance(action, Write):
            ledger.write(action.path, action.text, moment)
        elif isinstance(action, Edit):
            before, old, new = ledger.content(action.path, moment), action.old, action.new
            after = before.replace(old, new) if before and old and new is not None and old in before else None
            ledger.change(action.path, "edit", new, after, moment)
        elif isinstance(action, Patch):
            apply_patch(action.text, ledger, moment)
        elif isinstance(action, Execute):
            language = _LANGUAGE_NAMES.get(action.language.lower(), action.language.lower())
            ledger.wrote_code(language, action.code)
            walk = Walk(ledger, event.text, len(action.code))
            return run_code(walk, language, action.code, (), Scope(cwd, "posix"), frame)
        return [None]

    def _learn(self, excerpt: Excerpt, event: Event) -> None:
        """A file that was shown whole is known from then on, so that later edits can be applied to it."""
        shown = event.text.count("\n") + 1
        whole = excerpt.first_line == 1 and shown < (excerpt.line_count or _COMMON_READ_LIMIT)
        if whole and excerpt.exact and event.text and not event.truncated:
            known = self.ledger.contents.get(excerpt.path, "")
            if known.rstrip("\n") != event.text.rstrip("\n"):
                self.ledger.contents[excerpt.path] = event.text.removesuffix("\n") + "\n"
