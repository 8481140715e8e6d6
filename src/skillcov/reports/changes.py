"""A comparison of two results, for the terminal, a pull request or a program."""

import json
from collections.abc import Iterator
from math import ceil, floor

import msgspec

from skillcov.analysis import ConstraintFigures
from skillcov.analysis.comparison import Comparison, Shift
from skillcov.analysis.comparison_rules import DOUBTS, REGRESSIONS, Change, RuleChange
from skillcov.model.results import FORMAT, Results
from skillcov.reports import markdown_text, words
from skillcov.reports.markdown import gate_section
from skillcov.reports.markdown_text import code
from skillcov.reports.terminal_text import Screen
from skillcov.reports.words import counted

TITLES: dict[Change, str] = {
    "newly_violated": "Newly violated",
    "violated_more": "Violated more often",
    "lost": "Coverage lost",
    "perhaps_newly_violated": "Violated now, undecided before",
    "became_unjudged": "Covered before, unjudged now",
    "less_judged": "Decided in every run before, not now",
    "still_violated": "Still violated",
    "not_shown_fixed": "Violated before, not shown to be fixed",
    "fixed": "Fixed",
    "gained": "Coverage gained",
    "newly_judged": "Covered now, unjudged before",
    "added": "Rules added",
    "removed": "Rules removed",
}
_HEADER = ("Figure", "Before", "After", "Change, points", "95% interval")
_COLOURS: dict[str, str] = {
    **dict.fromkeys((*REGRESSIONS, "still_violated", "failed"), "red"),
    **dict.fromkeys((*DOUBTS, "not_shown_fixed", "incomplete"), "yellow"),
    **dict.fromkeys(("fixed", "gained", "passed"), "green"),
}
_MOST_RULES = 4


def terminal(comparison: Comparison, after: Results, *, full: bool = False) -> str:
    screen = Screen(full=full)
    evidence = words.Evidence(after)
    screen.heading(_runs(comparison))
    screen.lines.append(_pairing(comparison))
    for change, rules in _groups(comparison):
        screen.heading(TITLES[change], _COLOURS.get(change), counted(len(rules), "rule"))
        for rule in rules[: screen.limit(_MOST_RULES)]:
            screen.entry(_name(rule), words.sentence(rule.latest.constraint))
            screen.entry("", _transition(rule), depth=2)
            for grounds in _violation(rule, evidence):
                screen.entry("", grounds, depth=2)
        screen.more(len(rules), _MOST_RULES, "rule")
    screen.table(_HEADER, map(_cells, comparison.shifts), left=(0, 4))
    screen.lines += ["", _unchanged(comparison)]
    if screen.shortened:
        screen.lines.append("Add -v to see every rule.")
    decision = comparison.decision
    word, meaning = _outcome(comparison)
    screen.heading(
        word.upper() if decision.gated or decision.status else word,
        _COLOURS.get(decision.outcome),
        f"{meaning} (exit {decision.status})",
    )
    for item in decision.items:
        screen.entry("", f"{item.gate}, {item.subject}: {item.detail}", tail=f"({item.state})")
    return "\n".join(screen.lines[1:])


def markdown(comparison: Comparison, after: Results) -> str:
    evidence = words.Evidence(after)

    def entry(rule: RuleChange) -> str:
        line = f"{code(_name(rule), 80)} {code(words.sentence(rule.latest.constraint))}: {_transition(rule)}"
        return "\n  - ".join((line, *(code(grounds, 300) for grounds in _violation(rule, evidence))))

    word, meaning = _outcome(comparison)
    lines = [
        f"## skillcov diff: {word}",
        "",
        meaning,
        "",
        *markdown_text.table(_HEADER, map(_cells, comparison.shifts)),
    ]
    lines += ["", f"{_runs(comparison)}. {_pairing(comparison)} {_unchanged(comparison)}"]
    lines += gate_section(comparison.decision)
    for change, rules in _groups(comparison):
        lines += markdown_text.section(TITLES[change], map(entry, rules), len(rules), folded=change not in _COLOURS)
    return "\n".join(lines) + "\n"


def as_json(comparison: Comparison) -> str:
    def side(rule: ConstraintFigures | None) -> object:
        return rule and {"id": rule.constraint.id, "shall": rule.constraint.shall, "verdicts": rule.tally}

    data = {
        "format": FORMAT,
        "outcome": comparison.decision.outcome,
        "status": comparison.decision.status,
        "gates": comparison.decision.items,
        "runs": comparison.runs,
        "pairing": comparison.pairing,
        "figures": [{**msgspec.structs.asdict(shift), "points": shift.points} for shift in comparison.shifts],
        "rules": [
            {"skill": rule.skill, "changes": rule.changes, "before": side(rule.before), "after": side(rule.after)}
            for rule in comparison.rules
        ],
    }
    return json.dumps(msgspec.to_builtins(data), indent=1) + "\n"


def _outcome(comparison: Comparison) -> tuple[str, str]:
    word, meaning = words.outcome(comparison.decision)
    return word, "Every gate holds for the rules that were judged." if word == "Passed" else meaning


def _groups(comparison: Comparison) -> Iterator[tuple[Change, list[RuleChange]]]:
    return ((change, rules) for change in TITLES if (rules := comparison.having(change)))


def _runs(comparison: Comparison) -> str:
    return f"{counted(comparison.runs[0], 'run')} before, {comparison.runs[1]:,} after"


def _pairing(comparison: Comparison) -> str:
    pairing = comparison.pairing
    if not pairing.by:
        return "The runs are unpaired: most share no case, task or request with the other side."
    alone = f" Without a partner: {counted(pairing.alone[0], 'run')} before and {pairing.alone[1]:,} after."
    return f"Runs are paired by {pairing.by}; {pairing.shared:,} on both sides.{alone if any(pairing.alone) else ''}"


def _unchanged(comparison: Comparison) -> str:
    same = counted(sum(not rule.changes for rule in comparison.rules), "rule")
    blind = f" Of these, {comparison.undecided:,} had undecided runs, which could hide one." * bool(
        comparison.undecided
    )
    return f"No change was seen in {same}.{blind}"


def _name(rule: RuleChange) -> str:
    return f"{rule.skill} {rule.latest.constraint.id}"


def _transition(rule: RuleChange) -> str:
    before, after = (words.counts(side.tally) if side else "no such rule" for side in (rule.before, rule.after))
    texts = {words.sentence(side.constraint) for side in (rule.before, rule.after) if side}
    return f"{before} → {after}{' (reworded)' if len(texts) > 1 else ''}"


def _violation(rule: RuleChange, evidence: words.Evidence) -> list[str]:
    return [evidence.of(verdict) for verdict in words.with_verdict(rule.after, "violated")[:1]] if rule.after else []


def _cells(shift: Shift) -> tuple[str, ...]:
    change = " to ".join(dict.fromkeys(f"{end:+.1f}" for end in shift.points)) if shift.points else "n/a"
    interval = "too few to say" if shift.points else "n/a"
    if found := shift.interval:
        pairing = "paired" if shift.paired else "unpaired"
        interval = f"{floor(found.low):+d} to {ceil(found.high):+d} ({pairing} {found.unit})"
    return shift.figure, str(shift.before), str(shift.after), change, interval
