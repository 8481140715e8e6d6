"""The shape of a command line, the same for every shell."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

Dialect = Literal["posix", "powershell", "cmd"]

MAX_NESTING = 32
"""Groups, substitutions, wrappers and scripts inside one another."""
MAX_SOURCE = 2**20
"""Characters of a command line, heredoc bodies aside, or of a piece of code."""

DECLARATIONS = {"export", "declare", "local", "readonly", "typeset"}


class Variable(Struct, frozen=True):
    name: str
    source: str
    quoted: bool = False


class Substitution(Struct, frozen=True):
    script: Script
    source: str
    quoted: bool = False


Part = str | Variable | Substitution
Word = tuple[Part, ...]


class Redirect(Struct, frozen=True):
    kind: Literal["read", "text", "write", "append", "elsewhere"]
    """`text` is a heredoc or here-string. `elsewhere` is a closed descriptor."""
    target: Word
    main: bool = True
    """Whether it concerns standard input or standard output."""


class Simple(Struct):
    words: list[Word]
    assignments: list[tuple[str, Word]] = []
    redirects: list[Redirect] = []
    expression: bool = False
    """The words are values to print, not a command, as in PowerShell."""


class Block(Struct):
    kind: Literal["group", "subshell", "branch", "loop", "function"]
    body: Script
    name: str = ""
    """The loop's variable, or the function's name."""
    values: list[Word] = []
    redirects: list[Redirect] = []


class Pipeline(Struct):
    stages: list[Simple | Block]
    joint: str = ""
    """`&&` or `||`: how it hangs on the pipeline before."""
    negated: bool = False
    background: bool = False


Script = list[list[Pipeline]]
"""Chains of pipelines. Each chain runs whatever became of the one before."""


class Parsed(Struct, frozen=True):
    script: Script
    doubtful: bool


class TooDeep(Exception):
    """Nesting past MAX_NESTING."""


def alone(stage: Simple | Block) -> list[Pipeline]:
    return [Pipeline([stage])]


def join(script: Script, operator: str, stage: Simple | Block) -> None:
    """Add a stage that follows `operator`, by the shells' rules of precedence."""
    if script and operator in ("|", "|&"):
        script[-1][-1].stages.append(stage)
    elif script and operator in ("&&", "||"):
        script[-1].append(Pipeline([stage], operator))
    else:
        script.append(alone(stage))
