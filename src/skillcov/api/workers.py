"""Sharing the sources out: to this process, this machine's cores or a cluster."""

import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from skillcov.api.fingerprints import constraint_files, installation, own_code
from skillcov.api.options import Options
from skillcov.api.orders import Order, Replies, Worker, may_be_cached
from skillcov.api.rerun import Rerun
from skillcov.api.store import Store
from skillcov.judging.job import Job
from skillcov.model.results import Results
from skillcov.traces import Source
from skillcov.traces.urls import is_url
from skillcov.traces.witness import digest

POOL_BYTES = 4 * 2**20
"""Less than this is done sooner than a pool starts."""
_BATCH_BYTES = 8 * 2**20
_LEAST_BATCH_BYTES = 2**18
_BATCH_SOURCES = 200
_SOURCE_BYTES = 2**14
"""What a source costs apart from its size."""
_REMOTE_SOURCE_BYTES = 2**19

_Answers = Generator[tuple[Sequence[Order], Replies], None, None]
_last: dict[object, Worker] = {}
"""The worker of the last call in this process, which a test suite's next call will want again."""


def examine_all(job: Job, sources: Sequence[Source], options: Options) -> Generator[Results, None, None]:
    """The parts of the results, in no fixed order."""
    scheduler, progress = options.get("scheduler"), options.get("progress")
    total, done = sum(map(_weight, sources)), 0
    workers = min(options.get("workers") or (cores() if total > POOL_BYTES else 1), len(sources))
    reviewed = constraint_files(job.constraint_folders)
    key = digest((replace(job, since=None), reviewed))
    cached = options.get("cache", True) and any(map(may_be_cached, sources)) and own_code()
    with Store(digest((key, installation())) if cached else b"") as store:
        rerun = Rerun(store)
        batches = (
            [rerun.order(one) for one in batch] for batch in _batches(sources, total, 64 if scheduler else workers)
        )
        if scheduler:
            from skillcov.api.cluster import on_cluster

            answers: _Answers = on_cluster(job, batches, scheduler)
        elif workers > 1:
            from skillcov.api.pool import in_pool

            answers = in_pool(partial(Worker, job), batches, workers)
        else:
            answers = _here(job, batches, (key, job.since, Path.cwd()) if options.get("cache", True) else object())
        try:
            with closing(answers):
                for orders, replies in answers:
                    for order, reply in zip(orders, replies, strict=True):
                        yield from rerun.results(order, reply)
                        done += _weight(order.source)
                    if progress:
                        progress(done, total)
        finally:
            if constraint_files(job.constraint_folders) != reviewed:  # edited meanwhile
                store.discard()
                _last.clear()


def _here(job: Job, batches: Iterator[Sequence[Order]], key: object) -> _Answers:
    worker = _last.pop(key, None) or Worker(job)  # taken, so that no other thread uses it
    for batch in batches:
        yield batch, worker.answer(batch)
    _last.clear()
    _last[key] = worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _weight(source: Source) -> int:
    return source.size + (_REMOTE_SOURCE_BYTES if is_url(source.path) else _SOURCE_BYTES)


def _batches(sources: Sequence[Source], left: int, workers: int) -> Iterator[list[Source]]:
    """The largest sources first, in batches that shrink, so that the workers finish together."""
    batch: list[Source] = []
    size = 0
    for source in sorted(sources, key=_weight, reverse=True):
        batch.append(source)
        size += _weight(source)
        if size >= min(_BATCH_BYTES, max(left // (4 * workers), _LEAST_BATCH_BYTES)) or len(batch) >= _BATCH_SOURCES:
            yield batch
            batch, size, left = [], 0, left - size
    if batch:
        yield batch
