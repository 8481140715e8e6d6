"""SQLite files, read from a copy and without running anything that they define."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from skillcov.traces import storage


@contextmanager
def opened(path: str, data: bytes) -> Iterator[sqlite3.Connection]:
    """`data` is the content of the file at `path`."""
    # The latest changes of a database in use are in a second file, which SQLite applies only on disk.
    changes = storage.load(path + "-wal") if storage.is_file(path + "-wal") else b""
    with ExitStack() as stack:
        if changes:
            copy = Path(stack.enter_context(TemporaryDirectory()), "store")
            copy.write_bytes(data)
            copy.with_name("store-wal").write_bytes(changes)
            connection = stack.enter_context(closing(sqlite3.connect(copy)))
        else:
            connection = stack.enter_context(closing(sqlite3.connect(":memory:")))
            connection.deserialize(b"".join((data[:18], b"\1\1", memoryview(data)[20:])))  # these ask for that file
        connection.text_factory = lambda text: text.decode(errors="replace")
        try:
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection
        except UnicodeDecodeError:  # SQLite's complaint quotes the damaged bytes
            raise sqlite3.DatabaseError("the database is damaged") from None


def tables(connection: sqlite3.Connection) -> set[str]:
    """The plain tables. A view or a virtual table could compute for ever."""
    rows = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE 'CREATE TABLE%'")
    return {name for (name,) in rows}
