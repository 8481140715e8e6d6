"""Paid replies, kept in SQLite."""

import sqlite3
from pathlib import Path

from skillcov.errors import UsageError
from skillcov.files import cache_folder


def default_path() -> Path:
    return cache_folder() / "replies.sqlite"


class Cache:
    """Each reply is committed as it arrives. Prompts are not kept, only their hashes."""

    def __init__(self, setting: str, judge: str) -> None:
        self._judge = judge
        self._path = None if setting.lower() == "off" else Path(setting).expanduser() if setting else default_path()
        try:
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.touch(mode=0o600)  # replies quote traces
            self._db = sqlite3.connect(
                self._path or ":memory:", timeout=60, isolation_level=None, check_same_thread=False
            )
            self._db.execute("CREATE TABLE IF NOT EXISTS replies (judge, request, reply, PRIMARY KEY (judge, request))")
            self._db.execute("DELETE FROM replies WHERE 0")  # a read-only file must show before anything is paid for
        except (OSError, sqlite3.Error) as error:
            raise self._unusable(error) from None

    def get(self, request: str) -> str | None:
        rows = self._run("SELECT reply FROM replies WHERE judge = ? AND request = ?", request)
        return rows[0][0] if rows else None

    def put(self, request: str, reply: str) -> None:
        self._run("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", request, reply)

    def close(self) -> None:
        self._db.close()

    def _run(self, statement: str, *values: str) -> list[tuple[str]]:
        try:
            return self._db.execute(statement, (self._judge, *values)).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def _unusable(self, error: Exception) -> UsageError:
        remedy = "Name another file with --judge-cache, or give --judge-cache off."
        return UsageError(f"the cache of replies cannot be used: {error}", file=self._path, remedy=remedy)
