"""Carrying out trials side by side."""

import multiprocessing
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from msgspec.structs import replace

from skillcov.running import processes, store
from skillcov.running.task import Agent
from skillcov.running.trial import Trial, carry_out

_WINDING_UP_SECONDS = 120
"""How long a trial may take, past its time limit, to keep its record."""
_STOPPING_SECONDS = 15


def run_trials(
    trials: Sequence[Trial], agent: Agent, jobs: int, seconds: float, ended: Callable[[Trial, store.Facts], None]
) -> None:
    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    stop, stopper = context.Pipe(duplex=False)
    waiting = deque(trials)
    running: dict[BaseProcess, tuple[Trial, float]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                trial = waiting.popleft()
                worker: BaseProcess = context.Process(target=carry_out, args=(trial, agent, seconds, stop, stopper))
                worker.start()
                running[worker] = trial, time.monotonic() + seconds + _WINDING_UP_SECONDS
            # A descendant may hold a dead worker's sentinel open, so look again each second.
            wait([worker.sentinel for worker in running], 1)
            for worker, (trial, deadline) in list(running.items()):
                if not worker.is_alive() or time.monotonic() > deadline:
                    _end(worker)
                    del running[worker]
                    ended(trial, _outcome(trial, worker))
    finally:
        stopper.close()
        deadline = time.monotonic() + _STOPPING_SECONDS
        try:
            for worker in running:
                worker.join(max(deadline - time.monotonic(), 0))
        finally:
            for worker in running:
                _end(worker)
            stop.close()


def _end(worker: BaseProcess) -> None:
    assert worker.pid is not None
    if worker.is_alive():
        processes.end_descendants(worker.pid)
        worker.kill()
    processes.end_group(worker.pid)
    worker.join()


def _outcome(trial: Trial, worker: BaseProcess) -> store.Facts:
    facts = store.read_facts(trial.folder) or trial.facts
    if facts == trial.facts:
        facts = replace(facts, ending="crashed", error=f"its process ended with status {worker.exitcode}")
        store.write_facts(trial.folder, facts)
    return facts
