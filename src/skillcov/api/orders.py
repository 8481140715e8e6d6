"""What is asked of a worker and what it answers, be it this process, a child or a cluster's."""

import gc
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from skillcov.api.fingerprints import installation
from skillcov.judging.examiner import Examiner, unread
from skillcov.judging.job import Job
from skillcov.model.results import Results, SkillResult
from skillcov.traces import Source
from skillcov.traces.urls import shown
from skillcov.traces.witness import Look, digest, still_true, watching


class Grounds(Struct, frozen=True, array_like=True):
    """All that a source's results rest on, apart from the job."""

    stamp: bytes
    """Of the source and of the installation that examined it."""
    looks: list[Look]
    dates: dict[str, bool]
    """For each run's start, whether it was too old. A moving `--since` thus leaves most results standing."""


class Order(Struct, frozen=True, array_like=True):
    source: Source
    grounds: bytes | None = None
    """Those of the cached results. Empty when there are none, and None when none are to be kept."""


class Reply(Struct, frozen=True, array_like=True):
    parts: bytes
    """A list of `Part`s."""
    skills: dict[bytes, bytes] = {}
    """The `SkillResult`s that the parts refer to, by digest. They are large, and the same in many traces."""
    grounds: bytes = b""
    """Empty when the results may not be kept."""


Part = tuple[Results, list[bytes]]
Replies = list[Reply | None]
"""None for an order whose cached results still hold."""

_MAX_PACKED = 1000
_DIED = "the process that examined this file died twice, perhaps for want of memory. Try fewer --workers, or split it."


class Worker:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._examiner = Examiner(job)
        self._packed: dict[int, tuple[SkillResult, bytes, bytes]] = {}

    def answer(self, orders: Sequence[Order]) -> Replies:
        replies = [None if order.grounds and self._holds(order) else self._examine(order) for order in orders]
        gc.collect(1)  # one cycle can hold a whole file
        return replies

    def give_up(self, order: Order) -> Reply | None:
        return self._reply([unread(self._job, order.source, "worker-died", _DIED)])

    def _holds(self, order: Order) -> bool:
        grounds = msgspec.msgpack.decode(order.grounds or b"", type=Grounds)
        return (
            grounds.stamp == _stamp(order.source)
            and all(self._examiner.too_old(started) == old for started, old in grounds.dates.items())
            and still_true(grounds.looks)
        )

    def _examine(self, order: Order) -> Reply:
        if order.grounds is None:
            return self._reply(self._examiner.examine(order.source).parts)
        with watching() as witness:
            parts, dates = self._examiner.examine(order.source)
        reply = self._reply(parts)
        # A file may be unread for want of memory or of a connection.
        if witness.complete and not any(problem.unread for part in parts for problem in part.problems):
            with suppress(UnicodeError):  # a file name that is not text
                return replace(reply, grounds=_encode(Grounds(_stamp(order.source), witness.looks, dates)))
        return reply

    def _reply(self, parts: Sequence[Results]) -> Reply:
        skills = [dict(map(self._pack, part.skills)) for part in parts]
        lean = [(replace(part, skills=()), list(own)) for part, own in zip(parts, skills, strict=True)]
        return Reply(_encode(lean), {key: packed for own in skills for key, packed in own.items()})

    def _pack(self, skill: SkillResult) -> tuple[bytes, bytes]:
        if not (known := self._packed.get(id(skill))):
            if len(self._packed) > _MAX_PACKED:
                self._packed.clear()
            packed = _encode(skill)
            known = self._packed[id(skill)] = skill, digest(packed), packed
        return known[1:]


def may_be_cached(source: Source) -> bool:
    """Not what came through a pipe, nor a URL with credentials, which its grounds would hold."""
    return source.data is None and shown(source.path) == source.path


def _stamp(source: Source) -> bytes:
    return digest((installation(), source))


_encode = msgspec.msgpack.encode
