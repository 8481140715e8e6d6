"""Workers on this machine's cores."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue

from skillcov.api.process import Answer, Answerer, NoProcess, Process, Question


def in_pool(
    make: Callable[[], Answerer[Question, Answer]], batches: Iterator[Sequence[Question]], workers: int
) -> Generator[tuple[Sequence[Question], list[Answer]], None, None]:
    """Each batch with its answers, as they come. However this ends, no process is left."""
    waiting: SimpleQueue[Sequence[Question] | None] = SimpleQueue()
    done: SimpleQueue[tuple[Sequence[Question], list[Answer]] | Exception] = SimpleQueue()

    def drive(worker: Process[Question, Answer] | Answerer[Question, Answer]) -> None:
        try:
            while batch := waiting.get():
                try:
                    answers = worker.answer(batch)
                except NoProcess:
                    worker = make()
                    answers = worker.answer(batch)
                done.put((batch, answers))
        except Exception as error:
            done.put(error)

    processes = [Process(make, str(Path.cwd())) for _ in range(workers)]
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
