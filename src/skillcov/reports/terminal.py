"""The terminal report: first what needs attention, then the figures, last the gate."""

from collections import Counter
from pathlib import PurePath

import click

from skillcov.analysis import Analysis, GateItem
from skillcov.analysis.figures import grouped
from skillcov.analysis.gate import INPUT
from skillcov.masking import one_line
from skillcov.reports import repeats, words
from skillcov.reports import terminal_findings as findings
from skillcov.reports.terminal_text import Screen
from skillcov.reports.words import counted

_SKILL_ROWS = 12
_LOAD_ROWS = 15
_CASE_ROWS = 10
_RULE_ROWS = 5


def render(analysis: Analysis, *, full: bool = False, tables: bool = False) -> str:
    screen = Screen(full=full)
    results = analysis.results
    loaded = sum(figures.runs > 0 for figures in analysis.skills)
    title = (
        f"{counted(len(results.traces), 'run')}, {counted(len(analysis.loads), 'load')} of {counted(loaded, 'skill')}"
    )
    notes = [
        *words.without_loads(analysis),
        f"{counted(results.passed_over, 'other file')} passed over" * bool(results.passed_over),
    ]
    screen.heading(title, note="; ".join(filter(None, notes)))
    screen.abbreviate((trace.path for trace in results.traces), "Runs")
    screen.abbreviate((str(PurePath(skill.path).parent) for skill in results.skills if skill.path), "Skills")
    findings.unmet_gates(screen, analysis)
    findings.problems(screen, analysis)
    findings.refusals(screen, analysis)
    if results.loads_only:
        _loads(screen, analysis)
    else:
        findings.violations(screen, analysis)
        findings.choices(screen, analysis)
        findings.never_exercised(screen, analysis)
        findings.not_judged(screen, analysis)
        _ratings(screen, analysis)
        _repeats(screen, analysis)
        _baseline(screen, analysis)
        _skills(screen, analysis)
        _totals(screen, analysis)
    if tables:
        from skillcov.reports.tables import lines

        screen.lines += ["", *lines(analysis)]
    _closing(screen, analysis)
    return "\n".join(screen.lines[1:])


def _loads(screen: Screen, analysis: Analysis) -> None:
    traces = analysis.results.traces
    if traces and (screen.full or len(traces) <= _LOAD_ROWS):
        screen.heading("Loads")
        for trace in traces:
            loads = [f"{x.skill} ({x.route}, line {x.line})" for x in trace.loads if x.status == "loaded"]
            screen.entry(trace.path, ", ".join(loads) or "none on record")
    attempts = grouped((load for trace in traces for load in trace.loads), lambda load: load.skill)
    runs = {figures.skill.name: figures.runs for figures in analysis.skills}
    names = sorted({*runs, *attempts}, key=lambda name: (-runs.get(name, 0), name))
    rows = []
    for name in names[: screen.limit(2 * _SKILL_ROWS)]:
        statuses = Counter(load.status for load in attempts[name])
        routes = ", ".join(sorted({load.route for load in attempts[name]}))
        rows.append((name, f"{runs.get(name, 0):,}", f"{statuses['failed']:,}", f"{statuses['unresolved']:,}", routes))
    if rows:
        screen.table(("Skill", "Runs", "Failed", "Unresolved", "Routes"), rows, left=(0, 4))
        screen.more(len(names), 2 * _SKILL_ROWS, "skill")


def _ratings(screen: Screen, analysis: Analysis) -> None:
    if analysis.loads and (screen.full or len(analysis.results.traces) == 1):
        screen.heading("Following")
        for load in analysis.loads:
            rating = load.tally.rating
            where = load.trace.path if len(analysis.results.traces) > 1 else ""
            known = load.tally if load.tally.pairs else load.shortfall
            screen.entry(where, f"{load.skill.name}: {known}", tail=str(rating or "not rated"))


