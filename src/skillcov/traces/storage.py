"""Every access to the files that hold traces, here or behind URLs. Failures are `OSError`s."""

# Paths stay strings, as the user gave them.
# ruff: noqa: PTH100, PTH112, PTH113, PTH116, PTH118, PTH119, PTH123, PTH208

import errno
import io
import os
import posixpath
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Literal, NamedTuple, TypeVar

from skillcov.traces import remote
from skillcov.traces.urls import is_url
from skillcov.traces.witness import witnessed

MAX_BYTES = 2 * 2**30
"""Of one file, after decompression."""

_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_PACKED_HEAD = 2**20
"""Bytes to fetch for a look into a compressed file."""
_REQUESTS_AT_ONCE = 32

_Answer = TypeVar("_Answer")

folder_of = os.path.dirname


class Entry(NamedTuple):
    path: str
    kind: Literal["file", "folder", "pipe", "other"]
    size: int
    modified: float
    identity: object
    """Equal for two paths of one file."""


_listed: ContextVar[dict[str, remote.Facts]] = ContextVar("listed")


@contextmanager
def remembering_listings() -> Iterator[None]:
    """What a remote folder's listing tells of its files is then not asked again, file by file."""
    token = _listed.set({})
    try:
        yield
    finally:
        _listed.reset(token)


def join(folder: str, *names: str) -> str:
    return posixpath.join(folder, *names) if is_url(folder) else os.path.join(folder, *names)


def name_of(path: str) -> str:
    return os.path.basename(path.partition("?")[0] if is_url(path) else path)


def for_each(question: Callable[[str], _Answer], paths: Sequence[str]) -> Iterable[_Answer]:
    """`map`, but with many requests under way where the paths are URLs."""
    if not any(map(is_url, paths)):
        return map(question, paths)
    from concurrent.futures import ThreadPoolExecutor

    context = copy_context()
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        return list(threads.map(lambda path: context.copy().run(question, path), paths))


@witnessed
def entry(path: str) -> Entry:
    """What `path` is, through any links."""
    if is_url(path):
        folder, size = _listed.get({}).get(path) or remote.facts(path)
        return Entry(path, "folder" if folder else "file", size, 0, absolute(path))
    facts = os.stat(path)
    identity = (facts.st_dev, facts.st_ino) if facts.st_ino else os.path.realpath(path)
    if stat.S_ISREG(facts.st_mode):
        return Entry(path, "file", facts.st_size, facts.st_mtime, identity)
    if stat.S_ISDIR(facts.st_mode):
        return Entry(path, "folder", 0, facts.st_mtime, identity)
    return Entry(path, "pipe" if stat.S_ISFIFO(facts.st_mode) else "other", 0, facts.st_mtime, identity)


@witnessed
def names(folder: str) -> list[str]:
    if not is_url(folder):
        return sorted(os.listdir(folder or "."))
    try:
        listing = remote.listing(folder)
    except FileNotFoundError:
        if folder not in _listed.get({}):
            raise
        return []  # object stores take an empty folder for a missing one
    _listed.get({}).update((join(folder, name), facts) for name, facts in listing.items())
    return sorted(listing)


@witnessed
def is_file(path: str) -> bool:
    return _remote_kind(path) == "file" if is_url(path) else os.path.isfile(path)


@witnessed
def is_folder(path: str) -> bool:
    return _remote_kind(path) == "folder" if is_url(path) else os.path.isdir(path)


def _remote_kind(url: str) -> str:
    try:
        return entry(url).kind
    except OSError:
        return ""


@witnessed
def absolute(path: str) -> str:
    return path.rstrip("/") if is_url(path) else os.path.abspath(path)


@witnessed
def inside(folder: str, relative: str) -> str | None:
    """The file that a trace names, unless it is missing or the name or a link leads out of `folder`."""
    path = join(folder, relative)
    if is_url(path):
        plain = is_url(folder) and not re.search(r"^/|\.\.|[:?#%*\\]", relative)
        return path if plain and is_file(path := join(folder, posixpath.normpath(relative))) else None
    try:
        within = os.path.realpath(path).startswith(join(os.path.realpath(folder), ""))
    except ValueError:  # a NUL in the name
        return None
    return path if within and is_file(path) else None


def drain(path: str) -> bytes:
    """All of standard input (`-`) or of a pipe. A pipe that nobody writes to is empty."""
    if path == "-":
        return _limited(sys.stdin.buffer.read(MAX_BYTES + 1))
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
    os.set_blocking(descriptor, True)
    with open(descriptor, "rb") as pipe:
        return _limited(pipe.read(MAX_BYTES + 1))


@witnessed
def peek(path: str, size: int = 4096) -> bytes:
    """The start of a file, decompressed. Empty if it cannot be read: `load` will say why."""
    try:
        if is_url(path):
            head = remote.fetch(path, size)
            packed = head.startswith((_GZIP, _ZSTD))
            return (
                _decompressing(head, io.BytesIO(remote.fetch(path, size + _PACKED_HEAD))).read(size) if packed else head
            )
        with open(path, "rb", buffering=0) as file:
            head = file.read(size)
            if not head.startswith((_GZIP, _ZSTD)):
                return head
            file.seek(0)
            return _decompressing(head, file).read(size)
    except Exception:  # each decompressor has errors of its own
        return b""


@witnessed
def load(path: str) -> bytes:
    if is_url(path):
        return _limited(remote.fetch(path, MAX_BYTES + 1))
    with open(path, "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise too_large()
        return file.readall()


def unpack(data: bytes) -> tuple[bytes, bool]:
    """`data` decompressed if need be, and whether all of it could be."""
    if not data.startswith((_GZIP, _ZSTD)):
        return data, True
    stream, unpacked = _decompressing(data, io.BytesIO(data)), io.BytesIO()
    try:
        while unpacked.tell() <= MAX_BYTES and (block := stream.read1(2**20)):
            unpacked.write(block)
    except Exception:  # each decompressor has errors of its own
        return unpacked.getvalue(), False
    return _limited(unpacked.getvalue()), True


def _decompressing(head: bytes, file: io.FileIO | io.BytesIO) -> io.BufferedIOBase:
    if head.startswith(_GZIP):
        import gzip

        return gzip.GzipFile(fileobj=file)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.ZstdFile(file)


def _limited(data: bytes) -> bytes:
    if len(data) > MAX_BYTES:
        raise too_large()
    return data


def too_large() -> OSError:
    return OSError(errno.EFBIG, f"it holds more than {MAX_BYTES // 2**20} MB")
