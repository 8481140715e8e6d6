"""Following a command line as the shell would, without running any of it."""

import re

from msgspec import Struct
from msgspec.structs import replace

from skillcov.activity import posix, windows
from skillcov.activity.cmdlets import as_posix
from skillcov.activity.code import language_of
from skillcov.activity.effects import known_text, perform, store
from skillcov.activity.ledger import Ledger, Moment
from skillcov.activity.outcomes import Complaints, guarded, literal_words, opposite, settle
from skillcov.activity.paths import is_file, resolve
from skillcov.activity.python_effects import follow_python
from skillcov.activity.scope import Scope
from skillcov.activity.streams import Stream, text_of
from skillcov.activity.syntax import (
    MAX_NESTING,
    Block,
    Pipeline,
    Redirect,
    Script,
    Simple,
    Substitution,
    Word,
)
from skillcov.activity.wrappers import SHELL_DIALECTS, Invocation, Words, started_by_find, unwrap
from skillcov.model.activity import Command, Success

_MAX_ROUNDS = 200
_STEP_COST = 100
_SPARE_FUEL = 2_000_000
_UNRESOLVED = re.compile(r"[$`*?]")
_FIELD_BREAK = "\0"


class Frame(Struct, frozen=True, gc=False):
    """What holds for a part of a command line."""

    success: Success
    certain: bool
    wrappers: Words = ()
    depth: int = 0

    def inner(self, success: Success = "unknown", certain: bool = True, wrappers: Words = ()) -> "Frame":
        return Frame(success, self.certain and certain, self.wrappers + wrappers, self.depth + 1)


