"""Sending requests to a live model: the cache first, then concurrent attempts with bounded retries."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property
from typing import Any

from skillcov.llm.backend import Backend, connect, target_of
from skillcov.llm.budget import Budget
from skillcov.llm.cache import Cache
from skillcov.llm.options import JudgeOptions
from skillcov.llm.request import Answer, Completion, Failure, Request, decode
from skillcov.masking import excerpt, mask
from skillcov.model.results import Spend

FIRST_WAIT = 1.0
LONGEST_WAIT = 120.0
"""Seconds. A provider that asks for more is not tried again."""
_GIVE_UP_AFTER = 8
"""Requests in a row that used up their retries: the provider is down."""
_PASSING = {Failure.RATE_LIMIT, Failure.SERVER, Failure.UNREACHABLE, Failure.DROPPED, Failure.TIMEOUT}
_LASTING = {Failure.ACCESS, Failure.QUOTA}
_SECONDS_BETWEEN_REPORTS = 15


class Sender:
    def __init__(self, options: JudgeOptions, notify: Callable[[str], None]) -> None:
        self._options = options
        self._notify = notify
        self._target = target_of(options)
        self._tally: Counter[str] = Counter()
        self._answers: dict[str, Answer[Any]] = {}
        self._stopped: Failure | None = None
        self._failures_in_a_row = 0
        self._resume_at = self._reported_at = 0.0
        self.details: dict[Failure, str] = {}

    @cached_property
    def _budget(self) -> Budget:
        return Budget(self._target, self._options)

    @property
    def spend(self) -> Spend:
        tally = self._tally
        return Spend(
            judge=self._options.judge,
            requests=tally["requests"],
            cached=tally["cached"],
            failed=tally["failed"],
            input_tokens=tally["input"],
            output_tokens=tally["output"],
            cost=0.0 if not tally["attempts"] else self._priced_cost(),
        )

    def _priced_cost(self) -> float | None:
        return round(self._budget.cost, 6) if self._budget.priced else None

    def answer(self, requests: Sequence[Request[Any]]) -> dict[str, Answer[Any]]:
        options, target = self._options, self._target
        self._answers = {}
        self._tally["requests"] += len(requests)
        with closing(Cache(options.cache, f"{target.provider}:{target.model} {mask(target.url)}")) as cache:
            for request in requests:
                if (text := cache.get(request.key)) is not None:
                    self._answers[request.key] = decode(Completion(text=text), request.reply, options.judge)
            self._tally["cached"] += len(self._answers)
            if new := [request for request in requests if request.key not in self._answers]:
                self._notify(
                    f"{options.judge}: {len(new):,} request{'s' * (len(new) != 1)} to send, "
                    f"{len(self._answers):,} more in the cache: {self._budget.estimate(new)}."
                )
                if options.estimate:
                    self._tally["requests"] -= len(new)
                    return self._answers | {request.key: Answer(failure=Failure.NOT_SENT) for request in new}
                self._run(new, cache, len(requests))
            elif options.estimate and requests:
                self._notify(f"{options.judge}: all {len(requests):,} replies are in the cache, and cost nothing.")
        return self._answers

    def _run(self, requests: list[Request[Any]], cache: Cache, total: int) -> None:
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:  # in a notebook or an async test this thread's loop is taken
            with ThreadPoolExecutor(1) as pool:
                return pool.submit(self._run, requests, cache, total).result()
        asyncio.run(self._send_all(requests, cache, total))
        return None

    async def _send_all(self, requests: list[Request[Any]], cache: Cache, total: int) -> None:
        families = defaultdict(list)
        for request in requests:
            families[request.instructions, request.context or request.key].append(request)
        slots = asyncio.Semaphore(self._options.concurrency)
        self._reported_at = time.monotonic()

        async def send(request: Request[Any], shared: bool) -> None:
            async with slots:
                completion = await self._persist(backend, request, shared)
            self._record(request, completion, cache)
            if time.monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
                self._reported_at = time.monotonic()
                self._notify(f"{self._options.judge}: {len(self._answers):,} of {total:,} requests done.")

        async def work(queue: Iterator[list[Request[Any]]]) -> None:
            # The first request on a context fills the provider's cache, and the others follow while it is warm.
            for first, *rest in queue:
                await send(first, bool(rest))
                await asyncio.gather(*(send(request, True) for request in rest))

        async with connect(self._target, self._options) as backend:
            queue = iter(families.values())
            await asyncio.gather(*(work(queue) for _ in range(min(self._options.concurrency, len(families)))))

    async def _persist(self, backend: Backend, request: Request[Any], shared: bool) -> Completion:
        for attempt in range(self._options.retries + 1):
            while not self._stopped and (pause := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            if self._stopped:
                return Completion(failure=self._stopped)
            completion = await self._attempt(backend, request, shared)
            if completion.failure not in _PASSING:
                break
            if (completion.retry_after or 0) > LONGEST_WAIT:
                self._stopped = completion.failure
            elif completion.retry_after:  # it holds for every request, not only this one
                self._resume_at = max(self._resume_at, time.monotonic() + completion.retry_after)
            elif attempt < self._options.retries:
                await asyncio.sleep(min(FIRST_WAIT * 2 ** min(attempt, 10), LONGEST_WAIT) * random.uniform(1, 1.5))
        self._failures_in_a_row = self._failures_in_a_row + 1 if completion.failure in _PASSING else 0
        if completion.failure in _LASTING or self._failures_in_a_row >= _GIVE_UP_AFTER:
            self._stopped = completion.failure
        return completion

    async def _attempt(self, backend: Backend, request: Request[Any], shared: bool) -> Completion:
        if not await self._budget.reserve(request):
            return Completion(failure=Failure.BUDGET)
        try:
            async with asyncio.timeout(self._options.timeout):
                completion = await backend.complete(request, shared)
        except TimeoutError:
            completion = Completion(failure=Failure.TIMEOUT)
        self._budget.settle(request, completion)
        self._tally.update(attempts=1, input=completion.input_tokens, output=completion.output_tokens)
        return completion

    def _record(self, request: Request[Any], completion: Completion, cache: Cache) -> None:
        answer = self._answers[request.key] = decode(completion, request.reply, self._options.judge)
        if answer.value is not None:
            cache.put(request.key, completion.text)
            return
        self._tally["failed"] += 1
        if completion.detail:
            self.details.setdefault(answer.failure, excerpt(completion.detail, 300))
