"""For each subject of the language, the facts that a record holds, with those that it may hold marked as doubtful."""

import re
from collections.abc import Callable, Iterable, Iterator

from skillcov import late
from skillcov.activity import calls_in, parse_shell
from skillcov.checks import code, speech
from skillcov.checks.commands import CommandPattern, command_pattern, folder_of, invocations, matches, may_match
from skillcov.checks.facts import INDIRECT, MAYBE_NOT_RUN, NAMESAKE, NO_EFFECT, REFUSED, UNPARSED, Doubt, Fact
from skillcov.checks.language import Test, names_of, subject_of
from skillcov.checks.patterns import fixed_parts, literal, path_matches, search, word_matches
from skillcov.checks.record import Record
from skillcov.model.activity import Command, FileUse, Success
from skillcov.model.trace import Delegate, Search, Shell

_TASK_RUNNERS = frozenset({"make", "just", "task", "tox", "nox", "npm", "pnpm", "yarn", "bun", "pre-commit"})
_STARTS_PROGRAMS = late.pattern(r"subprocess|os\.system|os\.popen|exec|spawn|importlib|runpy")
_ONLY_LOOKS = frozenset({"echo", "printf", "ls", "find", "test", "[", "wc", "stat", "mkdir", "cd", "which"})
_ONLY_READS = _ONLY_LOOKS | {"cat", "head", "tail", "grep", "rg", "gh"}
_GIT_READS = frozenset({"add", "commit", "diff", "log", "show", "status", "blame", "grep", "ls-files", "tag"})
_SCRATCH = late.pattern(r"(?:/private|/var)?/(?:tmp)/")
_SUCCESS: dict[str, Success] = {"ok": "ok", "error": "failed", "denied": "failed"}


def facts_for(test: Test, record: Record) -> list[Fact]:
    """In order of time, before any filter but `in`."""
    subject = subject_of(test)
    facts: list[Fact] = []
    for name in names_of(getattr(test, subject)):
        if (subject, name) not in record.found:
            record.found[subject, name] = list(_FINDERS[subject](name, record))
        facts += record.found[subject, name]
    if globs := names_of(test.within):
        facts = [fact for fact in facts if any(path_matches(glob, fact.path) for glob in globs)]
    one_each = {fact.place: fact for fact in sorted(facts, key=lambda fact: not fact.doubt)}
    # One piece of code can hold several calls, but a command that matches two names is still one.
    return sorted(facts if subject == "call" else one_each.values(), key=lambda fact: fact.place)


def unread_event_for(test: Test, record: Record) -> bool:
    """Whether a call that could not be read may hold what `test` looks for."""
    subject = subject_of(test)
    if subject in ("tool", "reply", "request", "output", "mention", "remark") or not record.unread:
        return False
    clues = [_clues(subject, name) for name in names_of(getattr(test, subject))]
    return any(
        text is None
        or "eval " in text
        or "alias" in text
        or any(all(clue in text for clue in group) for group in clues)
        for text in record.unread
    )


def _clues(subject: str, name: str) -> list[str]:
    """Words that any use of `name` has to contain."""
    if subject == "run":
        pattern = command_pattern(name)
        return [*fixed_parts(pattern.name), *pattern.subcommands]
    if subject == "message":
        return ["git", "commit"] if name == "commit" else ["pr", "create"]
    if subject in ("read", "write", "text"):
        return fixed_parts(name.rstrip("/").rpartition("/")[2])
    return re.findall(r"\w+", name.partition("(")[0])[-1:]


def _command_fact(command: Command, doubt: Doubt | None = None) -> Fact:
    success = "unknown" if doubt is INDIRECT else command.success
    doubt = doubt or (None if command.certain else MAYBE_NOT_RUN)
    return Fact(command.event, command.position, " ".join((*command.wrappers, *command.words)), success, doubt)


def _runs(text: str, record: Record) -> Iterator[Fact]:
    pattern = command_pattern(text)
    for command, ran in record.runs_of(pattern.name):
        if matches(pattern, ran):
            elsewhere = pattern.folder and folder_of(command.script) not in ("", pattern.folder)
            yield _command_fact(command, NAMESAKE if elsewhere else None)
        elif may_match(pattern, ran, command.unresolved):
            yield _command_fact(command, UNPARSED)
    if "*" not in pattern.name:
        yield from _refused_runs(pattern, record)
        yield from _indirect_runs(pattern, record)


def _refused_runs(pattern: CommandPattern, record: Record) -> Iterator[Fact]:
    for index, event in record.calls:
        for action in event.actions if event.status == "denied" else ():
            if isinstance(action, Shell) and pattern.name in action.command:
                tried = (ran for command in parse_shell(action.command, action.dialect) for ran in invocations(command))
                if any(matches(pattern, ran) for ran in tried):
                    yield Fact(index, 0, action.command, "failed", REFUSED)


