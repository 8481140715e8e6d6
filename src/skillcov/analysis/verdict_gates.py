"""Gates that rest on judgements: coverage, following, violations and missed skills."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from skillcov.analysis.figures import NO_TEXT, LoadFigures, SkillFigures
from skillcov.analysis.items import GateItem
from skillcov.analysis.shares import LEVEL_FLOORS, State, Tally
from skillcov.model.gaps import absence_doubt, record_gap
from skillcov.model.results import Level, Results


def verdict_items(
    results: Results, skills: Sequence[SkillFigures], loads: Sequence[LoadFigures], tally: Tally
) -> list[GateItem]:
    gates = results.gates
    items: list[GateItem] = []
    if gates.min_coverage is not None:
        items += _coverage(results, skills, gates.min_coverage)
    if gates.min_following is not None:
        items += _following(results, loads, gates.min_following)
    if gates.min_judged is not None:
        items += _judged(results, loads, tally, gates.min_judged)
    if gates.max_violations is not None:
        state: State = "failed" if tally.violated > gates.max_violations else "held" if tally.pairs else "incomplete"
        detail = f"{tally.violated} found" if tally.pairs else "there is no pair to judge"
        items.append(GateItem(f"max-violations {gates.max_violations}", "all runs", state, detail))
    if doubt := _distrust(results):
        items = [replace(item, state="incomplete", detail=f"{item.detail}; but {doubt}") for item in items]
    if gates.max_missed is not None:
        items.append(_missed(results, gates.max_missed))
    return items


def _partial_records(results: Results, gate: str) -> Iterator[GateItem]:
    # What is lost of a record may hold a whole further load, which no verdict stands for.
    for trace in results.traces:
        if gap := record_gap(trace):
            yield GateItem(gate, trace.path, "incomplete", gap)


def _coverage(results: Results, skills: Sequence[SkillFigures], percent: float) -> Iterator[GateItem]:
    gate = f"min-coverage {percent:g}"
    given = [figures for figures in skills if figures.skill.path]
    if not given:
        yield from _partial_records(results, gate)
    if not skills:
        yield GateItem(gate, "all skills", "incomplete", "no skill was given or loaded")
    doubtful = [trace for trace in results.traces if absence_doubt(trace)]
    unfinished = sum(bool(trace.case) and trace.ending != "finished" for trace in doubtful)
    for figures in given or skills:
        share = figures.coverage
        detail = f"coverage is {share} ({share.sure} of {share.total} rules)" if share.total else "it has no rules"
        state = share.at_least(percent) if results.traces else "incomplete"
        # A case that did not finish might have covered more, and "never loaded" is an absence like any other.
        unseen = unfinished if figures.runs else len(doubtful)
        if unseen and (state == "failed" or (figures.loading_unknown and state != "held")):
            state = "incomplete"
            detail += f", but {unseen} of {len(results.traces)} runs are not wholly on record"
        elif not figures.runs:
            detail = f"{'no load on record' if figures.loading_unknown else 'never loaded'}; {detail}"
        yield GateItem(gate, figures.skill.name, state, detail)


def _following(results: Results, loads: Sequence[LoadFigures], level: Level) -> Iterator[GateItem]:
    gate = f"min-following {level}"
    for load in loads:
        rating = load.tally.rating
        detail = f"{load.tally} ({rating})" if rating else f"cannot be rated: {load.shortfall or load.tally}"
        state = load.tally.following.at_least(LEVEL_FLOORS[level])
        yield GateItem(gate, load.trace.path, state, f"{load.skill.name}: {detail}")
    quiet_cases = {case.id for case in results.cases if not case.require and (case.expect_none or case.forbid)}
    for trace in results.traces:
        if not trace.loaded and trace.case not in quiet_cases:
            yield GateItem(gate, trace.path, "incomplete", "it loaded no skill, so there is nothing to rate")
    if not loads:
        yield GateItem(gate, "all runs", "incomplete", "there is no load to rate")
    yield from _partial_records(results, gate)


def _judged(results: Results, loads: Sequence[LoadFigures], tally: Tally, percent: float) -> Iterator[GateItem]:
    gate = f"min-judged {percent:g}"
    share = tally.judged
    detail = f"{share} judged ({share.sure} of {share.total} pairs)" if share.total else "there is no pair to judge"
    # Too little judged says nothing against the agent: it is the very meaning of incomplete.
    yield GateItem(gate, "all runs", "held" if share.at_least(percent) == "held" else "incomplete", detail)
    for load in loads:
        if not load.skill.text:
            yield GateItem(gate, load.trace.path, "incomplete", f"{load.skill.name}: {NO_TEXT}")
    for trace in results.traces:
        # Other gaps show in the share judged. A broken record must not even lower the count of violations.
        if trace.ending == "cut" or "damage" in trace.blind:
            yield GateItem(gate, trace.path, "incomplete", record_gap(trace))


def _missed(results: Results, most: int) -> GateItem:
    missed = sum(len(trace.missed) for trace in results.traces)
    open_runs = sum(bool(trace.missed_unjudged) for trace in results.traces)
    state: State = "failed" if missed > most else "incomplete" if open_runs or not results.traces else "held"
    detail = f"{missed} missed" + (f"; not settled for {open_runs} of {len(results.traces)} runs" if open_runs else "")
    return GateItem(f"max-missed {most}", "all runs", state, detail)


def _distrust(results: Results) -> str:
    """Why the verdicts may not yet decide a gate."""
    if results.loads_only:
        return "`skillcov loads` judges nothing; use `skillcov check`"
    needed = results.gates.min_agreement
    if needed is None:
        return ""
    reached = {agreement.judge: agreement.low for agreement in results.agreements}
    for judge in sorted({verdict.judge for verdict in results.verdicts if verdict.verdict != "unjudged"}):
        if judge not in reached:
            return f"the judge `{judge}` is not calibrated; run `skillcov calibrate` and pass --calibration"
        if reached[judge] < needed:
            return f"the judge `{judge}` is only shown to agree {int(reached[judge])}% of the time, not {needed:g}%"
    return ""
