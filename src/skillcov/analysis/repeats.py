"""What repeated runs of one case show: trigger rates, pass^k and flaky constraints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import comb

from msgspec import Struct

from skillcov.analysis.expected_loads import ExpectedLoads
from skillcov.analysis.figures import grouped
from skillcov.analysis.intervals import Interval, wilson_around
from skillcov.analysis.items import worst
from skillcov.analysis.shares import Share, State, Tally
from skillcov.analysis.summary import Analysis
from skillcov.model.case import Case
from skillcov.model.results import TraceResult

MOST_K = 100


class CaseRepeats(Struct, frozen=True, kw_only=True):
    case: str
    should_trigger: bool
    triggered: Share
    interval: Interval
    """Wilson's, around the trigger rate."""
    loading: Share
    """Runs that finished and loaded what the case expects."""
    clean: Share
    """Of those, the runs that broke no rule."""


class PassK(Struct, frozen=True, kw_only=True):
    """The chance, in percent, that k runs of a case all pass, with what is undecided counted against and then for."""

    k: int
    cases: int
    """Those with at least k runs."""
    loading: tuple[float, float]
    clean: tuple[float, float]


class Flaky(Struct, frozen=True, kw_only=True):
    """Followed in one run of a case and violated in another. The counts are over such cases."""

    skill: str
    constraint: str
    cases: tuple[str, ...]
    followed: int
    violated: int


class Repeats(Struct, frozen=True, kw_only=True):
    cases: tuple[CaseRepeats, ...]
    pass_k: tuple[PassK, ...]
    flaky: tuple[Flaky, ...]


def repeats(analysis: Analysis) -> Repeats | None:
    """None when no case was run twice."""
    results = analysis.results
    by_case = grouped(results.traces, lambda trace: trace.case)
    if not any(len(by_case[case.id]) > 1 for case in results.cases):
        return None
    expected = ExpectedLoads(results)
    by_trace = grouped(results.verdicts, lambda verdict: verdict.trace)
    textless = {skill.name for skill in results.skills if not skill.text}

    def loading(case: Case, trace: TraceResult) -> State:
        states = [state for state, _, _ in expected.case_findings(case, trace)]
        return worst(states) if states and trace.ending == "finished" else "incomplete"

    def following(trace: TraceResult) -> State:
        tally = Tally.of(by_trace[trace.id])
        unknown = tally.undecided or not trace.whole or textless.intersection(trace.loaded)
        return "failed" if tally.violated else "incomplete" if unknown else "held"

    def of(case: Case, traces: Sequence[TraceResult]) -> CaseRepeats:
        rate = expected.trigger_rate(case, traces)
        if not (case.require or case.forbid or case.expect_none):
            rate = Share(0, len(traces), len(traces))
        loads = [loading(case, trace) for trace in traces]
        return CaseRepeats(
            case=case.id,
            should_trigger=not (case.forbid or case.expect_none),
            triggered=rate,
            interval=wilson_around(rate, "runs"),
            loading=_share(loads),
            clean=_share([worst((state, following(trace))) for state, trace in zip(loads, traces, strict=True)]),
        )

    cases = tuple(of(case, by_case[case.id]) for case in results.cases if by_case[case.id])
    return Repeats(cases=cases, pass_k=tuple(_pass_k(cases)), flaky=tuple(_flaky(analysis)))


def _share(states: Sequence[State]) -> Share:
    counts = Counter(states)
    return Share(counts["held"], counts["held"] + counts["incomplete"], len(states))


def _pass_k(cases: Sequence[CaseRepeats]) -> Iterator[PassK]:
    def chance(shares: list[Share], k: int) -> tuple[float, float]:
        """The unbiased estimate: of all ways to pick k of a case's runs, the share in which each passed."""
        low = sum(comb(share.sure, k) / comb(share.total, k) for share in shares)
        high = sum(comb(share.possible, k) / comb(share.total, k) for share in shares)
        return 100 * low / len(shares), 100 * high / len(shares)

    for k in range(1, min(max(case.loading.total for case in cases), MOST_K) + 1):
        enough = [case for case in cases if case.loading.total >= k]
        loading, clean = chance([case.loading for case in enough], k), chance([case.clean for case in enough], k)
        yield PassK(k=k, cases=len(enough), loading=loading, clean=clean)


def _flaky(analysis: Analysis) -> Iterator[Flaky]:
    case_of = {trace.id: trace.case for trace in analysis.results.traces if trace.case}
    verdicts = (verdict for verdict in analysis.results.verdicts if verdict.trace in case_of)
    for (skill, rule), found in grouped(verdicts, lambda verdict: (verdict.skill, verdict.constraint)).items():
        tallies = {case: Tally.of(own) for case, own in grouped(found, lambda verdict: case_of[verdict.trace]).items()}
        if mixed := {case: tally for case, tally in tallies.items() if tally.followed and tally.violated}:
            yield Flaky(
                skill=skill,
                constraint=rule,
                cases=tuple(mixed),
                followed=sum(tally.followed for tally in mixed.values()),
                violated=sum(tally.violated for tally in mixed.values()),
            )
