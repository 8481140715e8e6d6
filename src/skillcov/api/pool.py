"""Workers on this machine's cores."""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue

from skillcov.api.orders import Order, Replies, Worker
from skillcov.api.process import NoProcess, Process
from skillcov.judging.job import Job

_Batch = Sequence[Order]


def in_pool(job: Job, batches: Iterator[_Batch], workers: int) -> Generator[tuple[_Batch, Replies], None, None]:
    """Each batch with its replies, as they come. However this ends, no process is left."""
    waiting: SimpleQueue[_Batch | None] = SimpleQueue()
    done: SimpleQueue[tuple[_Batch, Replies] | Exception] = SimpleQueue()

    def drive(worker: Process | Worker) -> None:
        try:
            while batch := waiting.get():
                try:
                    replies = worker.answer(batch)
                except NoProcess:
                    worker = Worker(job)
                    replies = worker.answer(batch)
                done.put((batch, replies))
        except Exception as error:
            done.put(error)

    processes = [Process(job, str(Path.cwd())) for _ in range(workers)]
    threads = [threading.Thread(target=drive, args=(process,), daemon=True) for process in processes]
    try:
        for process in processes:
            process.fork(processes)
        for thread in threads:
            thread.start()
        under_way = 0
        while True:
            for batch in islice(batches, 2 * workers - under_way):
                waiting.put(batch)
                under_way += 1
            if not under_way:
                break
            with suppress(Empty):
                # On Windows, Ctrl-C does not end a wait.
                if isinstance(answer := done.get(timeout=0.2), Exception):
                    raise answer
                under_way -= 1
                yield answer
    finally:
        for process in processes:
            waiting.put(None)
            process.stop()
    for thread in threads:
        thread.join()
