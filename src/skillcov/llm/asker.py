"""The one way to ask a model."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from skillcov.errors import UsageError
from skillcov.llm.options import JudgeOptions
from skillcov.llm.request import Answer, Failure, Request
from skillcov.model.results import Spend
from skillcov.model.trace import Problem

if TYPE_CHECKING:
    from skillcov.llm.batch import Batch
    from skillcov.llm.sender import Sender

T = TypeVar("T")


class Asker:
    """One command's questions. However often `ask` is called, there is one budget and one requests file."""

    def __init__(self, options: JudgeOptions, notify: Callable[[str], None]) -> None:
        from skillcov.llm import batch, sender

        if not options.active:
            raise UsageError("no model is named", remedy="Give --judge PROVIDER:MODEL, or --judge-requests FILE.")
        self._options = options
        self._answers: dict[str, Answer[Any]] = {}
        by_file = options.requests or options.replies
        self._source: Batch | Sender = batch.Batch(options, notify) if by_file else sender.Sender(options, notify)

    def ask(self, requests: Sequence[Request[T]]) -> list[Answer[T]]:
        """An answer for each request, in order. Only wrong usage, such as a missing key, raises an error."""
        new = {request.key: request for request in requests if request.key not in self._answers}
        self._answers |= self._source.answer(list(new.values()))
        return [self._answers[request.key] for request in requests]

    def known(self, request: Request[T]) -> Answer[T] | None:
        """The answer, if this has been asked."""
        return self._answers.get(request.key)

    @property
    def spend(self) -> Spend:
        return self._source.spend

    @property
    def problems(self) -> tuple[Problem, ...]:
        """One for each kind of failure, with the provider's own words and the remedy."""
        options = self._options
        counts = Counter(answer.failure for answer in self._answers.values() if answer.value is None)
        asked_for = {Failure.NOT_SENT, *([Failure.NO_REPLY] if options.requests else [])}
        return tuple(
            Problem(
                code="judge-failed",
                file=Path(options.replies).name or options.judge,
                message=f"{count} of {len(self._answers)} requests got no answer: {failure}"
                + (f" ({detail})" if (detail := self._source.details.get(failure)) else "")
                + f". {_REMEDIES.get(failure, 'Run again: only these requests are sent.')}",
            )
            for failure, count in counts.items()
            if failure not in asked_for
        )


_REMEDIES = {
    Failure.MALFORMED: "Run again, lower --judge-group-size or use a stronger model.",
    Failure.CUT: "Run again, or lower --judge-group-size.",
    Failure.TOO_LONG: "Set --judge-context to the model's real window.",
    Failure.RATE_LIMIT: "Run again with a lower --judge-concurrency.",
    Failure.TIMEOUT: "Run again with a higher --judge-timeout.",
    Failure.UNREACHABLE: "Check the server and the network, then run again.",
    Failure.REJECTED: "Check the model's name and --judge-context.",
    Failure.ACCESS: "Check the key or the login, and the model's name.",
    Failure.BUDGET: "Run again to go on from here, or raise --judge-budget or --judge-max-tokens.",
    Failure.NO_REPLY: "Add --judge-requests FILE to write them. Options and traces must be those of the export.",
    Failure.CONFLICT: "Keep one reply for each custom_id.",
}
