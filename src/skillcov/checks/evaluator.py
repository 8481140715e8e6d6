"""Running a check on a record.

A test holds, fails or is in doubt, and doubt spreads through every combination. `_Judge.absence` is the one place where
finding nothing becomes "it did not happen", so no rule, however it is written, can conclude that from a partial record.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from skillcov.checks import facts as doubts
from skillcov.checks.facts import NOWHERE, Doubt, Fact
from skillcov.checks.filters import filtered
from skillcov.checks.language import ORDERS, Check, Rule, Test, as_test, subject_of
from skillcov.checks.record import Record
from skillcov.checks.subjects import facts_for, unread_event_for
from skillcov.checks.wording import phrase
from skillcov.model.load import Load
from skillcov.model.results import Outcome
from skillcov.model.trace import Blind, is_whole

ABSTAINED = "the check could not tell"
LONG_AFTER = "it happened several requests after the skill was last loaded"
REQUESTS_BOUND = 4
"""How many further requests a load is taken to cover."""
MOST_CITED = 3

_BLIND: dict[Blind, Doubt] = {
    "arguments": doubts.NO_ARGUMENTS,
    "outputs": doubts.NO_OUTPUTS,
    "written-text": doubts.NO_TEXT,
    "request": doubts.NO_REQUEST,
}
_NEEDS: dict[str, tuple[Blind, ...]] = {
    **dict.fromkeys(("run", "read", "write", "message"), ("arguments",)),
    **dict.fromkeys(("call", "use", "imports", "value", "text"), ("arguments", "written-text")),
    "tool": (),
    "reply": (),
    "request": ("request",),
    "output": ("outputs",),
    "mention": ("arguments", "outputs", "written-text"),
    "remark": (),
}


class Finding(Struct, frozen=True, gc=False):
    verdict: Outcome
    reason: str
    events: tuple[int, ...] = ()
    quotes: tuple[str, ...] = ()
    """One for each event; not yet masked."""


class _Answer(NamedTuple):
    holds: bool
    doubt: Doubt | None = None
    """Set when the test might hold or not."""
    facts: Sequence[Fact] = ()


def evaluate(check: Check, record: Record, load: Load) -> Finding:
    """`load` is the skill's first successful load."""
    judge, since_load = _Judge(record, load), _Judge(record, load, since_load=True)
    undecided: list[tuple[Outcome, _Answer]] = []
    for rule in check.rules:
        # What a subagent did before the load cannot have triggered a rule, though it may have met one in advance.
        answer = (since_load if rule.verdict == "not_triggered" else judge).answer(rule.test)
        if answer.doubt:
            undecided.append((rule.verdict, answer))
        elif answer.holds:
            # An earlier rule that might have held stands in the way, unless it would have said the same.
            if rule.verdict == "unjudged" or all(verdict == rule.verdict for verdict, _ in undecided):
                return judge.finding(check, rule, answer.facts)
            undecided.append((rule.verdict, answer))
            break
    doubt = next((answer.doubt for _, answer in undecided if answer.doubt), None)
    if doubt is None:
        return Finding("unjudged", ABSTAINED)
    # `no_evidence` says that the condition arose, and that nothing on record speaks for either verdict.
    both_open = {verdict for verdict, _ in undecided} == {"followed", "violated"}
    silent = not any(answer.facts for verdict, answer in undecided if verdict == "followed")
    conditional = check.when is None and any(as_test(rule.test).all for rule in check.rules)
    return Finding(doubt.verdict if both_open and silent and not conditional else "unjudged", doubt.reason)


