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
    """Unquoted, without redirects, leading assignments, or wrappers such as `sudo`, `timeout` and `bash -c`."""
    program: str
    """The first word without its folder and `.exe`."""
    script: str = ""
    """The file or module that an interpreter or runner was given: `scripts/a.py` in `uv run python scripts/a.py`."""
    stdin: str = ""
    """A heredoc or here-string."""
    environment: tuple[str, ...] = ()
    """Leading `NAME=value` words."""
    cwd: str = ""
    success: Success = "unknown"
    certain: bool = True
    """False when it may not have run (after `||`, in a branch, after a failed `&&`) or the parse is doubtful."""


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
    """The window of a read."""
    success: Success = "unknown"


class Code(Struct, frozen=True, kw_only=True, gc=False):
    """Source that the agent wrote: to a file, in a heredoc, after `-c`, or for a tool to run."""

    event: int
    position: int
    language: str
    text: str
    path: str = ""


class Activity(Struct, frozen=True, kw_only=True):
    commands: tuple[Command, ...] = ()
    files: tuple[FileUse, ...] = ()
    code: tuple[Code, ...] = ()
    opaque: tuple[int, ...] = ()
    """Events that may have run commands which are not listed: doubtful parses, withheld arguments, `eval`."""
