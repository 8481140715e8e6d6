"""Files behind URLs, through fsspec. Failures are `OSError`s."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from skillcov.errors import UsageError

_BLOCK = 64 * 2**20
_ERRORS: dict[type[Exception], int] = {
    FileNotFoundError: errno.ENOENT,
    PermissionError: errno.EACCES,
    TimeoutError: errno.ETIMEDOUT,
}

Facts = tuple[bool, int]
"""Whether it is a folder, and its size."""


def facts(url: str) -> Facts:
    with _opened(url) as (system, path):
        return _facts(system.info(path))


def listing(url: str) -> dict[str, Facts]:
    with _opened(url) as (system, path):
        entries = {entry["name"].rstrip("/"): entry for entry in system.ls(path, detail=True)}
        entries.pop(path.rstrip("/"), None)  # some tools store an empty object for the folder itself
        return {name.rpartition("/")[2]: _facts(entry) for name, entry in entries.items()}


def fetch(url: str, limit: int) -> bytes:
    """The first `limit` bytes."""
    blocks = []
    with _opened(url) as (system, path), system.open(path, "rb", block_size=0, cache_type="none") as file:
        while limit > 0 and (block := file.read(min(limit, _BLOCK))):
            blocks.append(block)
            limit -= len(block)
    return b"".join(blocks)


def _facts(entry: dict[str, Any]) -> Facts:
    return entry["type"] == "directory", entry.get("size") or 0


@contextmanager
def _opened(url: str) -> Iterator[tuple[Any, str]]:
    scheme = url.partition(":")[0]
    try:
        import fsspec

        kind = fsspec.get_filesystem_class(scheme)
    except ImportError as error:
        remedy = "Install skillcov with its `remote` extra, which reads s3:// and http(s)://, or that library."
        raise UsageError(f"{scheme}:// cannot be read: {error}", remedy=remedy) from None
    except ValueError:
        raise UsageError(f"{scheme}:// is no known kind of URL", remedy="Check its spelling.") from None
    # A listing that is remembered would hide what changed from a long-lived process.
    options = {"use_listings_cache": False} if kind.async_impl else {}
    try:
        yield fsspec.url_to_fs(url, **options)
    except Exception as error:  # each library has errors of its own, and their texts can quote credentials
        if number := _ERRORS.get(type(error)):
            raise OSError(number, os.strerror(number)) from None
        raise OSError(errno.EIO, f"the request failed ({type(error).__name__})") from None
