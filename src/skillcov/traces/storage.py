"""Every access to the files that hold traces. Failures are `OSError`s."""

# Paths stay strings, as the user gave them.
# ruff: noqa: PTH100, PTH112, PTH113, PTH116, PTH123, PTH208

import errno
import io
import os
import stat
import sys
from typing import Literal, NamedTuple

MAX_BYTES = 2 * 2**30
"""Of one file, after decompression."""

_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"

join, folder_of, name_of = os.path.join, os.path.dirname, os.path.basename


class Entry(NamedTuple):
    path: str
    kind: Literal["file", "folder", "pipe", "other"]
    size: int
    modified: float
    identity: object
    """Equal for two paths of one file."""


def entry(path: str) -> Entry:
    """What `path` is, through any links."""
    facts = os.stat(path)
    identity = (facts.st_dev, facts.st_ino) if facts.st_ino else os.path.realpath(path)
    if stat.S_ISREG(facts.st_mode):
        return Entry(path, "file", facts.st_size, facts.st_mtime, identity)
    if stat.S_ISDIR(facts.st_mode):
        return Entry(path, "folder", 0, facts.st_mtime, identity)
    return Entry(path, "pipe" if stat.S_ISFIFO(facts.st_mode) else "other", 0, facts.st_mtime, identity)


def names(folder: str) -> list[str]:
    return sorted(os.listdir(folder or "."))


def is_file(path: str) -> bool:
    return os.path.isfile(path)


def is_folder(path: str) -> bool:
    return os.path.isdir(path)


def absolute(path: str) -> str:
    return os.path.abspath(path)


def inside(folder: str, relative: str) -> str | None:
    """The file that a trace names, unless it is missing or the name or a link leads out of `folder`."""
    path = join(folder, relative)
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


def peek(path: str, size: int = 4096) -> bytes:
    """The start of a file, decompressed. Empty if it cannot be read: `load` will say why."""
    try:
        with open(path, "rb") as file:
            head = file.read(size)
            if not head.startswith((_GZIP, _ZSTD)):
                return head
            file.seek(0)
            return _decompressing(head, file).read(size)
    except Exception:  # each decompressor has errors of its own
        return b""


def load(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise _too_large()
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


def _decompressing(head: bytes, file: io.BufferedReader | io.BytesIO) -> io.BufferedIOBase:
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
        raise _too_large()
    return data


def _too_large() -> OSError:
    return OSError(errno.EFBIG, f"it holds more than {MAX_BYTES // 2**20} MB")
