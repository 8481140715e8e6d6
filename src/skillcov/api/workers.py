"""Spreading the sources over this machine's cores."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence

import msgspec

from skillcov.errors import UsageError
from skillcov.judging.examiner import Examiner
from skillcov.judging.job import Job
from skillcov.model.results import Results
from skillcov.traces import Source

POOL_BYTES = 4 * 2**20
"""Less than this is done sooner than a pool starts."""
_BATCH_BYTES = 4 * 2**20
_BATCH_SOURCES = 200

_examiner: Examiner


def examine_all(
    job: Job, sources: Sequence[Source], workers: int | None, progress: Callable[[int, int], None] | None
) -> Iterator[Results]:
    if workers is not None and workers < 1:
        raise UsageError(f"--workers is {workers}", remedy="Give 1 or more.")
    total = sum(source.size for source in sources)
    batches = list(_batches(sources))
    workers = min(workers or (_cores() if total > POOL_BYTES else 1), len(batches))
    examiner = Examiner(job)
    done = 0
    parts = _in_pool(job, batches, workers) if workers > 1 else (_examine(examiner, batch) for batch in batches)
    for batch, found in zip(batches, parts, strict=True):
        yield from found
        done += sum(source.size for source in batch)
        if progress:
            progress(done, total)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _batches(sources: Sequence[Source]) -> Iterator[list[Source]]:
    batch: list[Source] = []
    size = 0
    for source in sources:
        batch.append(source)
        size += source.size
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_SOURCES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _examine(examiner: Examiner, batch: Sequence[Source]) -> list[Results]:
    return [part for source in batch for part in examiner.examine(source)]


def _in_pool(job: Job, batches: Sequence[Sequence[Source]], workers: int) -> Iterator[list[Results]]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    decoder = msgspec.msgpack.Decoder(list[Results])
    with ProcessPoolExecutor(workers, context, _start_worker, (job,)) as pool:
        yield from map(decoder.decode, pool.map(_work, batches))


def _start_worker(job: Job) -> None:
    global _examiner
    _examiner = Examiner(job)


def _work(batch: Sequence[Source]) -> bytes:
    return msgspec.msgpack.encode(_examine(_examiner, batch))
