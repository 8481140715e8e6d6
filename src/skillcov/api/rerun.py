"""The results of earlier runs of the same job, source by source."""

from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr, replace

from skillcov.api.orders import Order, Part, Reply, may_be_cached
from skillcov.api.store import Store
from skillcov.model.results import Results, SkillResult
from skillcov.traces import Source
from skillcov.traces.witness import digest


class Entry(Struct, frozen=True, array_like=True):
    grounds: bytes
    parts: bytes
    skills: list[bytes]


_ENTRY = msgspec.msgpack.Decoder(Entry)
_PARTS = msgspec.msgpack.Decoder(list[Part])
_SKILL = msgspec.msgpack.Decoder(SkillResult)


class Rerun:
    """Turns sources into orders, and replies into results."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = str(Path.cwd())
        self._skills: dict[bytes, SkillResult] = {}
        self._texts: dict[str, str] = {}
        self._catalogs: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._offered: dict[int, bytes] = {}
        """The cached parts of the orders that are under way."""

    def order(self, source: Source) -> Order:
        if not (self._store.active and may_be_cached(source)):
            return Order(source)
        kept = self._store.get(self._key(source))
        if not kept or not all(map(self._has_skill, (entry := _ENTRY.decode(kept)).skills)):
            return Order(source, b"")
        self._offered[id(source)] = entry.parts
        return Order(source, entry.grounds)

    def results(self, order: Order, reply: Reply | None) -> list[Results]:
        parts = self._offered.pop(id(order.source), b"")
        if reply:
            parts = reply.parts
            for key in reply.skills.keys() - self._skills.keys():
                self._skills[key] = _SKILL.decode(reply.skills[key])
                self._store.put(key, reply.skills[key])
            if reply.grounds:
                entry = Entry(reply.grounds, parts, list(reply.skills))
                self._store.put(self._key(order.source), msgspec.msgpack.encode(entry))
        skill = self._skills.__getitem__
        return [replace(self._thinned(part), skills=tuple(map(skill, keys))) for part, keys in _PARTS.decode(parts)]

    def _thinned(self, part: Results) -> Results:
        """With one copy of each text that rows repeat, which saves a third of the memory."""
        shared = self._texts.setdefault
        for verdict in part.verdicts:
            force_setattr(verdict, "trace", shared(verdict.trace, verdict.trace))
            force_setattr(verdict, "skill", shared(verdict.skill, verdict.skill))
            force_setattr(verdict, "constraint", shared(verdict.constraint, verdict.constraint))
            force_setattr(verdict, "reason", shared(verdict.reason, verdict.reason))
            force_setattr(verdict, "judge", shared(verdict.judge, verdict.judge))
        for trace in part.traces:
            if trace.offered:
                force_setattr(trace, "offered", self._catalogs.setdefault(trace.offered, trace.offered))
            for step in trace.timeline:
                force_setattr(step, "kind", shared(step.kind, step.kind))
                force_setattr(step, "tool", shared(step.tool, step.tool))
        return part

    def _key(self, source: Source) -> bytes:
        return digest((self._folder, source.path))

    def _has_skill(self, key: bytes) -> bool:
        if key not in self._skills and (kept := self._store.get(key)):
            self._skills[key] = _SKILL.decode(kept)
        return key in self._skills