class Walk:
    """One tool call's way through its commands, written to the ledger."""

    def __init__(self, ledger: Ledger, output: str, size: int) -> None:
        self.ledger = ledger
        self.complaints = Complaints(output)
        # Loops, functions and variables can make a short line stand for endless work.
        self.fuel = _SPARE_FUEL + _STEP_COST * size
        self.exits: list[bool] = []
        """For each `exit` or `return` met so far, whether it can end a script with success."""

    def line(self, source: str, scope: Scope, frame: Frame, given: Stream) -> Stream:
        if not self.afford(len(source), frame):
            return [None]
        parsed = posix.parse(source) if scope.dialect == "posix" else windows.parse(source, scope.dialect)
        if parsed.doubtful:
            self.ledger.doubt()
            return [*self.script(parsed.script, scope, frame.inner(certain=False), given), None]
        return self.script(parsed.script, scope, frame, given)

    def code(self, language: str, text: str, arguments: Words, scope: Scope, frame: Frame) -> Stream:
        """Follow a script or inline code in a process of its own."""
        if language in SHELL_DIALECTS:
            inner = Scope(scope.cwd, SHELL_DIALECTS[language], parent=scope)
            inner.set_arguments(arguments)
            return self.line(text, inner, frame, [None])
        if language == "python" and self.afford(len(text), frame):
            maybe = frame.inner(certain=False)
            for started in follow_python(text, self.ledger, Moment(scope.cwd, frame.success, False)):
                if isinstance(started, str):
                    self.code("shell", started, (), scope, maybe)
                else:
                    self.command(started, (), scope.child(), maybe, [None])
        return [None]

    def afford(self, cost: int, frame: Frame) -> bool:
        self.fuel -= cost
        if self.fuel < 0 or frame.depth > 2 * MAX_NESTING:
            self.ledger.doubt()
            return False
        return True

    def script(self, script: Script, scope: Scope, frame: Frame, given: Stream) -> Stream:
        output: Stream = []
        succeeded, reached = frame.success == "ok", frame.certain
        for chain in script:
            outcome = frame.success if chain is script[-1] and reached == frame.certain else "unknown"
            if succeeded and guarded(chain):
                chain, outcome = chain[:-1], "ok"
            elif succeeded and scope.stops_on_error and len(chain) == 1 and not chain[0].negated:
                outcome = "ok"
            background = chain[-1].background
            exits_before = len(self.exits)
            settled = settle(chain, "unknown" if background else outcome, self.complaints)
            for pipeline, (success, ran) in zip(chain, settled, strict=True):
                inner = Frame(success, reached and ran, frame.wrappers, frame.depth)
                if pipeline.joint == "||" and not ran:
                    branch = scope.child()
                    printed = self.pipeline(pipeline, branch, inner.inner(), given)
                    output += [*(piece for piece in printed if not isinstance(piece, str)), None] if printed else []
                    scope.forget(branch)
                else:
                    output += self.pipeline(pipeline, scope, inner, given)
            given = [None]
            if len(chain) == 1 and literal_words(chain[0])[:1] == ["exit"]:
                break
            exits = self.exits[exits_before:]
            may_stop = exits or (scope.stops_on_error and settled[-1][0] != "ok")
            if any(exits) or (may_stop and not succeeded):
                reached = succeeded = False
        return output

    def pipeline(self, pipeline: Pipeline, scope: Scope, frame: Frame, given: Stream) -> Stream:
        outcome = opposite(frame.success) if pipeline.negated else frame.success
        if len(pipeline.stages) == 1:
            return self.stage(pipeline.stages[0], scope, replace(frame, success=outcome), given)
        early: Success = "ok" if scope.pipefail and outcome == "ok" else "unknown"
        for stage in pipeline.stages:
            success = outcome if stage is pipeline.stages[-1] and not scope.pipefail else early
            given = self.stage(stage, scope.child(), frame.inner(success), given)
        return given

    def stage(self, stage: Simple | Block, scope: Scope, frame: Frame, given: Stream) -> Stream:
        if not self.afford(_STEP_COST + len(given), frame):
            return [None]
        if isinstance(stage, Simple):
            values = [(name, self.expand(value, scope, frame, stage)) for name, value in stage.assignments]
            words = tuple(field for word in stage.words for field in self.fields(word, scope, frame))
        targets = [(redirect, self.expand(redirect.target, scope, frame)) for redirect in stage.redirects]
        moment = Moment(scope.cwd, frame.success, frame.certain)
        self.ledger.position += 1
        for redirect, target in targets:
            if redirect.kind == "text":
                given = [target]
            elif redirect.kind == "read":
                given = [self.ledger.read(target, moment) if is_file(target) else None]
        if isinstance(stage, Block):
            output = self.block(stage, scope, frame, given)
        elif stage.expression:
            output = [f"{words[0]}\n"] if len(words) == 1 and _is_known(stage.words[0], words[0]) else [None]
        else:
            if not words or words[0] in ("export", "local", "declare", "readonly", "typeset"):
                scope.variables.update(values)
            environment = tuple(f"{name}={value}" for name, value in values)
            output = self.command(words, environment, scope, frame, given) if words else given if targets else []
            if words[:1] in (("echo",), ("printf",)) and not all(_is_known(w, " ".join(words)) for w in stage.words):
                output = [None]
        return self.redirect(output, targets, moment)

    def redirect(self, output: Stream, targets: list[tuple[Redirect, str]], moment: Moment) -> Stream:
        # The shell makes the file even when the command then fails.
        moment = replace(moment, success="unknown") if targets and moment.success == "failed" else moment
        for redirect, target in targets:
            if redirect.kind in ("write", "append", "elsewhere"):
                store(output if redirect.main else [None], target, redirect.kind == "append", self.ledger, moment)
                if redirect.main and target not in ("/dev/stdout", "/dev/stderr"):
                    output = []
        return output

    def block(self, block: Block, scope: Scope, frame: Frame, given: Stream) -> Stream:
        if block.kind == "function":
            scope.variables[f"{block.name}()"] = block.body
            return []
        if block.kind == "group":
            return self.script(block.body, scope, frame.inner(frame.success), given)
        if block.kind == "subshell":
            return self.script(block.body, scope.child(), frame.inner(frame.success), given)
        values = [field for word in block.values for field in self.fields(word, scope, frame)]
        if 0 < len(values) <= _MAX_ROUNDS and not any("$(" in value or "`" in value for value in values):
            output: Stream = []
            for at, value in enumerate(values, 1):
                scope.variables[block.name] = value
                listed = not _UNRESOLVED.search(value)
                success = frame.success if listed and at == len(values) else "unknown"
                output += self.script(block.body, scope, frame.inner(success, listed), [None])
                output += [] if listed else [None]
            return output
        branch = scope.child()
        branch.variables[block.name] = None
        output = self.script(block.body, branch, frame.inner(certain=False), [None])
        scope.forget(branch)
        return [*output, None]

    def command(self, words: Words, environment: Words, scope: Scope, frame: Frame, given: Stream) -> Stream:
        if isinstance(function := scope.get(f"{words[0]}()"), list):
            inner = scope.child()
            inner.set_arguments(words[1:])
            return self.script(function, inner, frame.inner(frame.success), given)
        call = unwrap(words)
        if "xargs" in call.wrappers:
            given, frame = [None], frame.inner(frame.success, {"-r", "-I", "-I{}"}.isdisjoint(call.wrappers))
        if call.language in SHELL_DIALECTS and call.code is not None:
            flags = call.words[: -1 - len(call.rest)] if call.language == "shell" else call.words[:2]
            inner = Scope(scope.cwd, SHELL_DIALECTS[call.language], parent=scope)
            inner.obey("set", flags[1:])
            inner.set_arguments(call.rest[1:])
            return self.line(call.code, inner, frame.inner(frame.success, wrappers=call.wrappers + flags), given)
        self.record(call, environment, scope, frame, given)
        program, arguments = call.program, list(call.words[1:])
        if scope.dialect != "posix" or ("-" in program.strip("-") and program[0].isupper()):
            program, arguments, text = as_posix(program, arguments)
            given = given if text is None else [text]
        if frame.success != "failed":
            scope.obey(program, arguments)
        if program in ("exit", "return", "break", "continue"):
            self.exits.append(
                program not in ("exit", "return") or not "".join(arguments).strip("0") or "$" in arguments[0]
            )
        elif program == "eval":
            if not arguments or any("$" in word for word in arguments):
                self.ledger.doubt()
            return self.line(" ".join(arguments), scope, frame.inner(frame.success), given)
        elif program == "find":
            for started in started_by_find(call.words):
                self.ledger.position += 1
                self.command(started, (), scope.child(), frame.inner(certain=False, wrappers=("find", "-exec")), [None])
        output = perform(program, arguments, given, self.ledger, Moment(scope.cwd, frame.success, frame.certain))
        if call.language or call.script:
            return self.interpret(call, scope, frame, given) or output
        return output

    def record(self, call: Invocation, environment: Words, scope: Scope, frame: Frame, given: Stream) -> None:
        if call.program.startswith(("$", "`", "%")) and call.program != "%":
            self.ledger.doubt()
        command = Command(
            event=self.ledger.event,
            position=self.ledger.position,
            words=call.words,
            program=call.program,
            script=call.script,
            stdin=text_of(given) or "",
            environment=environment + call.environment,
            cwd=scope.cwd,
            success=frame.success,
            certain=frame.certain,
            wrappers=frame.wrappers + call.wrappers,
        )
        self.ledger.commands.append(command)

    def interpret(self, call: Invocation, scope: Scope, frame: Frame, given: Stream) -> Stream:
        """Follow the code that an interpreter was given, where the record holds it."""
        if call.script:
            path = resolve(call.script, scope.cwd)
            if (text := self.ledger.contents.get(path)) is None:
                return []
            language = call.language or language_of(path, text) or "shell"
            inner = frame.inner("unknown" if language in SHELL_DIALECTS else frame.success, certain=False)
            return [*self.code(language, text, call.rest, scope, inner), None]
        text = call.code if call.code is not None else known_text(given, self.ledger)
        if not text:
            if call.language in SHELL_DIALECTS:
                self.ledger.doubt()
            return []
        if call.code is not None or text_of(given):
            self.ledger.wrote_code(call.language, text)
        return self.code(call.language, text, call.rest, scope, frame.inner(frame.success))

    def fields(self, word: Word, scope: Scope, frame: Frame) -> list[str]:
        if len(word) == 1 and isinstance(word[0], str):
            return [word[0]]
        text = self.expand(word, scope, frame, splits=True)
        return [field for field in text.split(_FIELD_BREAK) if field] if _FIELD_BREAK in text else [text]

    def expand(self, word: Word, scope: Scope, frame: Frame, owner: Simple | None = None, splits: bool = False) -> str:
        """The word's text. What cannot be worked out stays as it was written."""
        texts = []
        for part in word:
            if isinstance(part, str):
                texts.append(part)
                continue
            value: str | Script | None
            if isinstance(part, Substitution):
                # A bare assignment ends as its substitution did.
                alone = owner is not None and not owner.words and len(owner.assignments) == 1 and part is word[-1]
                inner = frame.inner(frame.success if alone else "unknown")
                value = known_text(self.script(part.script, scope.child(), inner, [None]), self.ledger)
                value = value and value.rstrip("\n")
            else:
                value = scope.cwd if part.name == "PWD" and scope.cwd else scope.get(part.name)
            if not isinstance(value, str) or not self.afford(len(value), frame):
                texts.append(part.source)
            elif splits and not part.quoted and "$(" not in value:
                texts.append(re.sub(r"\s+", _FIELD_BREAK, value) or _FIELD_BREAK * (len(word) < 3))
            else:
                texts.append(value)
        text = "".join(texts)
        self.fuel -= len(text)
        return text


def _is_known(word: Word, text: str) -> bool:
    """Whether every variable and substitution of the word was resolved in `text`."""
    return all(isinstance(part, str) or part.source not in text for part in word)
