"""What a tool call asked to see, worked out from its arguments alone."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from skillcov import late
from skillcov.activity.paths import base_name, resolve
from skillcov.model.trace import Event, Execute, Read, Route, Shell, Trace

if TYPE_CHECKING:
    from collections.abc import Sequence

    from skillcov.activity.observer import Observer
    from skillcov.model.activity import Command

_SKILL_FILE = late.pattern(r"(?<![\w.-])skill\.md(?![\w-]|\.\w)")
_VIEWER = late.pattern(
    r"\b(?:cat|g?sed|head|tail|[gm]?awk|nl|bat|batcat|less|more|type|gc|get-content|show|fold|fmt|glow)\b|<|''|\"\""
)
_COPY = late.pattern(r"\b(?:cp|mv|copy|copy-item) [^\n;&|]{0,500}skill\.md|skill\.md[\"']? *>")
_STATEMENT_END = late.pattern(r"[;\n]|&&|\|\|")
_ONLY_INSPECTS = late.pattern(
    r"^\s*+(?:git (?:add|diff|log|status|check-ignore|ls-files)|ls|wc)\b|\| *+(?:grep|rg|wc)\b"
)
_UNKNOWN_FOLDER = late.pattern(r"[$%*?`{\[~]|^\.{0,2}$|^\w:$")
_SEARCHERS = {"grep", "egrep", "rg", "ag", "select-string", "sls", "findstr", "diff"}


class Wanted(Struct, frozen=True):
    """A window of a SKILL.md."""

    path: str
    first_line: int
    line_count: int | None
    sure: bool
    """The command ran, and an error would have shown."""
    exact: bool = True
    divider: str = ""
    """The line that the command echoes right after it."""

    @property
    def folder(self) -> str:
        """Empty when the path does not tell."""
        folder = base_name(self.path.rpartition("/")[0])
        return "" if _UNKNOWN_FOLDER.search(folder) else folder


class Request(Struct, frozen=True, kw_only=True):
    route: Route
    source: str = ""
    """The commands or code."""
    wanted: tuple[Wanted, ...] = ()
    echoed: tuple[str, ...] = ()
    """Lines that the command itself prints."""
    other_files: bool = False
    other_output: bool = False
    """Something is printed whose source is unknown."""
    skill_first: bool = False
    """No other file or unknown output comes before the first wanted window."""
    names_skill_file: bool = False
    searches: bool = False
    searched: tuple[str, ...] = ()
    """The names in a search, any of which may be a skill's folder."""


def source_of(event: Event) -> str:
    """The call's paths, commands and code, for the tests that spare most calls any parsing."""
    texts = [
        action.command if isinstance(action, Shell) else action.path if isinstance(action, Read) else action.code
        for action in event.actions
        if isinstance(action, Shell | Read | Execute)
    ]
    return "\n".join(texts)


def may_view_skill(source: str, event: Event) -> bool:
    """`source` is in lower case."""
    if not _SKILL_FILE.search(source):
        return False
    if isinstance(event.actions[0], Read):
        return True
    mentions = (part for part in _STATEMENT_END.split(source) if "skill.md" in part)
    return bool(_VIEWER.search(source)) and not all(map(_ONLY_INSPECTS.search, mentions))


