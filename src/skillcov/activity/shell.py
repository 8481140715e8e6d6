"""Following a command line's control flow as the shell would, without running any of it."""

from msgspec.structs import replace

from skillcov import late
from skillcov.activity import posix
from skillcov.activity.effects import store
from skillcov.activity.expansion import expand, fields
from skillcov.activity.ledger import Ledger, Moment
from skillcov.activity.outcomes import Complaints, guarded, literal_words, opposite, settle
from skillcov.activity.paths import is_file
from skillcov.activity.programs import run
from skillcov.activity.scope import Frame, Scope
from skillcov.activity.streams import AsWritten, Stream
from skillcov.activity.syntax import DECLARATIONS, MAX_NESTING, MAX_SOURCE, Block, Pipeline, Redirect, Script, Simple
from skillcov.model.activity import Success

_MAX_ROUNDS = 200
_STEP_COST = 100
_SPARE_FUEL = 2_000_000
_UNRESOLVED = late.pattern(r"[$`*?]")


class Walk:
    """One tool call's way through its commands, written to the ledger."""

    def __init__(self, ledger: Ledger, output: str, size: int) -> None:
        self.ledger = ledger
        self.complaints = Complaints(output)
        # Loops, functions and variables can make a short line stand for endless work.
        self.fuel = _SPARE_FUEL + _STEP_COST * min(size, MAX_SOURCE // 8) + 4 * size
        self.exits: list[bool] = []
        """For each place met so far where a script may stop early, whether it can do so with success."""

    def line(self, source: str, scope: Scope, frame: Frame, given: Stream) -> Stream:
        if not self.afford(len(source), frame):
            return [None]
        if scope.dialect == "posix":
            parsed = posix.parse(source)
        else:
            from skillcov.activity import windows

            parsed = windows.parse(source, scope.dialect)
        if parsed.doubtful:
            self.ledger.doubt()
            return [*self.script(parsed.script, scope, frame.inner(certain=False), given), None]
        return self.script(parsed.script, scope, frame, given)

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
            elif succeeded and scope.stops_on_error and len(chain) == 1 and not (chain[0].negated or frame.tested):
                outcome = "ok"
            background = chain[-1].background
            exits_before = len(self.exits)
            settled = settle(chain, "unknown" if background else outcome, self.complaints)
            for pipeline, (success, ran) in zip(chain, settled, strict=True):
                tested = frame.tested or pipeline is not chain[-1] or pipeline.negated
                if len(self.exits) > exits_before:
                    success, ran = "unknown", False
                inner = Frame(success, reached and ran, frame.wrappers, frame.depth, tested)
                if pipeline.joint == "||" and not ran:
                    branch = scope.child()
                    printed = self.pipeline(pipeline, branch, inner.inner(), given)
                    output += [*(piece for piece in printed if not isinstance(piece, str)), None] if printed else []
                    scope.forget(branch)
                else:
                    output += self.pipeline(pipeline, scope, inner, given)
            given = [None]
            if len(self.exits) > exits_before and len(chain) == 1 and literal_words(chain[0])[:1] == ["exit"]:
                break
            exits = self.exits[exits_before:]
            may_stop = exits or (scope.stops_on_error and settled[-1][0] != "ok")
            if any(exits) or (may_stop and not succeeded):
                reached = succeeded = False
        return output

    def pipeline(self, pipeline: Pipeline, scope: Scope, frame: Frame, given: Stream) -> Stream:
        outcome = opposite(frame.success) if pipeline.negated else frame.success
        if len(pipeline.stages) == 1:
            frame = replace(frame, success=outcome) if pipeline.negated else frame
            return self.stage(pipeline.stages[0], scope, frame, given)
        early: Success = "ok" if scope.pipefail and outcome == "ok" else "unknown"
        for stage in pipeline.stages:
            success = outcome if stage is pipeline.stages[-1] and not scope.pipefail else early
            given = self.stage(stage, scope.child(), frame.inner(success), given)
        return given

    def stage(self, stage: Simple | Block, scope: Scope, frame: Frame, given: Stream) -> Stream:
        if not self.afford(_STEP_COST + len(given), frame):
            return [None]
        if isinstance(stage, Simple):
            # A bare assignment ends as its substitution did.
            bare = not stage.words and len(stage.assignments) == 1
            values = [(name, expand(self, value, scope, frame, bare)) for name, value in stage.assignments]
            words = fields(self, stage.words, scope, frame)
        targets = [(redirect, expand(self, redirect.target, scope, frame)) for redirect in stage.redirects]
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
            output = [f"{words[0]}\n" if len(words) == 1 and not isinstance(words[0], AsWritten) else None]
        else:
            if not words or words[0] in DECLARATIONS:
                scope.variables.update(values)
            environment = tuple(f"{name}={value}" for name, value in values)
            output = run(self, words, scope, frame, given, environment) if words else given if targets else []
        return self.redirect(output, targets, moment) if targets else output

    def redirect(self, output: Stream, targets: list[tuple[Redirect, str]], moment: Moment) -> Stream:
        # The shell makes the file even when the command then fails.
        moment = replace(moment, success="unknown") if moment.success == "failed" else moment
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
        values = fields(self, block.values, scope, frame)
        if 0 < len(values) <= _MAX_ROUNDS and not any("$(" in value or "`" in value for value in values):
            output: Stream = []
            exits_before = len(self.exits)
            for at, value in enumerate(values, 1):
                scope.variables[block.name] = value
                listed = not _UNRESOLVED.search(value) and len(self.exits) == exits_before
                success = frame.success if listed and at == len(values) else "unknown"
                output += self.script(block.body, scope, frame.inner(success, listed), [None])
                output += [] if listed else [None]
            return output
        branch = scope.child()
        branch.variables[block.name] = None
        output = self.script(block.body, branch, frame.inner(certain=False), [None])
        scope.forget(branch)
        return [*output, None]
