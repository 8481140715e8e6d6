"""What the page is told: an index that it reads at once, and the runs' details, which it reads when asked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict

from skillcov.analysis import Analysis, ConstraintFigures, Share, SkillFigures, Tally
from skillcov.analysis.breakdown import Estimate, agent_and_model, breakdown
from skillcov.analysis.figures import grouped
from skillcov.analysis.growth import growth
from skillcov.analysis.lines import marked_files
from skillcov.analysis.written import written_expectations
from skillcov.checks import InvalidCheck, describe
from skillcov.model.gaps import record_gap
from skillcov.model.results import TraceResult, Verdict
from skillcov.reports import repeats, tables, words

RUNS_PER_BLOCK = 50
_LETTERS = {"followed": "f", "violated": "v", "not_triggered": "t", "no_evidence": "e", "unjudged": "u"}

_Json = dict[str, Any]
_Row = tuple[int, list[Verdict]]
"""A skill's position, and one run's verdicts in the order of its constraints."""


def page_data(analysis: Analysis) -> tuple[_Json, Iterator[_Json]]:
    results, evaluation, decision = analysis.results, analysis.evaluation, analysis.decision
    cases = written_expectations(analysis)
    skills = [*analysis.skills, *cases]
    rows = _rows(results.traces, skills)
    word, meaning = words.outcome(decision)
    meaning += words.ungated(analysis)
    index = {
        "version": results.version,
        "runsPerBlock": RUNS_PER_BLOCK,
        "loadsOnly": results.loads_only,
        "outcome": {"name": decision.outcome, "word": word, "meaning": decision.misuse or meaning},
        "unmet": to_builtins([item for item in decision.items if item.state != "held"]),
        "held": Counter(item.gate for item in decision.items if item.state == "held"),
        "figures": {name: _share(share) for name, share in words.headline(analysis).items()},
        "funnel": {name: _share(share) for name, share in words.funnel(analysis).items()},
        "tally": asdict(analysis.tally),
        "withoutLoads": words.without_loads(analysis),
        "known": str(analysis.tally),
        "growth": [{"runs": runs, **_share(share)} for runs, share in growth(analysis)],
        "shortfalls": {
            "pair": list(evaluation.pair_shortfalls.items()),
            "load": list(evaluation.load_shortfalls.items()),
        },
        "choices": {"load": _share(evaluation.selection), "run": _share(evaluation.missed_judged)},
        "problems": to_builtins(results.problems),
        "spend": to_builtins(results.spend),
        "baselines": len(analysis.stored.traces) - len(results.traces),
        "skills": [_skill(figures, is_case=n >= len(analysis.skills)) for n, figures in enumerate(skills)],
        "runs": [_run(trace, rows[trace.id]) for trace in results.traces],
        "breakdown": _breakdown(analysis),
        "repeats": None if results.loads_only else _repeats(analysis),
        "baseline": None if results.loads_only else _baseline(analysis),
    }
    starts = range(0, len(results.traces), RUNS_PER_BLOCK)
    return index, (_details(results.traces[start : start + RUNS_PER_BLOCK], rows) for start in starts)


def _rows(traces: Sequence[TraceResult], skills: Sequence[SkillFigures]) -> dict[str, list[_Row]]:
    rows: dict[str, list[_Row]] = {trace.id: [] for trace in traces}
    for position, figures in enumerate(skills):
        verdicts = (verdict for rule in figures.constraints for verdict in rule.verdicts)
        for trace, own in grouped(verdicts, lambda verdict: verdict.trace).items():
            rows[trace].append((position, own))
    return rows


def _share(share: Share) -> _Json:
    return {**asdict(share), "text": str(share)}


def _skill(figures: SkillFigures, *, is_case: bool) -> _Json:
    skill = figures.skill
    return {
        "name": skill.name,
        "path": skill.path,
        "isCase": is_case,
        "hasText": bool(skill.text),
        "denominator": figures.denominator,
        "runs": figures.runs,
        "loadingUnknown": figures.loading_unknown,
        "coverage": _share(figures.coverage),
        "tally": asdict(figures.tally),
        "files": [asdict(file) for file in marked_files(figures)],
        "rules": [_rule(rule, skill.stale) for rule in figures.constraints],
    }


def _rule(rule: ConstraintFigures, stale: Sequence[str]) -> _Json:
    constraint = rule.constraint
    try:
        demand = describe(constraint.check) if constraint.check else ""
    except InvalidCheck:  # masking a secret can break a pattern
        demand = "This check cannot be put into words."
    return {
        **{name: getattr(constraint, name) for name in ("id", "when", "shall", "kind", "check", "reviewed")},
        "demand": demand,
        "stale": constraint.id in stale,
        "standing": rule.standing,
        "tally": asdict(rule.tally),
    }


def _run(trace: TraceResult, rows: Sequence[_Row]) -> _Json:
    return {
        "id": trace.id,
        "path": trace.path,
        "format": trace.format,
        "agent": agent_and_model(trace),
        "task": trace.run.task or trace.case,
        "succeeded": trace.run.succeeded,
        "request": trace.request,
        "gap": record_gap(trace),
        "loads": to_builtins(trace.loads),
        "rejected": to_builtins(trace.rejected),
        "missed": [[name, trace.missed_reasons.get(name, "")] for name in trace.missed],
        "rows": [[position, "".join([_LETTERS[v.verdict] for v in verdicts])] for position, verdicts in rows],
    }


def _details(traces: Sequence[TraceResult], rows: dict[str, list[_Row]]) -> _Json:
    """Reasons repeat from run to run, so each is written once."""
    notes: dict[tuple[str, str, bool], int] = {}

    def row(verdicts: Sequence[Verdict]) -> _Json:
        tally = Tally.of(verdicts)
        grounds = [
            [
                notes.setdefault((verdict.reason, verdict.judge, verdict.unread), len(notes)),
                *((c.event, c.line, c.quote, c.file) for c in verdict.evidence),
            ]
            for verdict in verdicts
        ]
        return {"known": str(tally), "rating": str(tally.rating or "Not rated"), "grounds": grounds}

    runs = [
        {
            "events": trace.events,
            "started": trace.run.started,
            "missedUnjudged": trace.missed_unjudged,
            "loadingNone": to_builtins(trace.loading_none),
            "timeline": [(s.event, s.line, s.kind, s.text, s.tool, int(s.failed), s.actor) for s in trace.timeline],
            "rows": [row(verdicts) for _, verdicts in rows[trace.id]],
        }
        for trace in traces
    ]
    return {"runs": runs, "notes": list(notes)}


def _repeats(analysis: Analysis) -> _Json | None:
    if not (found := repeats.repeated(analysis)):
        return None
    figures = {"header": repeats.CASE_HEADER, "cases": found.cases, "passK": found.pass_k_ends}
    return {**figures, "flaky": found.flaky, "flakyNote": repeats.FLAKY}


def _baseline(analysis: Analysis) -> _Json | None:
    if not (found := repeats.compared(analysis)):
        return None
    rules = [(repeats.EFFECTS[effect], rule) for effect, alike in found.rules.items() for rule in alike]
    return {"note": found.note, "rules": rules}


def _breakdown(analysis: Analysis) -> _Json:
    def estimate(value: Estimate) -> _Json:
        interval = value.interval and {**asdict(value.interval), "text": str(value.interval)}
        return {**_share(value.share), "interval": interval}

    found = breakdown(analysis)
    return {
        "note": tables.NOTE,
        "tables": {
            table.by: [
                {
                    "label": row.label,
                    "runs": row.runs,
                    "loaded": row.loaded,
                    "coverage": estimate(row.coverage),
                    "pairs": estimate(row.pair_coverage),
                    "judged": _share(row.judged),
                    "violations": row.violated.sure,
                    "success": estimate(row.task_success),
                }
                for row in table.rows
            ]
            for table in found.tables
        },
        "bands": [{"label": b.label, "count": tables.band_count(b), **estimate(b.skills)} for b in found.bands],
    }
