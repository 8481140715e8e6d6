"""Whether a Claude Code session has lost messages, as far as its `parentUuid`s show.

A broken link alone proves little: exporters strip bookkeeping records, and some tools write any id at all.
"""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct


class Jump(Struct, gc=False):
    """A reply whose parent is not the record before it."""

    line: int
    parent: str
    previous: str | None


def first_loss(jumps: Sequence[Jump], messages: Collection[str], bookkeeping: Mapping[str, bool], native: bool) -> int:
    """The line before which messages are missing, or 0.

    `bookkeeping` tells of each other record whether it is one that no exporter would pick out to keep.
    `native`: the harness itself made the ids, and so it wrote such records.
    """
    breaks = [jump for jump in jumps if jump.parent not in messages and jump.parent not in bookkeeping]
    if not breaks or len(breaks) > max(1, len(messages) // 4):  # so many that the links mean nothing
        return 0
    if breaks[0].previous is None:  # it opens with a reply to something that is not there
        return breaks[0].line
    if native and (len(breaks) > 1 or not any(bookkeeping.values())):
        return 0
    # Bookkeeping comes in runs, so what is missing after some is likely to be more of it.
    return next((jump.line for jump in breaks if jump.previous not in bookkeeping), 0)
