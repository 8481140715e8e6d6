"""The SQLite stores of OpenCode and Google ADK."""

import sqlite3
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from skillcov.traces import database
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats import adk, opencode
from skillcov.traces.jsontext import Node, parse
from skillcov.traces.shapes import feed
from skillcov.traces.source import NotATrace, ReadOptions, Source


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    with database.opened(source.path, document.data) as connection:
        tables = database.tables(connection)
        if tables >= {"session", "message", "part"}:
            yield from _opencode(connection, document, source, options, "session_message" in tables)
        elif tables >= {"sessions", "events", "app_states"}:
            yield from _adk(connection, document, options)
        else:
            raise NotATrace


def _opencode(
    connection: sqlite3.Connection, document: Document, source: Source, options: ReadOptions, newer: bool
) -> Iterator[Builder]:
    sessions = opencode.Sessions(document, options)
    query = "SELECT id, parent_id, directory, version, time_created FROM session ORDER BY time_created, id"
    for session, parent, folder, version, created in connection.execute(query).fetchall():
        if source.within and not PurePath(str(folder)).is_relative_to(source.within):
            continue
        parts: dict[object, list[Any]] = {}
        for message, data in connection.execute(_PARTS, (session,)):
            parts.setdefault(message, []).append(_data(data))
        rows = connection.execute(_MESSAGES, (session,))
        messages = [{"info": _data(data), "parts": parts.pop(message, [])} for message, data in rows]
        info = {
            "id": session,
            "parentID": parent,
            "directory": folder,
            "version": version,
            "time": {"created": created},
        }
        feed(document, sessions.add, [Node({"info": info, "messages": messages}, 1)])
        elsewhere = newer and not messages and connection.execute(_NEWER_MESSAGES, (session,)).fetchone()
        if (parts or elsewhere) and (builder := sessions.builders.get(session)):
            builder.blind.add("damage")
            builder.context.append(session)
    yield from sessions.roots()


def _adk(connection: sqlite3.Connection, document: Document, options: ReadOptions) -> Iterator[Builder]:
    sessions: dict[tuple[object, ...], list[Any]] = {}
    query = "SELECT session_id, app_name, user_id, event_data FROM events ORDER BY timestamp, rowid"
    for *key, data in connection.execute(query):
        sessions.setdefault(tuple(key), []).append(_data(data))
    for (session, *_), events in sessions.items():
        yield adk.session(document, options, Node({"id": session, "events": events}, 1))


def _data(cell: object) -> Any:
    return parse(cell) if isinstance(cell, str | bytes) else None


_PARTS = "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"
_MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
_NEWER_MESSAGES = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'assistant'"