class _Judge:
    def __init__(self, record: Record, load: Load, *, since_load: bool = False) -> None:
        self.record = record
        self.since_load = since_load
        self.load = load
        self.answers: dict[tuple[Test, bool], _Answer] = {}

    def answer(self, written: Test | str, *, from_start: bool = False) -> _Answer:
        key = as_test(written), from_start
        if key not in self.answers:
            self.answers[key] = self._work_out(*key)
        return self.answers[key]

    def absence(self, test: Test, *, since_load: bool = False) -> Doubt | None:
        """Why finding nothing would not prove that nothing happened."""
        trace = self.record.trace
        if not self._is_whole(since_load):
            missing = doubts.INCOMPLETE if trace.blind & {"calls", "damage"} else doubts.NO_SUBAGENT
            return missing if trace.ending == "finished" else doubts.UNFINISHED
        if parts := (test.none,) if test.none is not None else test.any or test.all:
            return next(filter(None, (self.absence(as_test(part)) for part in parts)), None)
        blind = next((_BLIND[need] for need in _NEEDS[subject_of(test)] if need in trace.blind), None)
        return blind or (doubts.UNPARSED if unread_event_for(test, self.record) else None)

    def _is_whole(self, since_load: bool) -> bool:
        """A subagent that returned before the load did nothing since, so its record is not missed."""
        trace, returned = self.record.trace, self.record.last_subagent
        over = (since_load or self.since_load) and returned is not None and returned < self.load.event
        return is_whole(trace.ending, trace.blind - {"subagents"}) if over else trace.whole

    def finding(self, check: Check, rule: Rule, facts: Sequence[Fact]) -> Finding:
        reason = rule.reason or phrase(rule.test)
        if rule.verdict not in ("followed", "violated"):
            return Finding(rule.verdict, reason)
        if not facts and check.when is not None:
            facts = self.answer(check.when).facts
        facts = [fact for fact in facts if not fact.doubt and fact.position != NOWHERE]
        if rule.verdict == "violated" and facts and not any(self._is_recent(fact) for fact in facts):
            return Finding("unjudged", LONG_AFTER)
        cited: dict[int, str] = {}
        for fact in [one for main in facts[:MOST_CITED] for one in (main.other, main) if one] or [self.record.end]:
            if len(cited) < MOST_CITED:
                cited.setdefault(fact.event, fact.text)
        return Finding(rule.verdict, reason, tuple(cited), tuple(cited.values()))

    def _is_recent(self, fact: Fact) -> bool:
        loads = (d.event for d in self.record.trace.deliveries if d.name.endswith(self.load.skill))
        latest = max((event for event in loads if self.load.event < event <= fact.event), default=self.load.event)
        requests = self.record.requests
        recent = bisect_right(requests, fact.event) - bisect_right(requests, latest) <= REQUESTS_BOUND
        return recent or self.load.route == "preload"

    def _work_out(self, test: Test, from_start: bool) -> _Answer:
        if test.none is not None:
            inner = self.answer(test.none, from_start=from_start)
            return _Answer(not inner.holds and not inner.doubt, inner.doubt)
        if parts := test.any or test.all:
            return _combined((self.answer(part, from_start=from_start) for part in parts), every=test.all is not None)
        # The request and the circumstances come before the load.
        from_start = from_start or subject_of(test) in ("request", "mention", "remark")
        from_start = test.since == "start" if test.since else from_start
        facts = self._in_scope(facts_for(test, self.record), from_start)
        facts = filtered(test, facts)
        for order in ORDERS:
            if facts and (other := getattr(test, order)) is not None:
                facts = list(self._ordered(facts, order, as_test(other), anew=bool(test.anew)))
        sure = [fact for fact in facts if not fact.doubt]
        if test.text is not None or test.reply == "final":  # a last version is one that nothing replaced
            sure = sure if self._is_whole(not from_start) else []
        if len(sure) >= (test.at_least or 1):
            return _Answer(True, None, facts)
        doubt = self.absence(test, since_load=not from_start)
        if doubt is None and len(facts) >= (test.at_least or 1):
            doubt = next(fact.doubt for fact in facts if fact.doubt)
        return _Answer(False, doubt, [replace(fact, doubt=fact.doubt or doubt) for fact in facts] if doubt else ())

    def _in_scope(self, facts: Sequence[Fact], from_start: bool) -> list[Fact]:
        if from_start:
            return list(facts)
        events, load = self.record.trace.events, self.load
        return [
            replace(fact, doubt=doubts.OTHER_ACTOR) if load.actor and events[fact.event].actor != load.actor else fact
            for fact in facts
            if fact.event >= load.event
        ]

    def _ordered(self, facts: list[Fact], order: str, other: Test, *, anew: bool) -> Iterator[Fact]:
        others = self.answer(other, from_start=True).facts
        possible = sorted(others, key=lambda fact: fact.place)
        places = [fact.place for fact in possible]
        certain = [fact for fact in possible if not fact.doubt]
        sure = [fact.place for fact in certain]
        wanted = not order.startswith("not_")
        absence = self.absence(other)
        retried = other.ok is True and order.endswith("after")
        failures = (
            [fact.place for fact in self.answer(replace(other, ok=False), from_start=True).facts] if retried else []
        )
        previous = (-1, 0)
        for fact in facts:
            low, high = (previous, fact.place) if order.endswith("after") else (fact.place, (1 << 60, 0))
            first = bisect_right(places, low)
            start, end = bisect_right(sure, low), bisect_left(sure, high)
            if start < end:
                nearest = certain[end - 1 if order.endswith("after") else start]
                if bisect_right(failures, nearest.place) < bisect_left(failures, high):
                    yield replace(fact, doubt=fact.doubt or doubts.FAILED_SINCE)
                elif wanted:
                    yield replace(fact, other=nearest)
            elif doubt := absence or (possible[first].doubt if first < bisect_left(places, high) else None):
                yield replace(fact, doubt=fact.doubt or doubt)
            elif not wanted:
                yield fact
            previous = fact.place if anew else previous


def _combined(answers: Iterable[_Answer], *, every: bool) -> _Answer:
    doubt = None
    facts: list[Fact] = []
    held = False
    for answer in answers:
        if every and not answer.holds and not answer.doubt:
            return _Answer(False)
        doubt = doubt or answer.doubt
        held = held or answer.holds
        facts += answer.facts
    if every and doubt:
        return _Answer(False, doubt, [replace(fact, doubt=doubt) for fact in facts])
    return _Answer(held, None if held else doubt, facts)
