"""The parts of the terminal report that ask for attention."""

from collections import Counter
from itertools import chain, zip_longest
from typing import TypeVar

from skillcov.analysis import Analysis, ConstraintFigures, SkillFigures
from skillcov.analysis.figures import grouped
from skillcov.analysis.gate import INPUT
from skillcov.model.results import TraceResult, Verdict
from skillcov.model.skill import Constraint
from skillcov.reports.terminal_text import Screen, rule_place
from skillcov.reports.words import counted, place, sentence

_Item = TypeVar("_Item")
_FEW = 3
_SOME = 4


def unmet_gates(screen: Screen, analysis: Analysis) -> None:
    # An unread file is listed with the problems.
    unmet = [i for i in analysis.decision.items if i.state != "held" and (i.gate != INPUT or i.subject == "all runs")]
    for state, title, colour in (("failed", "Failed", "red"), ("incomplete", "Incomplete", "yellow")):
        items = _in_turn(list(grouped((i for i in unmet if i.state == state), lambda item: item.gate).values()))
        if items:
            screen.heading(title, colour)
            for item in items[: screen.limit(_SOME)]:
                screen.entry(place(item.subject, item.line), item.detail, tail=f"({item.gate})")
            screen.more(len(items), _SOME, "item")


def problems(screen: Screen, analysis: Analysis) -> None:
    found = sorted(analysis.results.problems, key=lambda problem: not problem.unread)
    if found:
        unread = analysis.evaluation.unread
        screen.heading("Problems", "yellow", f"{counted(unread, 'file')} not read" if unread else "")
        for problem in found[: screen.limit(_FEW)]:
            screen.entry(place(problem.file, problem.line), tail=f"{problem.message} ({problem.code})")
        screen.more(len(found), _FEW, "problem")


def refusals(screen: Screen, analysis: Analysis) -> None:
    entries = [
        (place(load.file or trace.path, load.line), f"{load.skill}: {load.status}. {load.reason}")
        for trace in analysis.results.traces
        for load in trace.loads
        if load.status != "loaded" and load.skill not in trace.loaded
    ]
    rejected = {r: trace.path for trace in analysis.results.traces for r in trace.rejected}
    entries += [(path, f"{r.name}: refused at start-up, so never on offer. {r.reason}") for r, path in rejected.items()]
    if entries:
        screen.heading("Skills that did not arrive", "yellow")
        for where, text in entries[: screen.limit(_FEW - 1)]:
            screen.entry(where, text)
        screen.more(len(entries), _FEW - 1, "attempt")


def violations(screen: Screen, analysis: Analysis) -> None:
    traces = {trace.id: trace for trace in analysis.results.traces}
    by_skill = [
        sorted(((f, c) for c in f.constraints if c.tally.violated), key=lambda pair: -pair[1].tally.violated)
        for f in sorted(analysis.skills, key=lambda f: (not f.skill.path, -f.tally.violated))
    ]
    broken = [
        (_where(skill, rule.constraint), sentence(rule.constraint), rule.verdicts) for skill, rule in _in_turn(by_skill)
    ]
    texts = {rule.id: rule.shall for case in analysis.results.cases for rule in case.constraints}
    for name, verdicts in grouped(analysis.expectations, lambda verdict: verdict.constraint).items():
        if any(verdict.verdict == "violated" for verdict in verdicts):
            broken.append((f"case {name}", texts[name], verdicts))
    if not broken:
        return
    note = f"{counted(len(broken), 'rule')} broken, {counted(analysis.tally.violated, 'time')}"
    screen.heading("Violations", "red", note)
    for where, text, judged in broken[: screen.limit(_SOME)]:
        violated = [verdict for verdict in judged if verdict.verdict == "violated"]
        screen.entry(where, text, tail=f"({len(violated):,} of {counted(len(judged), 'run')})")
        for verdict in violated[: screen.limit(1)]:
            _evidence(screen, traces[verdict.trace], verdict)
    screen.more(len(broken), _SOME, "rule")


