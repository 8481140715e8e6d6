"""Writing to a path that the user typed."""

from collections.abc import Iterable
from pathlib import Path

from skillcov.errors import UsageError
from skillcov.files import write_atomically
from skillcov.traces import ReadOptions, Source, read

_OWN_OPENINGS = (b'{"format":', b"<", b"PAR1")
_INPUT_NAMES = ("skill.md", "evals.json", "skillcov.toml", "pyproject.toml")


def write_output(path: Path, content: str | bytes | Iterable[bytes]) -> None:
    """Never over an input: `--json runs/*.jsonl` is an easy slip, and would cost the first log."""
    if kind := _input_kind(path):
        raise UsageError(f"this is {kind}, so no report is written over it", file=path, remedy="Name another file.")
    write_atomically(path, content)


def _input_kind(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        if path.name.lower() in _INPUT_NAMES or path.suffix.lower() in (".yaml", ".yml"):
            return "a skill, constraints, cases or settings file"
        with path.open("rb") as file:
            if file.read(16).startswith(_OWN_OPENINGS):
                return ""
    except OSError:  # writing will say what is wrong
        return ""
    return "a trace" if read(Source(path=str(path), named=True), ReadOptions(loads_only=True)).traces else ""
