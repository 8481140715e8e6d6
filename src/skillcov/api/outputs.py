"""Writing to a path that the user typed."""

import re
from collections.abc import Iterable
from pathlib import Path

from skillcov.cases import read_cases
from skillcov.errors import UsageError
from skillcov.files import write_atomically
from skillcov.model.results import Results
from skillcov.reports.results_file import read_results
from skillcov.reports.words import counted
from skillcov.traces import ReadOptions, Source, read

_TYPED_NAMES = ("skill.md", "evals.json")
_TYPED_SUFFIXES = (".yaml", ".yml", ".toml", ".py", ".sh", ".js", ".ts")
_RESULTS = "saved results"
_OPENINGS = {
    _RESULTS: rb'\{"format":\d+,"version":"[^"]*","traces":',
    "labels": rb'(?i)\{[^{}]*"(?:verdict|label)" ?:|(?:[^\n]*[,;\t|])?"?(?:verdict|label)"?[,;\t|\r\n]',
    "a judge's replies": rb'\{[^{}]*"custom_id" ?:[^{}]*"response" ?:|SQLite format',
    "": rb'\{"format":|\{\n "(?:\$schema|format|expectations)"|<|PAR1|## skillcov|"table",',
}
"""How each kind of file starts. The last are the other reports, which need no closer look."""


def write_output(path: Path, content: str | bytes | Iterable[bytes], *, results: bool = False) -> None:
    refuse_input(path, results=results)
    write_atomically(path, content)


def refuse_input(path: Path, *, results: bool = False) -> None:
    """`--json runs/*.jsonl` is an easy slip, and would cost the first log. Only results may replace results."""
    if (kind := _held(path)) and not (results and kind == _RESULTS):
        message = f"this file holds {kind}, so no report is written over it"
        raise UsageError(message, file=path, remedy="Name another file.")


def refuse_losing_runs(path: Path, results: Results) -> None:
    """`combine --json shards/*.json` is as easy a slip, and would cost the first shard."""
    if _held(path) != _RESULTS:
        return
    try:
        earlier = read_results(path)
    except UsageError:  # damaged, so no run can be had from it
        return
    if lost := {trace.id for trace in earlier.traces} - {trace.id for trace in results.traces}:
        message = f"this file holds {counted(len(lost), 'run')} that the given results lack, so it is not replaced"
        raise UsageError(message, file=path, remedy="Name another file, give this one as an input too, or delete it.")


def _held(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        if path.name.lower() in _TYPED_NAMES or path.suffix.lower() in _TYPED_SUFFIXES:
            return "a skill, constraints, cases, settings or code"
        with path.open("rb") as file:
            opening = file.read(1024).removeprefix(b"\xef\xbb\xbf")
    except OSError:  # writing will say what is wrong
        return ""
    for kind, pattern in _OPENINGS.items():
        if re.match(pattern, opening):
            return kind
    if read(Source(path=str(path), named=True), ReadOptions(loads_only=True)).traces:
        return "a trace"
    try:
        return "test cases" if read_cases(path, ["any"]) else ""
    except UsageError:
        return ""