def _evidence(screen: Screen, trace: TraceResult, verdict: Verdict) -> None:
    unread = "(the agent never read this rule)" if verdict.unread else ""
    if not verdict.evidence:
        screen.entry(trace.path, verdict.reason, depth=2, tail=unread)
    for number, citation in enumerate(verdict.evidence[: screen.limit(1)]):
        text = f"{verdict.reason}: {citation.quote}" if verdict.reason and not number else citation.quote
        screen.entry(place(citation.file or trace.path, citation.line), text, depth=2, tail=unread)


def choices(screen: Screen, analysis: Analysis) -> None:
    traces = analysis.results.traces
    entries = []
    missed = grouped(((name, trace) for trace in traces for name in trace.missed), lambda pair: pair[0])
    for name, pairs in sorted(missed.items(), key=lambda item: -len(item[1])):
        for _, trace in pairs[: screen.limit(1)]:
            runs = f"({counted(len(pairs), 'run')})" if len(pairs) > 1 and not screen.full else ""
            entries.append((trace.path, f"missed {name}: {trace.missed_reasons.get(name, '')}", runs))
    entries += [
        (place(load.file or trace.path, load.line), f"{load.skill} did not fit: {load.selection.reason}", "")
        for trace in traces
        for load in trace.loads
        if load.selection and load.selection.answer == "no"
    ]
    if entries:
        screen.heading("Choice of skills", "yellow")
        for where, text, tail in entries[: screen.limit(_FEW - 1)]:
            screen.entry(where, text, tail=tail)
        screen.more(len(entries), _FEW - 1, "finding")


def never_exercised(screen: Screen, analysis: Analysis) -> None:
    unloaded = grouped((f for f in analysis.skills if not f.runs), lambda figures: figures.loading_unknown)
    skills = sorted(analysis.skills, key=lambda f: (not f.skill.path, -f.runs))
    gaps = _in_turn([[(f, c) for c in f.constraints if c.standing in ("not_triggered", "no_evidence")] for f in skills])
    if not gaps and not unloaded:
        return
    screen.heading("Never exercised", "yellow", "`skillcov gaps` drafts test cases for these")
    for unknown, alike in unloaded.items():
        names = ", ".join(figures.skill.name for figures in alike)
        screen.entry("", f"{'no load on record' if unknown else 'never loaded'}: {names}")
    for skill, rule in gaps[: screen.limit(_FEW)]:
        screen.entry(_where(skill, rule.constraint), sentence(rule.constraint), tail=_gap(rule))
    screen.more(len(gaps), _FEW, "rule")


def _gap(rule: ConstraintFigures) -> str:
    return "(never arose)" if rule.standing == "not_triggered" else "(the record cannot show it)"


def not_judged(screen: Screen, analysis: Analysis) -> None:
    evaluation = analysis.evaluation
    pairs = [(counted(n, "pair"), reason) for reason, n in evaluation.pair_shortfalls.items()]
    loads = [(counted(n, "load"), reason) for reason, n in evaluation.load_shortfalls.items()]
    open_runs = Counter(trace.missed_unjudged for trace in analysis.results.traces if trace.missed_unjudged)
    runs = [(counted(n, "run"), f"missed skills: {reason}") for reason, n in open_runs.most_common()]
    if len(runs) > 1 and not screen.full:
        runs = [(counted(open_runs.total(), "run"), "it is not settled whether a fitting skill was missed")]
    if open_choices := evaluation.selection.total - evaluation.selection.sure:
        runs.append((counted(open_choices, "load"), "whether the skill fitted the request is unclear"))
    entries = _in_turn([pairs, loads, runs])
    if entries:
        advice = bool(analysis.tally.unjudged) and not analysis.results.spend
        screen.heading("Not judged", "yellow", "write a check for a rule, or add --judge" if advice else "")
        for count, reason in entries[: screen.limit(_SOME)]:
            screen.entry("", f"{count}: {reason}")
        screen.more(len(entries), _SOME, "reason")


def _in_turn(groups: list[list[_Item]]) -> list[_Item]:
    """The first of each group, then the second of each, so that a short list is not all from one."""
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]


def _where(figures: SkillFigures, constraint: Constraint) -> str:
    line = constraint.spans[0][0] if constraint.spans else 0
    return rule_place(figures.skill.name, figures.skill.path, constraint.file, line)
