"""Digests of what, apart from the inputs, can change a result."""

# pathlib would double the time that this adds to every run.
# ruff: noqa: PTH118, PTH123, PTH208

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import skillcov
from skillcov.traces.witness import digest


@cache
def own_code() -> bytes:
    """Empty when the files cannot speak for the code that runs: they are packed, or changed after it was imported."""
    digests = []
    try:
        for name, path in _source_files(skillcov.__path__[0], ""):
            with open(path, "rb", buffering=0) as file:
                digests.append((name, digest(file.readall())))
                if skillcov.IMPORTED_AT < os.fstat(file.fileno()).st_mtime < time.time():
                    return b""
    except OSError:
        return b""
    return digest(sorted(digests)) if digests else b""


@cache
def installation() -> bytes:
    """Our code, Python's version and that of every library."""
    libraries: set[str] = set()
    for folder in sys.path:
        with suppress(OSError):
            libraries.update(name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info")))
    return digest((own_code(), sys.version, sys.platform, sorted(libraries)))


def contents(files: Iterable[Path]) -> bytes:
    return digest([(str(file), _content(file)) for file in files])


def constraint_files(folders: Iterable[Path]) -> bytes:
    return contents(sorted(file for folder in folders for file in folder.glob("*.[yY]*[mM][lL]")))


def _content(file: Path) -> bytes | None:
    try:
        return digest(file.read_bytes()) if file.is_file() else None
    except OSError:
        return None


def _source_files(folder: str, prefix: str) -> Iterator[tuple[str, str]]:
    for name in os.listdir(folder):
        if name.endswith(".py"):
            yield prefix + name, os.path.join(folder, name)
        elif "." not in name and name != "__pycache__":
            yield from _source_files(os.path.join(folder, name), f"{prefix}{name}/")
