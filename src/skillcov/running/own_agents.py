"""Agents that the user brings: any program, or a Python function."""

import os
import shlex
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

from skillcov.errors import UsageError
from skillcov.files import write_atomically
from skillcov.running.task import Agent, Stage, Task, digest, execute, find_program

USUAL_FOLDERS = (".agents/skills", ".claude/skills")


class Program(Agent):
    """It takes the prompt on standard input and prints its trace."""

    def __init__(self, command: str | Sequence[str], skill_folders: tuple[str, ...], version: str) -> None:
        words = _words(command) if isinstance(command, str) else list(map(os.fspath, command))
        if not words:
            raise UsageError("--agent-command is empty", remedy="Give a program and its arguments.")
        program = find_program(words[0], "Give a program and its arguments; no shell reads them.")
        # The program runs in the workspace, where `python agent.py` would no longer find its script.
        files = {word: Path(word).absolute() for word in words[1:] if os.path.isfile(word)}  # noqa: PTH113
        self._command = [str(program), *(str(files.get(word, word)) for word in words[1:])]
        self.skill_folders = skill_folders or USUAL_FOLDERS
        self.identity = digest(words, self.skill_folders, version, files=[program, *files.values()])

    def play(self, stage: Stage) -> None:
        task = stage.task
        environment = {"SKILLCOV_SKILLS": str(task.skills), "SKILLCOV_CASE": task.case}
        execute(stage, self._command, task.prompt, environment)


class Function(Agent):
    """It takes a `Task` and gives back its record."""

    def __init__(self, function: Callable[[Task], bytes], skill_folders: tuple[str, ...], version: str) -> None:
        self._function = function
        self.skill_folders = skill_folders or USUAL_FOLDERS[:1]
        # What a function depends on cannot be seen, so only its caller can say that it is still the same.
        self.identity = digest("function", self.skill_folders, version or uuid.uuid4())

    def play(self, stage: Stage) -> None:
        write_atomically(stage.stdout, self._function(stage.task))


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise UsageError(f"--agent-command cannot be split into words: {error}", remedy="Check its quotes.") from None
