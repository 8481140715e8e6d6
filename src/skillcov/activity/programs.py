"""Recording one command, and following whatever code it was given to run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from skillcov.activity.cmdlets import as_posix
from skillcov.activity.code import language_of
from skillcov.activity.effects import known_text, perform
from skillcov.activity.ledger import Moment
from skillcov.activity.paths import resolve
from skillcov.activity.python_effects import follow_python
from skillcov.activity.scope import Frame, Scope
from skillcov.activity.streams import AsWritten, Stream, text_of
from skillcov.activity.wrappers import SHELL_DIALECTS, Invocation, Words, started_by_find, starts_unseen, unwrap
from skillcov.model.activity import Command
from skillcov.traces.harness.arguments import PLACEHOLDERS

if TYPE_CHECKING:
    from skillcov.activity.shell import Walk


def run(walk: Walk, words: Words, scope: Scope, frame: Frame, given: Stream, environment: Words = ()) -> Stream:
    if isinstance(function := scope.get(f"{words[0]}()"), list):
        inner = scope.child()
        inner.set_arguments(words[1:])
        return walk.script(function, inner, frame.inner(frame.success), given)
    call = unwrap(words)
    if "xargs" in call.wrappers:
        given, frame = [None], frame.inner(frame.success, {"-r", "-I", "-I{}"}.isdisjoint(call.wrappers))
    if call.language in SHELL_DIALECTS and call.code is not None:
        flags = call.words[: -1 - len(call.rest)] if call.language == "shell" else call.words[:2]
        inner = Scope(scope.cwd, SHELL_DIALECTS[call.language], parent=scope)
        inner.obey("set", flags[1:])
        inner.set_arguments(call.rest[1:])
        return walk.line(call.code, inner, frame.inner(frame.success, wrappers=call.wrappers + flags), given)
    _record(walk, call, environment, scope, frame, given)
    program, arguments = call.program, list(call.words[1:])
    if scope.dialect != "posix" or ("-" in program and program[0].isupper()):
        program, arguments, text = as_posix(program, arguments)
        given = given if text is None else [text]
    if frame.success != "failed":
        scope.obey(program, arguments)
    if program == "cd" and frame.success == "unknown" and program in walk.complaints:
        scope.cwd = ""
    elif program == "set" and not frame.certain and (scope.stops_on_error or scope.pipefail):
        walk.exits.append(True)  # whether the option holds is unknown, and so is what runs after a failure
    elif program in ("exit", "return", "break", "continue"):
        code = "".join(arguments) if program == "exit" else ""
        walk.exits.append(not (code.isdecimal() and code.strip("0")))
    elif program == "trap" and arguments[1:]:
        return run_code(walk, "shell", arguments[0].removeprefix("-"), (), scope, frame.inner(certain=False))
    elif program == "eval":
        if not arguments or any(isinstance(word, AsWritten) for word in arguments):
            walk.ledger.doubt()
        return walk.line(" ".join(arguments), scope, frame.inner(frame.success), given)
    elif program == "find":
        for started in started_by_find(call.words):
            _run_maybe(walk, started, scope, frame.inner(wrappers=("find", "-exec")))
    output = perform(program, arguments, given, walk.ledger, Moment(scope.cwd, frame.success, frame.certain))
    if call.script:
        _run_script(walk, call, scope, frame)
    elif call.language:
        return _run_inline(walk, call, scope, frame, given)
    return output


def run_code(walk: Walk, language: str, text: str, arguments: Words, scope: Scope, frame: Frame) -> Stream:
    """Follow code that runs in a process of its own."""
    if language in SHELL_DIALECTS:
        inner = Scope(scope.cwd, SHELL_DIALECTS[language], parent=scope)
        inner.set_arguments(arguments)
        return walk.line(text, inner, frame, [None])
    if language == "python" and walk.afford(len(text), frame):
        moment = Moment(scope.cwd, "ok" if frame.success == "ok" else "unknown", False)
        for started in follow_python(text, walk.ledger, moment):
            if isinstance(started, str):
                run_code(walk, "shell", started, (), scope, frame.inner(certain=False))
            else:
                _run_maybe(walk, started, scope, frame)
    return [None]


def _run_maybe(walk: Walk, words: Words, scope: Scope, frame: Frame) -> None:
    if walk.afford(len(words), frame):
        walk.ledger.position += 1
        run(walk, words, scope.child(), frame.inner(certain=False), [None])


def _record(walk: Walk, call: Invocation, environment: Words, scope: Scope, frame: Frame, given: Stream) -> None:
    unresolved = [str(word) for word in call.words if isinstance(word, AsWritten) or word in PLACEHOLDERS]
    if starts_unseen(call) or call.program in PLACEHOLDERS:
        walk.ledger.doubt()
    command = Command(
        event=walk.ledger.event,
        position=walk.ledger.position,
        words=tuple(map(str, call.words)),
        program=str(call.program),
        script=str(call.script),
        stdin=str(text_of(given) or ""),
        environment=environment + tuple(map(str, call.environment)),
        cwd=scope.cwd,
        success=frame.success,
        certain=frame.certain,
        wrappers=tuple(map(str, frame.wrappers + call.wrappers)),
        unresolved=(*unresolved, "{}") if "xargs" in call.wrappers else tuple(unresolved),
    )
    walk.ledger.commands.append(command)


def _run_script(walk: Walk, call: Invocation, scope: Scope, frame: Frame) -> None:
    path = resolve(call.script, scope.cwd)
    text = walk.ledger.contents.get(path)
    language = call.language or language_of(path, text or "") or "shell"
    is_shell = language in SHELL_DIALECTS
    if text is not None:
        run_code(walk, language, text, call.rest, scope, frame.inner("unknown" if is_shell else frame.success, False))
    elif is_shell and path in walk.ledger.authored:
        walk.ledger.doubt()


def _run_inline(walk: Walk, call: Invocation, scope: Scope, frame: Frame, given: Stream) -> Stream:
    """Follow code that was given after `-c` or as input."""
    text = call.code if call.code is not None else known_text(given, walk.ledger)
    if not text:
        if call.language in SHELL_DIALECTS:
            walk.ledger.doubt()
        return [None]
    if call.code is not None or text_of(given):
        walk.ledger.wrote_code(call.language, str(text))
    return run_code(walk, call.language, str(text), call.rest, scope, frame.inner(frame.success))
