"""Gates on loading: `--require`, `--forbid` and cases."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from skillcov.analysis.figures import grouped
from skillcov.analysis.items import GateItem, worst
from skillcov.analysis.shares import Share, State
from skillcov.model.case import Case
from skillcov.model.gaps import absence_doubt, record_gap
from skillcov.model.results import Results, TraceResult
from skillcov.skills import by_any_name, plain_name

TRIGGER_PERCENT = 50
_OPPOSITE: dict[State, State] = {"held": "failed", "failed": "held", "incomplete": "incomplete"}

Finding = tuple[State, str, int]


class ExpectedLoads:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._keys = {name: plain_name(skill.name) for name, skill in by_any_name(results.skills).items()}
        self._by_case = grouped(results.traces, lambda trace: trace.case)

    def key(self, name: str) -> str:
        plain = plain_name(name)
        return self._keys.get(plain, plain)

    def unknown_forbidden(self) -> list[str]:
        """A misspelt `--forbid` would hold for ever."""
        unknown = [name for name in self._results.gates.forbid if self.key(name) not in self._keys]
        if not unknown:
            return []
        names = {
            name
            for trace in self._results.traces
            for name in chain(trace.offered or (), (r.name for r in trace.rejected), (x.skill for x in trace.loads))
        }
        return [name for name in unknown if self.key(name) not in set(map(self.key, names))]

    def required(self, trace: TraceResult, names: Collection[str]) -> Finding:
        """Whether any of `names` was loaded."""
        keys = set(map(self.key, names))
        attempts = [load for load in trace.loads if self.key(load.skill) in keys]
        for load in attempts:
            if load.status == "loaded":
                return "held", f"loaded {load.skill}", load.line
        if attempts:
            last = attempts[-1]
            verb = "failed" if last.status == "failed" else "has no recorded outcome"
            return "failed", f"the attempt to load {last.skill} {verb}: {last.reason}".rstrip(": "), last.line
        for rejection in trace.rejected:
            if self.key(rejection.name) in keys:
                return "failed", f"{rejection.name} was refused at start-up, so never on offer: {rejection.reason}", 0
        wanted = " or ".join(names)
        if doubt := absence_doubt(trace):
            return "incomplete", f"no load of {wanted} is on record, but {doubt}", 0
        unlisted = trace.offered is not None and keys.isdisjoint(map(self.key, trace.offered))
        return "failed", f"{wanted} was never loaded{', and was not in the catalog' if unlisted else ''}", 0

    def forbidden(self, trace: TraceResult, name: str | None) -> Finding:
        """Whether `name`, or with None any skill, was left alone."""
        for load in trace.loads:
            if name is None or self.key(load.skill) == self.key(name):
                return "failed", f"{'loaded' if load.status == 'loaded' else 'tried to load'} {load.skill}", load.line
        if doubt := absence_doubt(trace):
            return "incomplete", f"no load of {name or 'a skill'} is on record, but {doubt}", 0
        return "held", f"did not load {name or 'any skill'}", 0

    def case_findings(self, case: Case, trace: TraceResult) -> list[Finding]:
        return [
            *(self.required(trace, (name, *case.acceptable)) for name in case.require),
            *(self.forbidden(trace, name) for name in case.forbid),
            *([self.forbidden(trace, None)] if case.expect_none else []),
        ]

    def trigger_rate(self, case: Case, traces: Sequence[TraceResult]) -> Share:
        """The share of runs in which the case's skill triggered."""
        states = Counter(worst(state for state, _, _ in self.case_findings(case, trace)) for trace in traces)
        triggered = states["held" if case.require else "failed"]
        return Share(triggered, triggered + states["incomplete"], len(traces))

    def observed(self) -> Share:
        """Expected loads that were observed. A case with no trace expects its loads all the same."""
        results = self._results
        states = Counter(self.required(t, (name,))[0] for name in results.gates.require for t in results.traces)
        for case in results.cases:
            for name in case.require:
                found = [self.required(trace, (name, *case.acceptable))[0] for trace in self._by_case[case.id]]
                states.update(found or ["incomplete"])
        return Share(states["held"], states["held"] + states["incomplete"], states.total())

    def items(self) -> Iterator[GateItem]:
        results = self._results
        for trace in results.traces:
            for name in results.gates.require:
                yield GateItem(f"require {name}", trace.path, *self.required(trace, (name,)))
            for name in results.gates.forbid:
                yield GateItem(f"forbid {name}", trace.path, *self.forbidden(trace, name))
            if results.cases and not trace.case and not trace.whole:
                yield GateItem("cases", trace.path, "incomplete", f"it matches no case, and {record_gap(trace)}")
        for case in results.cases:
            yield from self._case_items(case, self._by_case[case.id])

    def _case_items(self, case: Case, traces: Sequence[TraceResult]) -> Iterator[GateItem]:
        gate = f"case {case.id}"
        if not traces:
            yield GateItem(gate, case.id, "incomplete", "no trace matches this case")
        elif not (case.require or case.forbid or case.expect_none):
            yield GateItem(gate, case.id, "incomplete", "it names no skill to expect; give it an `expected_skill`")
        elif case.trigger and len(traces) > 1:
            rate = self.trigger_rate(case, traces)
            state = rate.at_least(TRIGGER_PERCENT)
            times = rate.sure if rate.sure == rate.possible else f"{rate.sure} to {rate.possible}"
            detail = f"triggered in {times} of {rate.total} runs, and should{'' if case.require else ' not'}"
            yield GateItem(gate, case.id, state if case.require else _OPPOSITE[state], detail)
        else:
            for trace in traces:
                yield from (GateItem(gate, trace.path, *finding) for finding in self.case_findings(case, trace))
        for trace in traces:
            if trace.ending != "finished":
                yield GateItem(gate, trace.path, "incomplete", record_gap(trace))
