"""Carry a file's faults over to the run that it records."""

import re
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from skillcov.model.trace import Problem
from skillcov.traces import storage
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.harness.catalogs import rejections_in
from skillcov.traces.jsontext import Node
from skillcov.traces.shapes import Record, feed
from skillcov.traces.source import Source
from skillcov.traces.urls import shown


def settle(document: Document, *builders: Builder) -> None:
    """Call this once `document` has been read to its end. In a file of several runs, only the last is cut."""
    last = builders[-1]
    last.problems += document.problems()
    refused = {one.name: one for one in reversed(rejections_in("\n".join(document.stray_warnings)))}
    if document.cut:
        last.ending = "cut"
    for builder in builders:
        builder.rejected = refused | builder.rejected
        if builder.lost_before and not document.damaged:
            message = "part of the run before this line is missing; what it held is unknown. Give the whole log."
            line, builder.lost_before = builder.lost_before, 0
            builder.problems.append(Problem(code="missing-record", file=document.path, line=line, message=message))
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


def feed_parts(builder: Builder, paths: Iterable[str], add: Callable[[Node, Record], object]) -> None:
    """Files that each hold a piece of `builder`'s run."""
    for builder.file in paths:
        if document := open_part(builder.file, builder):
            feed(document, add)
            if document.blank or not any(document.sample(1)):
                document.fault("broken-record", 1)
            settle(document, builder)
    builder.file = ""


def numbered(builder: Builder, parts: Iterable[Source], pattern: str) -> list[str]:
    """The files whose names hold a number, in its order. They count from 0, so a gap is a lost file."""
    matches = ((re.match(pattern, storage.name_of(part.path)), part.path) for part in parts)
    found = sorted((int(match[1]), path) for match, path in matches if match)
    if lost := next((path for wanted, (number, path) in enumerate(found) if number > wanted), ""):
        message = "the file that comes before this one is missing; what it held is unknown. Give the whole folder."
        builder.problems.append(Problem(code="missing-record", file=lost, message=message))
        builder.blind.add("damage")
    return [path for _, path in found]


def unreadable(path: str, error: OSError, named: bool = False) -> Problem:
    message = f"cannot be read: {error.strerror or error}. Check the path and its permissions."
    return Problem(code="unreadable-trace", file=path, message=message, unread=True, named=named)


def shown_problems(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    return tuple(replace(problem, file=shown(problem.file), message=shown(problem.message)) for problem in problems)
