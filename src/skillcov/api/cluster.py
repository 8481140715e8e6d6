"""Workers on a Dask cluster.

Each of a Dask worker's threads drives a child process. So threads do not take turns on one interpreter, relative paths
mean what they do here, and a file that kills its process does not take the Dask worker with it.
"""

import os
import pickle
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from skillcov.api.fingerprints import own_code
from skillcov.api.orders import Order, Replies, Reply, Worker
from skillcov.api.process import Process
from skillcov.errors import UsageError
from skillcov.judging.job import Job
from skillcov.traces.urls import shown

WAIT_SECONDS = 120
"""For a cluster that has no worker."""
_POLL_SECONDS = 1
_RUNS_AT_ONCE = 3

_Batch = Sequence[Order]
_processes: dict[tuple[str, int], Process[Order, Reply | None]] = {}
"""On a Dask worker, by run and thread."""
_finished: set[str] = set()


def on_cluster(job: Job, batches: Iterator[_Batch], address: str) -> Generator[tuple[_Batch, Replies], None, None]:
    """Each batch with its replies, as they come. Dask gives a lost worker's batches to the others."""
    try:
        import distributed
    except ImportError:
        raise UsageError("--scheduler needs Dask", remedy="Install skillcov with its `cluster` extra.") from None
    run = os.urandom(8).hex()
    try:
        with distributed.Client(address, set_as_default=False) as client:  # type: ignore[no-untyped-call]
            # A task rather than scattered data, so that Dask can make it again when the worker that held it is lost.
            setup = client.submit(_set_up, pickle.dumps(job), str(Path.cwd()), own_code(), key=f"skillcov-job-{run}")
            try:
                yield from _spread(client, run, setup, batches)
            finally:
                if client.status == "running":
                    with suppress(Exception):
                        client.cancel([setup])  # and with it each batch that is under way
                        client.run(_finish, run, on_error="ignore")
    except UsageError:
        raise
    except Exception as error:
        reason = shown(f"the cluster at {address} failed ({type(error).__name__}: {error})")[:400]
        remedy = "Check the address, and that each worker has this version of skillcov. Finished work is in the cache."
        raise UsageError(reason, remedy=remedy) from None


def _spread(client: Any, run: str, setup: Any, batches: Iterator[_Batch]) -> Iterator[tuple[_Batch, Replies]]:
    under_way: dict[str, _Batch] = {}
    done: SimpleQueue[Any] = SimpleQueue()
    idle = threads = 0
    counted = 0.0
    while True:
        if time.monotonic() - counted > _POLL_SECONDS:
            threads, counted = sum(client.nthreads().values()), time.monotonic()
            idle = 0 if threads else idle + 1
        if idle * _POLL_SECONDS > WAIT_SECONDS:
            raise UsageError(f"the cluster has had no worker for {WAIT_SECONDS} seconds", remedy="Start one.")
        for batch in islice(batches, max(0, 4 * max(threads, 1) - len(under_way))):
            future = client.submit(_examine, run, setup, pickle.dumps(batch), pure=False)
            under_way[future.key] = batch
            future.add_done_callback(done.put)
        if not under_way:
            return
        with suppress(Empty):
            future = done.get(timeout=_POLL_SECONDS)
            yield under_way.pop(future.key), future.result()


def _set_up(job: bytes, folder: str, code: bytes) -> tuple[bytes, str, bytes]:
    return job, folder, code


def _examine(run: str, setup: tuple[bytes, str, bytes], batch: bytes) -> Replies:
    job, folder, code = setup
    if code and own_code() and code != own_code():
        raise UsageError("a Dask worker has another version of skillcov", remedy="Install the same one everywhere.")
    if run in _finished:  # the word that it was cancelled has not come yet
        return []
    if (place := (run, threading.get_ident())) not in _processes:
        # What an earlier run left, if its client was killed.
        for stale in [other for other in list(_processes) if other[1] == place[1]][:-_RUNS_AT_ONCE]:
            _stop(stale)
        _processes[place] = Process(partial(Worker, pickle.loads(job)), folder)
    return _processes[place].answer(pickle.loads(batch))


def _finish(run: str) -> None:
    _finished.add(run)
    for place in [place for place in list(_processes) if place[0] == run]:
        _stop(place)


def _stop(place: tuple[str, int]) -> None:
    if process := _processes.pop(place, None):
        process.stop()
