"""The results JSON."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from skillcov.analysis import Analysis, Evaluation, GateItem, Rating, Share, Tally
from skillcov.analysis.baseline import Baseline, baseline
from skillcov.analysis.repeats import Repeats, repeats
from skillcov.errors import UsageError
from skillcov.model.results import FORMAT, Results

_ITEMS_AT_ONCE = 200


class SkillSummary(Struct, frozen=True):
    name: str
    runs: int
    coverage: Share
    pair_coverage: Share
    verdicts: Tally
    denominator: str


class LoadSummary(Struct, frozen=True):
    trace: str
    skill: str
    following: Share
    rating: Rating | None


class Summary(Struct, frozen=True, kw_only=True):
    """The figures, for programs that read the file. skillcov itself works them out afresh."""

    outcome: str
    status: int
    unmet: tuple[GateItem, ...]
    coverage: Share
    pair_coverage: Share
    task_success: Share
    verdicts: Tally
    evaluation: Evaluation
    skills: tuple[SkillSummary, ...]
    loads: tuple[LoadSummary, ...]
    repeats: Repeats | None
    baseline: Baseline | None


class _Header(Struct):
    format: int | float | str


def summary(analysis: Analysis) -> Summary:
    judged_loads = () if analysis.results.loads_only else analysis.loads
    return Summary(
        outcome=analysis.decision.outcome,
        status=analysis.decision.status,
        unmet=tuple(item for item in analysis.decision.items if item.state != "held"),
        coverage=analysis.coverage,
        pair_coverage=analysis.pair_coverage,
        task_success=analysis.task_success,
        verdicts=analysis.tally,
        evaluation=analysis.evaluation,
        skills=tuple(
            SkillSummary(f.skill.name, f.runs, f.coverage, f.tally.pair_coverage, f.tally, f.denominator)
            for f in analysis.skills
        ),
        loads=tuple(LoadSummary(f.trace.id, f.skill.name, f.tally.following, f.tally.rating) for f in judged_loads),
        repeats=None if analysis.results.loads_only else repeats(analysis),
        baseline=None if analysis.results.loads_only else baseline(analysis),
    )


def render(analysis: Analysis) -> bytes:
    return b"".join(pieces(analysis))


def pieces(analysis: Analysis) -> Iterator[bytes]:
    """The file bit by bit, since the whole would double the memory of a large check."""
    fields = {**msgspec.structs.asdict(analysis.stored), "summary": summary(analysis)}
    for position, (name, value) in enumerate(fields.items()):
        yield f'{"," if position else "{"}"{name}":'.encode()
        if isinstance(value, tuple) and value:
            for start in range(0, len(value), _ITEMS_AT_ONCE):
                yield (b"," if start else b"[") + msgspec.json.encode(value[start : start + _ITEMS_AT_ONCE])[1:-1]
            yield b"]"
        else:
            yield msgspec.json.encode(value)
    yield b"}\n"


def read_results(path: Path) -> Results:
    remedy = "Give a file that `skillcov check --json` wrote."
    try:
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        version = msgspec.json.decode(data, type=_Header).format
        if version != FORMAT:
            message = f"the results are of format {version}, and this skillcov reads format {FORMAT}"
            raise UsageError(message, file=path, remedy="Upgrade skillcov, or check the traces again.")
        results = msgspec.json.decode(data, type=Results)
    except OSError as error:
        raise UsageError(f"cannot be read: {error.strerror}", file=path, remedy=remedy) from None
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"these are no results ({error})", file=path, remedy=remedy) from None
    if fault := _inconsistency(results):
        raise UsageError(f"the results are damaged: {fault}", file=path, remedy="Check the traces again.")
    return results


def _inconsistency(results: Results) -> str:
    """A verdict that has gone missing would make a figure look better, so the rows must add up."""
    rules = {skill.name: [constraint.id for constraint in skill.constraints] for skill in results.skills}
    traces = {trace.id for trace in results.traces}
    pairs = {(verdict.trace, verdict.skill, verdict.constraint) for verdict in results.verdicts}
    if len(traces) < len(results.traces) or len(pairs) < len(results.verdicts):
        return "a trace or a verdict is listed twice"
    known = results.constraints()
    if any(trace not in traces or (skill, rule) not in known for trace, skill, rule in pairs):
        return "a verdict is about a trace or a constraint that is not listed"
    for trace in results.traces:
        for name in trace.loaded:
            if name not in rules or any((trace.id, name, rule) not in pairs for rule in rules[name]):
                return f"{trace.path} loaded {name}, and the skill or one of its verdicts is not listed"
    return ""
