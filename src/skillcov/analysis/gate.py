"""From the gates' items to an exit status."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from skillcov.analysis.items import GateItem, worst
from skillcov.model.gaps import absence_doubt
from skillcov.model.results import Results, TraceResult
from skillcov.skills import plain_name

INPUT = "input"
"""The gate name of items that are about the traces themselves."""


class Decision(Struct, frozen=True):
    gated: bool
    """Whether any gate was set. Without one there is a report, and no pass."""
    items: tuple[GateItem, ...]
    misuse: str = ""

    @property
    def outcome(self) -> Literal["passed", "failed", "incomplete", "misused", "reported"]:
        if self.misuse:
            return "misused"
        state = worst(item.state for item in self.items)
        if state != "held":
            return state
        return "passed" if self.gated else "reported"

    @property
    def status(self) -> int:
        return {"passed": 0, "reported": 0, "failed": 1, "misused": 2, "incomplete": 3}[self.outcome]


def decide(
    results: Results, items: Iterable[GateItem], baseline: Sequence[TraceResult], unknown: Sequence[str]
) -> Decision:
    gated = bool(results.cases) or results.gates.any_set
    misuse = (
        f"--forbid {unknown[0]}: no skill, catalog or load has this name. Check its spelling, or give it in --skills."
        if unknown
        else ""
    )
    return Decision(gated, (*_input_items(results, gated), *items, *_baseline_items(results, baseline)), misuse)


def _input_items(results: Results, gated: bool) -> Iterator[GateItem]:
    for problem in results.problems:
        if problem.unread and (problem.named or gated):
            yield GateItem(INPUT, problem.file, "incomplete", problem.message, problem.line)
    if not results.traces:
        yield GateItem(INPUT, "all runs", "incomplete", "no trace was read")
    elif not gated and not any(trace.loaded for trace in results.traces):
        yield GateItem(INPUT, "all runs", "incomplete", "no run loaded a skill")


def _baseline_items(results: Results, baseline: Sequence[TraceResult]) -> Iterator[GateItem]:
    for trace in baseline:
        if doubt := baseline_doubt(results, trace):
            yield GateItem("baseline", trace.path, "incomplete", f"it is no baseline: {doubt}")


def baseline_doubt(results: Results, trace: TraceResult) -> str:
    """Why a run that was made without the given skills may have had one after all."""
    had = set(map(plain_name, (*trace.loaded, *(trace.offered or ()))))
    for skill in results.skills:
        if skill.path and not had.isdisjoint(map(plain_name, (skill.name, *skill.aliases))):
            return f"the agent had {skill.name}"
    return absence_doubt(trace)
