"""An Inspect task over Anthropic messages, in Inspect's local sandbox."""

import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalLog, read_eval_log, write_eval_log
from inspect_ai.solver import generate, solver, use_tools
from inspect_ai.tool import bash, skill, tool
from inspect_ai.util import sandbox

from recorder.scrubbing import Scrubber


@tool
def write_file():
    async def execute(path: str, content: str) -> str:
        """Write a file.

        Args:
            path: Where to write.
            content: What to write.
        """
        await sandbox().write_file(path, content)
        return f"Wrote {path}"

    return execute


@solver
def copy_project():
    """The sandbox starts in an empty folder of its own."""

    async def solve(state, generate):
        await sandbox().exec(["cp", "-R", *(str(Path.cwd() / name) for name in (".git", "check.sh", "draft.txt")), "."])
        return state

    return solve


def main(output: Path) -> None:
    task = inspect_ai.Task(
        name="scripted",
        dataset=[Sample(input=sys.stdin.read())],
        solver=[copy_project(), use_tools(skill(sorted(Path("skills").iterdir())), bash(), write_file()), generate()],
        sandbox="local",
    )
    (log,) = inspect_ai.eval(task, model="anthropic/scripted", log_dir=str(Path.home() / "logs"), display="none")
    if log.status != "success":
        raise RuntimeError(log.error)
    # A zip cannot be scrubbed afterwards, so Inspect writes the scrubbed log again.
    document = read_eval_log(log.location).model_dump(mode="json", exclude_none=True)
    scrubbed = EvalLog.model_validate(Scrubber(Path.home()).value(document))
    for name in "log.eval", "log.json":
        write_eval_log(scrubbed, str(output / name))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