def _repeats(screen: Screen, analysis: Analysis) -> None:
    if found := repeats.repeated(analysis):
        screen.table(repeats.CASE_HEADER, found.cases[: screen.limit(_CASE_ROWS)])
        screen.more(len(found.cases), _CASE_ROWS, "case")
        screen.lines += found.pass_k if screen.full else found.pass_k_ends
        if found.flaky:
            screen.heading("Flaky", "yellow", repeats.FLAKY)
            _rules(screen, found.flaky, depth=1)


def _baseline(screen: Screen, analysis: Analysis) -> None:
    if found := repeats.compared(analysis):
        screen.heading("Baseline", note=found.note)
        for effect, rules in found.rules.items():
            screen.entry("", f"{repeats.EFFECTS[effect]}: {counted(len(rules), 'rule')}")
            if effect != "not_compared" or screen.full:
                _rules(screen, rules, depth=2)


def _rules(screen: Screen, rules: list[repeats.Rule], depth: int) -> None:
    for rule in rules[: screen.limit(_RULE_ROWS)]:
        screen.entry(rule.skill, rule.text, depth=depth, tail=rule.finding)
    screen.more(len(rules), _RULE_ROWS, "rule")


def _skills(screen: Screen, analysis: Analysis) -> None:
    skills = words.by_need(analysis)
    if skills:
        header = ("Skill", "Runs", "Rules", "Coverage", "Followed", "Violated", "Untriggered", "Undecided", "Rules are")
        rows = ((f.skill.name, *words.skill_counts(f), f.denominator) for f in skills[: screen.limit(_SKILL_ROWS)])
        screen.table(header, rows, left=(0, 8))
        screen.more(len(skills), _SKILL_ROWS, "skill")


def _totals(screen: Screen, analysis: Analysis) -> None:
    evaluation = analysis.evaluation
    shares = {
        "expected loads seen": evaluation.expected,
        "loads with enough record": evaluation.judgeable,
        "pairs judged": evaluation.judged,
    }
    judged = "; ".join(f"{share.sure:,} of {share.total:,} {what}" for what, share in shares.items() if share.total)
    if analysis.skills:
        success = analysis.task_success
        apart = f" Apart from that, {success.sure:,} of {counted(success.total, 'task')} succeeded." * bool(
            success.total
        )
        screen.lines += ["", f"Skill coverage {analysis.coverage}, pair coverage {analysis.pair_coverage}.{apart}"]
    if judged:
        screen.lines.append(f"Evaluation coverage {evaluation.judged}: {judged}.")
    for spend in (spend for spend in analysis.results.spend if spend.requests or spend.cached):
        cost = "cost unknown" if spend.cost is None else f"${spend.cost:.4f}"
        screen.lines.append(
            f"Judge {one_line(spend.judge)}: {counted(spend.requests, 'request')} ({spend.cached:,} cached, "
            f"{spend.failed:,} failed), {spend.input_tokens:,} tokens in and {spend.output_tokens:,} out, {cost}."
        )


def _gate_name(item: GateItem) -> str:
    return "see what is said of the traces above" if item.gate == INPUT else item.gate


def _closing(screen: Screen, analysis: Analysis) -> None:
    decision = analysis.decision
    unmet = {
        state: ", ".join(list(dict.fromkeys(_gate_name(item) for item in decision.items if item.state == state))[:6])
        for state in ("failed", "incomplete")
    }
    also = f" Incomplete: {unmet['incomplete']}." * bool(unmet["incomplete"])
    word, colour, detail = {
        "passed": ("PASSED", "green", words.outcome(decision)[1] + words.ungated(analysis)),
        "failed": ("FAILED", "red", f"{unmet['failed']}.{also}"),
        "incomplete": ("INCOMPLETE", "yellow", f"Not enough was seen or judged to decide: {unmet['incomplete']}."),
        "misused": ("WRONG USAGE", "red", decision.misuse),
        "reported": ("Report only", None, "No gate was set."),
    }[decision.outcome]
    if screen.shortened:
        screen.lines.append(click.style("Add -v to see everything, or --html FILE to browse it.", dim=True))
    screen.heading(word, colour, f"{detail} (exit {decision.status})")
