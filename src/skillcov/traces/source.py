"""What goes into reading, and what comes out."""

from msgspec import Struct

from skillcov.model.trace import Problem, Trace

WITHIN = "#in="
"""Between the path of a store and the folder whose runs are wanted."""


class NotATrace(Exception):
    """A reader found that the file only looked like its format."""


class MissingExtra(Exception):
    """A reader needs the extra that this names."""


class Source(Struct, frozen=True, kw_only=True):
    """One unit of work: a file with the files that belong to it, or a trial folder."""

    path: str
    size: int = 0
    """In bytes, parts included."""
    named: bool = False
    """The user named it, rather than a folder that holds it."""
    parts: tuple["Source", ...] = ()
    """A file's subagent files and continuations, or a trial's records."""
    trial: str = ""
    """The trial folder, when this is one or was named inside one."""
    layout: str = ""
    """The format's name, when this is a folder whose parts each hold a piece of one run."""
    within: str = ""
    """Of a store that many projects share: only the runs in this folder or below it are wanted."""
    namesake: int = 0
    """How many sources before it have its name and size. It tells apart alike runs that carry no id."""
    data: bytes | None = None
    """The content of standard input or a pipe, which cannot be read twice."""


class Found(Struct, frozen=True):
    sources: tuple[Source, ...] = ()
    problems: tuple[Problem, ...] = ()
    passed_over: int = 0


class ReadOptions(Struct, frozen=True):
    load_tools: tuple[str, ...] = ()
    """A harness's own load tools, each as `TOOL` or `TOOL:ARGUMENT`."""
    loads_only: bool = False
    """Leave out the agent's words, and calls that neither mention a skill nor print frontmatter."""


class Reading(Struct, frozen=True):
    traces: tuple[Trace, ...] = ()
    problems: tuple[Problem, ...] = ()
    passed_over: int = 0
