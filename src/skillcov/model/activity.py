"""What an agent did, parsed out of its tool calls."""

from typing import Literal

from msgspec import Struct

Success = Literal["ok", "failed", "unknown"]


class Command(Struct, frozen=True, kw_only=True, gc=False):
    """One simple command of a command line."""

    event: int
    position: int
    """Order within the event, shared with its file uses and code."""
    words: tuple[str, ...]
    """Unquoted, without redirects, leading assignments or wrappers. What is unknown stays as written: `$HOME/a`."""
    program: str
    """The first word without its folder and `.exe`."""
    script: str = ""
    """The file or module that an interpreter or runner was given: `a/b.py` in `python a/b.py` or `python -m a.b`."""
    stdin: str = ""
    """A heredoc or here-string."""
    environment: tuple[str, ...] = ()
    """Leading `NAME=value` words."""
    cwd: str = ""
    success: Success = "unknown"
    certain: bool = True
    """False when it may not have run (after `||`, in a branch, after a failed `&&`) or the parse is doubtful."""
    wrappers: tuple[str, ...] = ()
    """The words that stood before `words`: `sudo`, `timeout 5`, `bash -c`, `uv run`, `npx -y`, `python -m`."""
    unresolved: tuple[str, ...] = ()
    """The words that may stand for anything: `$FLAGS`, `${A[@]}`, `[REDACTED]`, and `{}` for what `xargs` adds."""


class FileUse(Struct, frozen=True, kw_only=True, gc=False):
    event: int
    position: int
    path: str
    """With forward slashes, and joined to the working folder where that is known."""
    mode: Literal["read", "write", "append", "edit", "delete"]
    text: str | None = None
    """What was written, or what an edit added. None when the record does not show it."""
    content: str | None = None
    """The whole file after a write or edit, where it can be worked out."""
    first_line: int = 1
    line_count: int | None = None
    """The window of a read. `first_line` is 0 when the place is unknown, as for `tail`."""
    success: Success = "unknown"
    certain: bool = True
    """False when the command or code that does it may not have run."""
    shown: bool = False
    """Of a read: the lines went to the agent, and not into a file, a variable or a program such as `wc`."""


class Code(Struct, frozen=True, kw_only=True, gc=False):
    """Source that the agent wrote: to a file, in a heredoc, after `-c`, or for a tool to run."""

    event: int
    position: int
    language: str
    text: str
    path: str = ""


class Argument(Struct, frozen=True, gc=False):
    keyword: str
    """Empty for a positional argument."""
    text: str
    """As written."""
    value: str | None
    """A literal's value (`a`, `0.5`, `True`), also through a name that is assigned once. Otherwise None."""


class Call(Struct, frozen=True, gc=False):
    name: str
    """With import aliases resolved: `pandas.read_csv`. A method of a result is `pandas.read_csv().head`."""
    arguments: tuple[Argument, ...]
    line: int
    text: str
    subject: str | None = None
    """The literal that a method is called on: `a.txt` in `Path("a.txt").read_text()`."""


class CodeFacts(Struct, frozen=True, kw_only=True):
    """What a piece of code holds. For languages other than Python only `text` is set."""

    text: str
    """Without comments and docstrings; lines keep their numbers."""
    parsed: bool = False
    """It is Python without syntax errors, so what the other fields lack is not in the code."""
    imports: frozenset[str] = frozenset()
    """Dotted names: `from a.b import c` gives `a`, `a.b` and `a.b.c`."""
    calls: tuple[Call, ...] = ()
    attributes: frozenset[str] = frozenset()
    """Dotted names, resolved like those of calls."""
    literals: frozenset[str] = frozenset()
    """The values of strings and numbers."""


class Activity(Struct, frozen=True, kw_only=True):
    commands: tuple[Command, ...] = ()
    files: tuple[FileUse, ...] = ()
    code: tuple[Code, ...] = ()
    opaque: tuple[int, ...] = ()
    """Events that may have run commands which are not listed: doubtful parses, withheld arguments, `eval`."""
