"""Read one source."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from skillcov.model.trace import Problem
from skillcov.traces import formats, storage
from skillcov.traces.assembly import assemble, family
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.parts import settle, shown_problems, unreadable
from skillcov.traces.source import MissingExtra, NotATrace, Reading, ReadOptions, Source
from skillcov.traces.urls import shown
from skillcov.traces.witness import unwitnessed

_UNKNOWN = "this is in no known trace format. See docs/formats.md."
_JSON_NAME = re.compile(r"\.(jsonl|ndjson|json)(?:\.gz|\.zst|\.zstd)?$", re.IGNORECASE)
_TRACE_WORDS = (
    rb'"(?:session_?[iI][dD]|parentUuid|role|schema_version|payload|tool_call_id|thread_id|trace_?[iI]d)"\s*:'
)


class Runs(NamedTuple):
    """What one file holds."""

    format: str = ""
    builders: tuple[Builder, ...] = ()
    problem: Problem | None = None
    """Why there are none, unless the file is plainly no trace."""


def read(source: Source, options: ReadOptions = ReadOptions()) -> Reading:  # noqa: B008 (it is frozen)
    """The traces in `source`. Bad input gives problems, never an exception."""
    reading = _read(source, options)
    if not reading.problems and all(shown(file.path) == file.path for file in (source, *source.parts)):
        return reading
    for event in (event for trace in reading.traces for event in trace.events):
        event.file = shown(event.file)
    traces = tuple(replace(trace, path=shown(trace.path)) for trace in reading.traces)
    return replace(reading, traces=traces, problems=shown_problems(reading.problems))


def _read(source: Source, options: ReadOptions) -> Reading:
    if source.trial:
        from skillcov.traces.trials import read_trial

        return read_trial(source, options, runs_in)
    runs = runs_in(source, options)
    if not runs.builders:
        return Reading(problems=(runs.problem,)) if runs.problem else Reading(passed_over=1)
    name = storage.name_of(source.path)
    traces = (
        assemble(builder, source.path, runs.format, (name, source.namesake, position))
        for position, builder in enumerate(runs.builders)
    )
    problems = (problem for builder in runs.builders for member in family(builder) for problem in member.problems)
    return Reading(tuple(traces), tuple(dict.fromkeys(problems)))


def runs_in(source: Source, options: ReadOptions) -> Runs:
    def unread(code: str, message: str, line: int = 0) -> Runs:
        problem = Problem(code=code, file=source.path, message=message, line=line, unread=True, named=source.named)
        return Runs(problem=problem)

    try:
        document = Document(source.path, b"" if source.layout else source.data)
        found = formats.named(source.layout) if source.layout else formats.recognise(document)
        builders = [one for one in found.reader()(document, source, options) if not one.empty] if found else []
        if not found:
            if not (source.named or _looks_like_a_trace(document)):
                return Runs()
            if document.blank and not document.cut:
                return unread("empty-trace", "the file is empty. Record or export the run again.")
            if b"\0" in document.data[:4096] and not any(document.sample(1)):
                return unread("not-a-trace", "this binary file is in no known format. See docs/formats.md.")
            for _ in document.nodes():
                pass
    except OSError as error:
        return Runs(problem=unreadable(source.path, error, source.named))
    except NotATrace:
        return unread("not-a-trace", _UNKNOWN) if source.named else Runs()
    except MissingExtra as error:
        unwitnessed()
        return unread("missing-extra", f"reading this needs an extra. Install skillcov with its `{error}` extra.")
    except Exception as error:  # an outside reader may fail in any way, and one file must cost only itself
        reason = f"{type(error).__name__}: {error}"[:200]
        return unread("broken-trace", f"the file does not follow its format ({reason}). Export the run again.")
    if found and builders:
        settle(document, *builders)
        return Runs(found.name, tuple(builders))
    if faults := [problem for problem in document.problems() if problem.code != "stray-line"]:
        return Runs(problem=replace(faults[0], code="broken-trace", unread=True, named=source.named))
    if source.within:
        return Runs()
    if found:
        return unread("empty-trace", "the file holds no message or call. Record or export the run again.")
    return unread("not-a-trace", _UNKNOWN)


def _looks_like_a_trace(document: Document) -> bool:
    """For a file in no known format: whether it may be what is left of a trace."""
    suffix = _JSON_NAME.search(document.path)
    if any(record is not None for record in document.sample(formats.SAMPLE)) and not document.cut:
        return False
    head = document.data[:4096].lstrip()
    if head.startswith((b"{", b"[")) and re.search(_TRACE_WORDS, head):
        return True
    if not suffix or suffix[1].lower() != "json":
        return bool(suffix)
    # Settings with comments are common and are no traces, but they do end in a bracket.
    return not document.data.rstrip().endswith((b"}", b"]"))
