"""Prices, the estimate, and the limit on spending."""

import asyncio
import math
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from skillcov.errors import UsageError
from skillcov.llm.backend import Target, missing_extra
from skillcov.llm.options import DEFAULT_DOLLARS, DEFAULT_TOKENS, JudgeOptions
from skillcov.llm.request import Completion, Failure, Request

_PRICE_LISTS = {"anthropic": "anthropic", "openai": "openai", "google": "google", "bedrock": "aws"}
_USUAL_BYTES_IN_A_TOKEN = 3.5
_USUAL_REPLY_TOKENS = 1000
_UNBILLED = {
    Failure.RATE_LIMIT,
    Failure.QUOTA,
    Failure.SERVER,
    Failure.REJECTED,
    Failure.ACCESS,
    Failure.TOO_LONG,
    Failure.UNREACHABLE,
}


class Budget:
    """An attempt starts only if the most that it can cost still fits, so the limit is never passed."""

    def __init__(self, target: Target, options: JudgeOptions) -> None:
        self._target = target
        self._reply_tokens = options.reply_tokens
        self.priced = self._price(Completion(input_tokens=1)) is not None
        if not self.priced and options.budget and options.max_tokens is None:
            raise UsageError(
                f"the price of {options.judge} is not known, so --judge-budget cannot be held",
                remedy="Give the budget in tokens, with --judge-max-tokens.",
            )
        self._dollars = DEFAULT_DOLLARS if options.budget is None else options.budget
        usual_tokens = math.inf if self.priced else DEFAULT_TOKENS
        self._tokens = usual_tokens if options.max_tokens is None else options.max_tokens
        self._running: list[tuple[float, int]] = []
        self._waiting: list[asyncio.Future[None]] = []
        self._gone_dollars, self._gone_tokens = 0.0, 0
        self.cost = 0.0
        """Of the tokens that the provider reported."""

    def estimate(self, requests: Sequence[Request[Any]]) -> str:
        usual = [self._usual(request) for request in requests]
        tokens = sum(use.input_tokens + use.output_tokens for use in usual)
        limits = [f"${self._dollars:,.2f}"] * self.priced + [f"{self._tokens:,} tokens"] * (self._tokens < math.inf)
        cost = f"about ${sum(self._amount(use)[0] for use in usual):,.2f}" if self.priced else "price unknown"
        return f"about {tokens:,} tokens, {cost}; the budget is {' and '.join(limits)}"

    async def reserve(self, request: Request[Any]) -> bool:
        """Set the worst case aside, waiting for running attempts to settle if need be. False: it does not fit."""
        dollars, tokens = worst = self._amount(self._worst(request))
        while self._dollars and self._fits(dollars, tokens):
            if self._fits(dollars + sum(d for d, _ in self._running), tokens + sum(t for _, t in self._running)):
                self._running.append(worst)
                return True
            self._waiting.append(settled := asyncio.get_running_loop().create_future())
            await settled
        return False

    def settle(self, request: Request[Any], completion: Completion) -> None:
        worst = self._amount(self._worst(request))
        self._running.remove(worst)
        if completion.input_tokens or completion.output_tokens:
            dollars, tokens = self._amount(completion)
            self.cost += dollars
        elif completion.failure in _UNBILLED:
            dollars, tokens = 0.0, 0
        else:  # the model may have worked, and nothing says how much
            dollars, tokens = worst
        self._gone_dollars += dollars
        self._gone_tokens += tokens
        while self._waiting:
            if not (waiter := self._waiting.pop()).done():
                waiter.set_result(None)

    def _fits(self, dollars: float, tokens: int) -> bool:
        return self._gone_dollars + dollars <= self._dollars and self._gone_tokens + tokens <= self._tokens

    def _usual(self, request: Request[Any]) -> Completion:
        reply = min(_USUAL_REPLY_TOKENS, self._reply_tokens)
        return Completion(input_tokens=round(request.size / _USUAL_BYTES_IN_A_TOKEN), output_tokens=reply)

    def _worst(self, request: Request[Any]) -> Completion:
        """No token is shorter than a byte, and writing to the provider's cache is the dearest way to read one."""
        worst = Completion(input_tokens=request.size, output_tokens=self._reply_tokens)
        return max(worst, replace(worst, cache_write_tokens=request.size), key=self._amount)

    def _amount(self, use: Completion) -> tuple[float, int]:
        return (self._price(use) or 0.0) if self.priced else 0.0, use.input_tokens + use.output_tokens

    def _price(self, use: Completion) -> float | None:
        if self._target.provider not in _PRICE_LISTS:
            return None
        try:
            from genai_prices import Usage, calc_price
        except ImportError as error:
            raise missing_extra(error) from None
        usage = Usage(
            input_tokens=max(use.input_tokens, use.cache_read_tokens + use.cache_write_tokens),
            output_tokens=use.output_tokens,
            cache_read_tokens=use.cache_read_tokens,
            cache_write_tokens=use.cache_write_tokens,
        )
        try:
            price = calc_price(usage, self._target.model, provider_id=_PRICE_LISTS[self._target.provider])
        except LookupError:
            return None
        return float(price.total_price)