def _indirect_runs(pattern: CommandPattern, record: Record) -> Iterator[Fact]:
    clues = (pattern.name.removesuffix(".py"), *pattern.subcommands, *(f for f in pattern.flags if f.startswith("--")))
    quoted = r"\b" + r"\b[^\n]{1,60}?".join(literal(clue) for clue in clues) + r"\b"
    for written in record.code:
        if clues[0] in written.text and (written.path or written.language != "shell"):
            source = calls_in(written).text
            starts = written.language in ("shell", "powershell") or _STARTS_PROGRAMS.search(source)
            if (starts or pattern.name.endswith(".py")) and (found := search(quoted, source)):
                yield Fact(written.event, written.position, found[0], "unknown", INDIRECT)
    for command in record.activity.commands:
        runs_others = command.program in _TASK_RUNNERS or command.script.endswith(".sh")
        if runs_others and command.program != pattern.name and pattern.name not in command.script:
            seen = f"{' '.join(command.words)}\n{record.trace.events[command.event].text}"
            if clues[0] in seen and "install" not in command.words and search(quoted, seen):
                yield _command_fact(command, INDIRECT)


def _files(glob: str, record: Record, modes: tuple[str, ...], harmless: frozenset[str]) -> Iterator[Fact]:
    verb = "read" if "read" in modes else "wrote"
    removed = {use.path: (use.event, use.position) for use in record.activity.files if use.mode == "delete"}
    for use in record.activity.files:
        if use.mode in modes and use.success != "failed" and path_matches(glob, use.path):
            doubt = None if use.certain else MAYBE_NOT_RUN
            if use.mode != "read" and "*" not in glob:
                undone = removed.get(use.path, (-1, 0)) > (use.event, use.position)
                doubt = NO_EFFECT if undone else doubt or _doubt_about_write(glob, use, record)
            yield Fact(use.event, use.position, f"{verb} {use.path}", use.success, doubt, use.path)
    # A program that is given the file's name may have used it.
    clue = max(fixed_parts(glob.rstrip("/").rpartition("/")[2]), key=len, default="")
    if len(clue) < 3 or (clue.startswith(".") and "*" in glob):
        return
    known = {use.event for use in record.activity.files if clue in use.path}
    for command in record.activity.commands:
        plain_git = command.program == "git" and "read" not in modes and not _GIT_READS.isdisjoint(command.words[:4])
        if command.program not in harmless and not plain_git and command.event not in known:
            output = record.trace.events[command.event].text if command.script else ""
            if clue in output or any(clue in word for word in command.words):
                yield _command_fact(command, INDIRECT)
    for written in record.code:
        if clue in written.text and written.event not in known and clue in calls_in(written).text:
            yield Fact(written.event, written.position, clue, "unknown", INDIRECT)


def _doubt_about_write(glob: str, use: FileUse, record: Record) -> Doubt | None:
    event = record.trace.events[use.event]
    complained = event.status == "error" and use.success != "ok" and use.path.rpartition("/")[2] in event.text
    if complained or (use.mode != "edit" and use.text is not None and not use.text.strip()):
        return NO_EFFECT
    in_scratch = (
        _SCRATCH.match(use.path) and not _SCRATCH.match(glob) and not _SCRATCH.match(f"{record.trace.run.cwd}/")
    )
    return NAMESAKE if in_scratch else None


def _reads(glob: str, record: Record) -> Iterator[Fact]:
    yield from _files(glob, record, ("read",), _ONLY_LOOKS)
    for index, event in record.calls:
        for action in event.actions:
            if isinstance(action, Search) and action.path and glob != "*" and path_matches(glob, action.path):
                yield Fact(index, 0, action.path, "unknown", INDIRECT)


def _writes(glob: str, record: Record) -> Iterator[Fact]:
    return _files(glob, record, ("write", "append", "edit"), _ONLY_READS)


def _texts(glob: str, record: Record) -> Iterator[Fact]:
    yield from (fact for fact in record.texts if path_matches(glob, fact.path))
    for fact in _writes(glob, record):
        if fact.doubt is INDIRECT:
            yield Fact(fact.event, fact.position, "", doubt=INDIRECT, hidden=True)


def _tools(name: str, record: Record) -> Iterator[Fact]:
    """`subagent` is any tool that delegates."""
    for index, event in record.calls:
        names = [event.tool.lower(), event.tool.lower().rpartition("__")[2]]
        names += ["subagent"] * any(isinstance(action, Delegate) for action in event.actions)
        if any(word_matches(name.lower(), known) for known in names):
            yield Fact(index, 0, f"{event.tool} {record.arguments[index]}", _SUCCESS.get(event.status, "unknown"))


def _requests(pattern: str, record: Record) -> Iterator[Fact]:
    for index in record.requests:
        if found := search(pattern, record.trace.events[index].text):
            yield Fact(index, 0, found[0])


def _outputs(pattern: str, record: Record) -> Iterator[Fact]:
    for index, event in record.calls:
        if index not in record.skill_texts and (found := search(pattern, event.full_output or event.text)):
            yield Fact(index, 1 << 30, found[0], _SUCCESS.get(event.status, "unknown"))


_FINDERS: dict[str, Callable[[str, Record], Iterable[Fact]]] = {
    "run": _runs,
    "read": _reads,
    "write": _writes,
    "call": code.calls,
    "use": code.uses,
    "imports": code.imports,
    "value": code.values,
    "text": _texts,
    "message": lambda kind, record: record.commits if kind == "commit" else record.pull_requests,
    "tool": _tools,
    "reply": lambda which, record: record.replies[-1:] if which == "final" else record.replies,
    "request": _requests,
    "output": _outputs,
    "mention": speech.mentions,
    "remark": speech.remarks,
}
