"""Judging all traces in rounds: find each trace's open questions, ask them together, and look again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from msgspec.structs import replace

from skillcov.judging.model.choices import Chooser
from skillcov.judging.model.record import Record
from skillcov.judging.model.verdicts import Referee
from skillcov.llm import Answer, Asker, JudgeOptions, Request
from skillcov.model.results import Results, Verdict
from skillcov.model.skill import Skill
from skillcov.model.trace import Problem, Trace

T = TypeVar("T")

_ROUNDS = 2
"""The questions, then those that needed a shortened text in full."""


class _Questions:
    """Gives the answers that are in, and notes the requests that have none."""

    def __init__(self, asker: Asker) -> None:
        self._asker = asker
        self.open: list[Request[Any]] = []

    def __call__(self, request: Request[T]) -> Answer[T]:
        answer = self._asker.known(request)
        if answer is None:
            self.open.append(request)
        return answer or Answer()


def judge_with_model(
    results: Results,
    traces: Iterable[Trace],
    skills: Mapping[str, Skill],
    options: JudgeOptions,
    notify: Callable[[str], None],
) -> Results:
    """`traces` is read once for each round, so that only one is in memory at a time."""
    asker = Asker(options, notify)
    referee, chooser = Referee(results, options), Chooser(skills, options)
    before = {result.id: result for result in results.traces}
    verdicts: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in results.verdicts:
        verdicts[verdict.trace].append(verdict)
    after = dict(before)
    decided: dict[tuple[str, str, str], Verdict] = {}
    disagreements: dict[str, list[Problem]] = {}
    waiting = set(before)
    for round_ in range(_ROUNDS + 1):
        questions = _Questions(asker)
        for trace in traces:
            if trace.id not in waiting:
                continue
            asked, result, record = len(questions.open), before[trace.id], Record(trace)
            judged, disagreements[trace.id] = referee.judge(record, result, verdicts[trace.id], questions)
            decided |= {(v.trace, v.skill, v.constraint): v for v in judged}
            after[trace.id] = chooser.judge(record, result, questions)
            if len(questions.open) == asked:
                waiting.remove(trace.id)
        if round_ < _ROUNDS:
            asker.ask(questions.open)
        if not questions.open:
            break
    return replace(
        results,
        traces=tuple(after.values()),
        verdicts=tuple(decided.get((v.trace, v.skill, v.constraint), v) for v in results.verdicts),
        problems=(*results.problems, *asker.problems, *(p for found in disagreements.values() for p in found)),
        spend=(*results.spend, asker.spend),
    )
