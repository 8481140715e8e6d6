"""Carry a file's faults over to the run that it records."""

from collections.abc import Iterable

from msgspec.structs import replace

from skillcov.model.trace import Problem
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.urls import shown


def settle(document: Document, builder: Builder) -> None:
    """Call this once `document` has been read to its end."""
    builder.problems += document.problems()
    for warning in document.stray_warnings:
        builder.warning(warning)
    if document.cut:
        builder.ending = "cut"
    if document.damaged or (document.cut and builder.file):
        builder.blind.add("damage")


def open_part(path: str, builder: Builder) -> Document | None:
    """A further file of `builder`'s run, or None and a problem."""
    try:
        return Document(path)
    except OSError as error:
        builder.problems.append(unreadable(path, error))
        builder.blind.add("damage")
        return None


def unreadable(path: str, error: OSError, named: bool = False) -> Problem:
    message = f"cannot be read: {error.strerror or error}. Check the path and its permissions."
    return Problem(code="unreadable-trace", file=path, message=message, unread=True, named=named)


def shown_problems(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    return tuple(replace(problem, file=shown(problem.file), message=shown(problem.message)) for problem in problems)
