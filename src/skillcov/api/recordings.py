"""Runs that a program holds in memory."""

import os
from collections.abc import Iterable

import msgspec

from skillcov.api.options import PathLike
from skillcov.errors import UsageError
from skillcov.traces import Found, Source, find


class Recording:
    """A run in any known format: a list of messages or records, an SDK's own object, or the text of a log."""

    def __init__(self, run: object, name: str = "recording") -> None:
        """`name` stands in reports where a file's path would."""
        self.name = name
        if isinstance(run, bytes | str):
            self.data = run if isinstance(run, bytes) else run.encode(errors="replace")
        else:
            import json

            # One record a line, so that a cited line is a message's number.
            records = msgspec.to_builtins(run if isinstance(run, list | tuple) else [run], enc_hook=_plain)
            self.data = "".join(f"{json.dumps(record)}\n" for record in records).encode()


Traces = PathLike | Recording | Iterable[PathLike | Recording]


def _plain(value: object) -> object:
    dump = getattr(value, "model_dump", None)
    return dump(mode="json") if callable(dump) else str(value)


def sources_of(traces: Traces) -> Found:
    items = [traces] if isinstance(traces, str | os.PathLike | Recording) else list(traces)
    if not all(isinstance(item, str | os.PathLike | Recording) for item in items):
        raise UsageError("traces must be paths or recordings", remedy="Wrap messages as skillcov.Recording(messages).")
    found = find([os.fspath(item) for item in items if not isinstance(item, Recording)])
    recordings = (item for item in items if isinstance(item, Recording))
    held = (
        Source(path=item.name, size=len(item.data), named=True, namesake=number, data=item.data)
        for number, item in enumerate(recordings)
    )
    return msgspec.structs.replace(found, sources=(*found.sources, *held))
