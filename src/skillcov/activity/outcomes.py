"""Working out, from one exit status, which commands of a line ran and how each ended."""

from skillcov.activity.syntax import Pipeline, Simple
from skillcov.model.activity import Success

_RELIABLE = {"cd", "pushd", "echo", "printf", "true", ":", "export", "set", "mkdir", "pwd", "source", ".", "sleep"}
_OPPOSITE: dict[Success, Success] = {"ok": "failed", "failed": "ok", "unknown": "unknown"}
_NEEDS: dict[str, Success] = {"&&": "ok", "||": "failed"}


class Complaints:
    """The programs that the call's output blames for an error."""

    def __init__(self, output: str) -> None:
        self._output = output
        self._known: dict[str, bool] = {}

    def __contains__(self, program: str) -> bool:
        if program not in self._known:
            signs = ("No such file",) if program in ("source", ".") else (f"{program}: ", "Cannot find path")
            self._known[program] = any(sign in self._output for sign in signs)
        return self._known[program]


def opposite(success: Success) -> Success:
    return _OPPOSITE[success]


def settle(chain: list[Pipeline], outcome: Success, complaints: Complaints) -> list[tuple[Success, bool]]:
    """For each pipeline of an `&&` and `||` chain: how it ended, and whether it surely ran."""
    # so_far[n] is the status of the chain up to and including pipeline n. The end tells some of them.
    so_far: list[Success] = ["unknown"] * len(chain)
    so_far[-1] = outcome
    for at in range(len(chain) - 1, 0, -1):
        if so_far[at] == _NEEDS[chain[at].joint]:
            so_far[at - 1] = so_far[at]
    settled: list[tuple[Success, bool]] = []
    for at, pipeline in enumerate(chain):
        ran = at == 0 or so_far[at - 1] == _NEEDS[pipeline.joint]
        if so_far[at] == "unknown":
            if ran and _reliable(pipeline, complaints):
                so_far[at] = "ok"
            elif not ran and so_far[at - 1] != "unknown":
                so_far[at] = so_far[at - 1]
        settled.append((so_far[at] if ran else "unknown", ran))
    return settled


def guarded(chain: list[Pipeline]) -> bool:
    """Whether the chain ends in `|| exit 1`, so that a script that succeeded never took that way."""
    words = literal_words(chain[-1])
    return chain[-1].joint == "||" and words[:1] == ["exit"] and words[1:] != ["0"]


def literal_words(pipeline: Pipeline) -> list[str]:
    """The words of its last command, with an empty one for each that is not plain text."""
    stage = pipeline.stages[-1]
    words = stage.words[:2] if isinstance(stage, Simple) else [()]
    return [word[0] if len(word) == 1 and isinstance(word[0], str) else "" for word in words]


def _reliable(pipeline: Pipeline, complaints: Complaints) -> bool:
    """Commands such as `cd` say so when they fail, so silence is success."""
    stage = pipeline.stages[-1]
    if pipeline.negated or len(pipeline.stages) > 1 or not isinstance(stage, Simple):
        return False
    if any(not redirect.main for redirect in stage.redirects):  # its complaint would be hidden
        return False
    if not stage.words:
        return all(isinstance(part, str) for _, value in stage.assignments for part in value)
    program = literal_words(pipeline)[0]
    return program in _RELIABLE and program not in complaints
