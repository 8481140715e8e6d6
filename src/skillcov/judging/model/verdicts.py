"""Asking a model about the pairs of one trace."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from skillcov.judging.model.prompts import VERDICTS, Ruling, Rulings
from skillcov.judging.model.record import Record, View, size
from skillcov.judging.model.rules import Group, Pair
from skillcov.judging.model.verification import NO_VERDICT, Decision, combined, decide
from skillcov.llm import Ask, Failure, JudgeOptions, Request
from skillcov.model.results import CHECKS, NO_JUDGE, Results, TraceResult, Verdict
from skillcov.model.trace import Problem

_MOST_IN_FULL = 40_000
"""Bytes of outputs that a second request adds."""


class Referee:
    def __init__(self, results: Results, options: JudgeOptions) -> None:
        self._options = options
        self._skills = {skill.name: skill for skill in results.skills}
        self._constraints = results.constraints()
        self._room = options.prompt_size - Request(instructions=VERDICTS, question="", reply=Rulings).size - 10
        self._question_room = min(self._room // 3, 20_000)

    def judge(
        self, record: Record, result: TraceResult, verdicts: Sequence[Verdict], ask: Ask
    ) -> tuple[list[Verdict], list[Problem]]:
        """New verdicts for the unjudged pairs, and a problem for each sampled pair on which the model differs."""
        groups = list(self._groups(result, verdicts))
        views = record.views(self._room - self._question_room) if groups else []
        judged, problems = [], []
        for group in groups:
            start = group.load.event if group.load else 0
            relevant = [view for view in views if max(view.events, default=start) >= start] or views
            parts = [self._decisions(group, record, view, ask) for view in relevant]
            for pair, found in zip(group.pairs, zip(*parts, strict=True), strict=True):
                decision = combined([decision for decision, _ in found])
                judge = next(judge for part, judge in found if part is decision)
                if pair.verdict.verdict == "unjudged":
                    changes = {"verdict": decision.verdict, "reason": decision.reason, "evidence": decision.evidence}
                    judged.append(replace(pair.verdict, judge=judge or self._options.judge, **changes))
                elif decision.verdict not in ("unjudged", "no_evidence", pair.verdict.verdict):
                    problems.append(_disagreement(result, pair.verdict, decision, judge))
        return judged, problems

    def _groups(self, result: TraceResult, verdicts: Sequence[Verdict]) -> Iterator[Group]:
        # Sampled pairs have groups of their own, so that asking for a sample leaves the other requests cached.
        pairs = defaultdict(list)
        for verdict in verdicts:
            left = verdict.verdict == "unjudged" and verdict.judge != NO_JUDGE
            constraint = self._constraints.get((verdict.skill, verdict.constraint))
            if constraint and (left or self._is_sampled(verdict)):
                pairs[verdict.skill, left].append(Pair(verdict, constraint))
        for (name, _), members in pairs.items():
            load = next((load for load in result.loads if load.skill == name and load.status == "loaded"), None)
            count = -(-len(members) // self._options.group_size)
            for number in range(count):
                share = members[number * len(members) // count : (number + 1) * len(members) // count]
                yield Group(share, self._skills.get(name), load)

    def _is_sampled(self, verdict: Verdict) -> bool:
        if not self._options.sample or verdict.judge != CHECKS or verdict.verdict in ("unjudged", "no_evidence"):
            return False
        digest = hashlib.sha256(f"{verdict.trace} {verdict.skill} {verdict.constraint}".encode(errors="replace"))
        return int.from_bytes(digest.digest()[:4]) < self._options.sample / 100 * 2**32

    def _decisions(self, group: Group, record: Record, view: View, ask: Ask) -> list[tuple[Decision, str]]:
        """For each pair, with the judge. Rules that hang on a shortened output are asked once more, with it shown."""
        found = self._rulings(group, view, "", ask)
        wanted = {
            place: [q.event for q in ruling.evidence if q.event in view.events and record.entries[q.event].given]
            for place, (ruling, _) in enumerate(found)
            if isinstance(ruling, Ruling) and ruling.verdict == "need_output"
        }
        if places := [place for place, events in wanted.items() if events]:
            again = replace(group, pairs=[group.pairs[place] for place in places])
            room = self._room - size(view.text) - size(again.question(self._question_room)) - 100
            events = sorted({event for place in places for event in wanted[place]})
            if room > 500 * len(events):
                outputs = record.in_full(events, min(room, _MOST_IN_FULL))
                for place, second in zip(places, self._rulings(again, view, f"{outputs}\n\n", ask), strict=True):
                    found[place] = second
        return [
            (decide(ruling, pair.constraint, group.load, record, view), judge)
            if isinstance(ruling, Ruling)
            else (Decision("unjudged", ruling), judge)
            for pair, (ruling, judge) in zip(group.pairs, found, strict=True)
        ]

    def _rulings(self, group: Group, view: View, outputs: str, ask: Ask) -> list[tuple[Ruling | str, str]]:
        """For each pair the model's ruling, or the reason why there is none."""
        question = outputs + group.question(self._question_room)
        request = Request(instructions=VERDICTS, context=view.text, question=question, reply=Rulings)
        if request.size > self._options.prompt_size:
            return [(Failure.TOO_LONG.value, "")] * len(group.pairs)
        answer = ask(request)
        if answer.value is None:
            return [(answer.failure.value, "")] * len(group.pairs)
        given = defaultdict(list)
        for ruling in answer.value.verdicts:
            given[ruling.rule].append(ruling)
        if not given.keys() <= set(range(1, len(group.pairs) + 1)):  # it may have counted from 0
            return [(Failure.MALFORMED.value, answer.judge)] * len(group.pairs)
        rulings = (given[number] for number in range(1, len(group.pairs) + 1))
        return [(one[0] if len({r.verdict for r in one}) == 1 else NO_VERDICT, answer.judge) for one in rulings]


def _disagreement(result: TraceResult, verdict: Verdict, decision: Decision, judge: str) -> Problem:
    cited = (*decision.evidence, *verdict.evidence)
    return Problem(
        code="judges-disagree",
        file=(cited[0].file if cited else "") or result.path,
        line=cited[0].line if cited else 0,
        message=f"{verdict.skill or 'expectation'} {verdict.constraint}: the check says {verdict.verdict}, but {judge} "
        f"says {decision.verdict} ({decision.reason}). The check's verdict stands. If it is wrong, correct the check.",
    )