class Requests:
    """Gives the requests of a trace's calls, which must be asked for in order."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._observer: Observer | None = None
        self._followed = 0

    def of(self, index: int) -> Request:
        event = self._trace.events[index]
        if not event.actions:
            # With the arguments withheld, any call may have been a read of the file.
            source = str(event.arguments or "")
            named = not source or bool(_SKILL_FILE.search(source.lower()))
            return Request(route="output", source=source, other_output=True, names_skill_file=named)
        if len(event.actions) == 1 and isinstance(read := event.actions[0], Read):
            path = resolve(read.path, resolve(self._trace.run.cwd))
            if not _is_skill_file(path):
                self._catch_up(index)
                path = _original(path, self._observer.ledger.origins.get(path, "") if self._observer else "", event)
            wanted, is_skill = Wanted(path, read.first_line, read.line_count, True), _is_skill_file(path)
            return Request(route="file-read", wanted=(wanted,) * is_skill, other_files=not is_skill)
        return self._parsed(index, event)

    def _started(self) -> Observer:
        from skillcov.activity.observer import Observer

        self._observer = self._observer or Observer(self._trace.run.cwd)
        return self._observer

    def _catch_up(self, index: int) -> None:
        """Follow the earlier calls that decide what a path means."""
        for earlier in self._trace.events[self._followed : index]:
            copies = self._observer and any(map(_is_skill_file, islice(self._observer.ledger.origins.values(), 100)))
            if earlier.status != "denied" and (copies or any(map(_may_enter_or_copy_skill, earlier.actions))):
                self._started().follow(index, earlier)
        self._followed = index + 1

    def _parsed(self, index: int, event: Event) -> Request:
        from skillcov.activity.streams import Excerpt

        self._catch_up(index)
        observer = self._started()
        commands_before = len(observer.ledger.commands)
        stream = [
            replace(piece, path=_original(piece.path, piece.origin, event)) if isinstance(piece, Excerpt) else piece
            for piece in observer.follow(index, event)
        ]
        commands = observer.ledger.commands[commands_before:]
        source = source_of(event)
        silenced = bool(re.search(r"[2&*]>(?!&1)|SilentlyContinue", source))
        excerpts = [piece for piece in stream if isinstance(piece, Excerpt)]
        wanted = []
        for excerpt, after in pairwise([*stream, None]):
            if isinstance(excerpt, Excerpt) and _is_skill_file(excerpt.path):
                divider = after.strip("\n").partition("\n")[0] if isinstance(after, str) else ""
                use = observer.ledger.files[excerpt.use]
                sure = use.success == "ok" or (use.certain and not silenced)
                wanted.append(
                    Wanted(excerpt.path, excerpt.first_line, excerpt.line_count, sure, excerpt.exact, divider)
                )
        first = next((piece for piece in stream if not isinstance(piece, str)), None)
        globbed = any(_covers_skill_file(excerpt.path) for excerpt in excerpts)
        return Request(
            route="file-read" if isinstance(event.actions[0], Read) else "shell-read",
            source=source,
            wanted=tuple(wanted),
            echoed=tuple(line for piece in stream if isinstance(piece, str) for line in piece.split("\n") if line),
            other_files=len(wanted) < len(excerpts),
            other_output=None in stream or globbed,
            skill_first=bool(wanted) and isinstance(first, Excerpt) and first.path == wanted[0].path,
            names_skill_file=globbed or bool(_SKILL_FILE.search(source.lower())),
            searches=any(command.program.lower() in _SEARCHERS for command in commands[-1:]),
            searched=_names_in(f"{source} {commands[-1].cwd}") if _only_filters(commands) else (),
        )


def _only_filters(commands: Sequence[Command]) -> bool:
    programs = {command.program.lower() for command in commands}
    return not programs.isdisjoint(_SEARCHERS) and programs.isdisjoint(("diff", "git"))


def _names_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[\w.-]+", text)))


def _original(path: str, origin: str, event: Event) -> str:
    """The SKILL.md of which `path` is a copy. The output must name it too: not every write is followed."""
    named = _is_skill_file(origin) and base_name(origin.rpartition("/")[0]) in event.text
    return origin if named and not _is_skill_file(path) else path


def _is_skill_file(path: str) -> bool:
    return base_name(path).lower() == "skill.md"


def _may_enter_or_copy_skill(action: object) -> bool:
    if not isinstance(action, Shell) or "skill" not in (command := action.command.lower()):
        return False
    return (not action.cwd and "cd " in command) or bool(_COPY.search(command))


def _covers_skill_file(path: str) -> bool:
    """Whether it is a pattern such as `skills/pdf/*.md`."""
    pattern = base_name(path).lower()
    return 0 < pattern.count("*") < 4 and "skill" in path.lower() and fnmatchcase("skill.md", pattern)
