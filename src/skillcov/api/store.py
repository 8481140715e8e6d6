"""Files of the rerun cache. They only ever save time, so no fault in them is an error."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skillcov.files import cache_folder
from skillcov.traces.witness import digest

MAX_BYTES = 2 * 2**30
"""Of all files together."""
MAX_FILES = 40

_PENDING_BYTES = 16 * 2**20
_LOCK_SECONDS = 1
_SEAL_BYTES = 16


class Store:
    """Values by key, in one SQLite file. With no name it holds nothing and keeps nothing."""

    def __init__(self, name: bytes) -> None:
        self._db: sqlite3.Connection | None = None
        self._pending: dict[bytes, bytes] = {}
        self._pending_bytes = 0
        self._wanted: set[bytes] = set()
        self._grown = self._full = False
        if name:
            with self._forgiving():
                self._path = cache_folder() / "reruns" / f"{name.hex()}.sqlite"
                with suppress(OSError):  # a read-only cache can still be read
                    self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # results quote traces
                    self._path.touch(mode=0o600)
                self._db = sqlite3.connect(self._path, timeout=_LOCK_SECONDS)
                # The journal still undoes a write that a kill cut short, and the seals show what a power cut did.
                self._db.executescript(
                    "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, value BLOB)"
                )

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self._flush()
        if self._db and self._full:
            with self._forgiving(), self._db:
                keys = self._db.execute("SELECT key FROM kept").fetchall()
                self._db.executemany("DELETE FROM kept WHERE key = ?", (k for k in keys if k[0] not in self._wanted))
        self._close()
        if self._grown:
            _evict(self._path)

    @property
    def active(self) -> bool:
        return self._db is not None

    def get(self, key: bytes) -> bytes | None:
        if self._db:
            self._wanted.add(key)
            with self._forgiving():
                for (sealed,) in self._db.execute("SELECT value FROM kept WHERE key = ?", (key,)).fetchall():
                    if type(sealed) is bytes and sealed[:_SEAL_BYTES] == _seal(key, value := sealed[_SEAL_BYTES:]):
                        return value
        return None

    def put(self, key: bytes, value: bytes) -> None:
        if self._db:
            self._wanted.add(key)
            self._pending[key] = _seal(key, value) + value
            self._pending_bytes += len(value)
            if self._pending_bytes > _PENDING_BYTES:
                self._flush()

    def discard(self) -> None:
        if self._db:
            self._close()
            with suppress(OSError):
                self._path.unlink()

    def _flush(self) -> None:
        """In one short transaction, so that other runs hardly ever wait."""
        rows, size = self._pending, self._pending_bytes
        self._pending, self._pending_bytes = {}, 0
        if self._db and rows:
            with self._forgiving(), self._db:
                used = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count"
                self._full = self._db.execute(f"{used}, pragma_page_size").fetchone()[0] + size > MAX_BYTES
                if not self._full:
                    self._db.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", rows.items())
                    self._grown = True

    def _close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError):  # the latter: there is no home folder
            self._close()
        except sqlite3.Error as error:
            cause = getattr(error, "sqlite_errorname", "")
            if cause.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                self.discard()
            elif not cause.startswith("SQLITE_READONLY"):
                self._close()


def _seal(key: bytes, value: bytes) -> bytes:
    return digest(key + digest(value))


def _evict(kept: Path) -> None:
    """Delete the files that were used longest ago."""
    with suppress(OSError):
        files = [(file, file.stat()) for file in kept.parent.glob("*.sqlite")]
        files.sort(key=lambda found: (found[0] != kept, -found[1].st_mtime))
        total = 0
        for count, (file, facts) in enumerate(files):
            total += facts.st_size
            if count and (total > MAX_BYTES or count >= MAX_FILES):
                file.unlink()
                file.with_suffix(".sqlite-journal").unlink(missing_ok=True)
