"""A summary that fits in a pull request's comment."""

from collections import Counter

from skillcov.analysis import Analysis, ConstraintFigures, Decision, SkillFigures
from skillcov.analysis.written import written_expectations
from skillcov.reports import repeats, words
from skillcov.reports.markdown_text import code, section, table
from skillcov.reports.words import counted, place

_Rule = tuple[SkillFigures, ConstraintFigures]


def render(analysis: Analysis) -> str:
    word, meaning = words.outcome(analysis.decision)
    meaning += words.ungated(analysis)
    lines = [f"## skillcov: {word}", "", meaning, "", *_figures(analysis), *gate_section(analysis.decision)]
    lines += _loading(analysis) if analysis.results.loads_only else _findings(analysis)
    problems = sorted(analysis.results.problems, key=lambda problem: not problem.unread)
    entries = (f"{code(place(problem.file, problem.line))}: {code(problem.message)}" for problem in problems)
    lines += section("Problems with the input", entries, len(problems), folded=not analysis.evaluation.unread)
    return "\n".join(lines) + "\n"


def gate_section(decision: Decision) -> list[str]:
    unmet = sorted((item for item in decision.items if item.state != "held"), key=lambda item: item.state)
    entries = (f"**{i.state}** {code(i.gate)} for {code(place(i.subject, i.line))}: {code(i.detail)}" for i in unmet)
    return [*(["", code(decision.misuse)] if decision.misuse else []), *section("Unmet gates", entries, len(unmet))]


def _figures(analysis: Analysis) -> list[str]:
    evaluation = analysis.evaluation
    summary = "; ".join((counted(evaluation.traces, "run"), *words.without_loads(analysis))) + "."
    if evaluation.expected.total:
        summary += f" Expected loads observed: {evaluation.expected.sure:,} of {evaluation.expected.total:,}."
    if analysis.results.loads_only:
        return [summary, "Only loading was looked at: no rule was judged."]
    figures = words.headline(analysis)
    summary += f" Verdicts: {words.counts(analysis.tally) if analysis.tally.pairs else 'none'}."
    note = " A range counts what is undecided first against, then for." if analysis.tally.undecided else ""
    return [*table(list(figures), [[f"**{share}**" for share in figures.values()]]), "", summary + note]


def _loading(analysis: Analysis) -> list[str]:
    rows = ((code(figures.skill.name, 80), f"{figures.runs:,}") for figures in analysis.skills)
    return [*_arrivals(analysis), "", *table(("Skill", "Runs that loaded it"), rows, len(analysis.skills))]


def _arrivals(analysis: Analysis) -> list[str]:
    traces = analysis.results.traces
    found = Counter[tuple[str, str]]()
    for trace in traces:
        absent = (load for load in trace.loads if load.skill not in trace.loaded)
        found.update({(load.skill, f"load {load.status}") for load in absent})
        found.update({(rejection.name, "refused at start-up") for rejection in trace.rejected})
        found.update((name, "fitted the request and was not loaded") for name in trace.missed)
        unfitting = (load for load in trace.loads if load.selection and load.selection.answer == "no")
        found.update({(load.skill, "did not fit the request") for load in unfitting})
    entries = (f"{code(name, 80)}: {what}, in {counted(runs, 'run')}" for (name, what), runs in found.most_common())
    return section("Loading and choice", entries, len(found))


def _findings(analysis: Analysis) -> list[str]:
    evidence = words.Evidence(analysis.results)
    rules = [(s, rule) for s in (*analysis.skills, *written_expectations(analysis)) for rule in s.constraints]
    broken = sorted((pair for pair in rules if pair[1].tally.violated), key=lambda pair: -pair[1].tally.violated)
    gaps = [pair for pair in rules if pair[1].standing in ("not_triggered", "no_evidence", "never_loaded")]
    violations = (
        f"{_rule(pair)}\n  - {code(evidence.of(words.with_verdict(pair[1], 'violated')[0]), 300)}" for pair in broken
    )
    shortfalls = _shortfalls(analysis)
    return [
        *section("Violated rules", violations, len(broken)),
        *_arrivals(analysis),
        *_repeats(analysis),
        *_baseline(analysis),
        *_skills(analysis),
        *section("Not judged", shortfalls, len(shortfalls)),
        *section("Never exercised", map(_rule, gaps), len(gaps), folded=True),
    ]


def _rule(pair: _Rule) -> str:
    skill, rule = pair
    where = place(skill.skill.name, rule.constraint.spans[0][0] if rule.constraint.spans else 0)
    return f"{code(where, 80)} {code(words.sentence(rule.constraint))}: {words.counts(rule.tally)}"


def _shortfalls(analysis: Analysis) -> list[str]:
    evaluation = analysis.evaluation
    questions = (
        ("load", evaluation.selection, "whether the skill fitted"),
        ("run", evaluation.missed_judged, "whether a skill was missed"),
    )
    return [
        *(f"{counted(s.total - s.sure, noun)}: {what}" for noun, s, what in questions if s.sure < s.total),
        *(f"{counted(count, 'load')}: {code(reason)}" for reason, count in evaluation.load_shortfalls.items()),
        *(f"{counted(count, 'pair')}: {code(reason)}" for reason, count in evaluation.pair_shortfalls.items()),
    ]


def _repeats(analysis: Analysis) -> list[str]:
    if not (found := repeats.repeated(analysis)):
        return []
    rows = ((code(case, 80), *cells) for case, *cells in found.cases)
    flaky = (f"{_worded(rule)}: {code(rule.finding)}" for rule in found.flaky)
    return [
        *("", "### Repeats", "", *table(repeats.CASE_HEADER, rows, len(found.cases))),
        *("", *(f"- {figure}" for figure in found.pass_k_ends)),
        *section("Flaky rules", flaky, len(found.flaky)),
    ]


def _baseline(analysis: Analysis) -> list[str]:
    if not (found := repeats.compared(analysis)):
        return []
    lines = ["", "### Baseline", "", f"{found.note}."]
    for effect, rules in found.rules.items():
        entries = (f"{_worded(rule)}: {rule.finding}" for rule in rules)
        lines += section(repeats.EFFECTS[effect], entries, len(rules), folded=effect not in ("improved", "worsened"))
    return lines


def _worded(rule: repeats.Rule) -> str:
    return f"{code(rule.skill or 'expectation', 80)} {code(rule.text)}"


def _skills(analysis: Analysis) -> list[str]:
    def row(figures: SkillFigures) -> list[str]:
        return [code(figures.skill.name, 80), *words.skill_counts(figures)]

    skills = words.by_need(analysis)
    header = ("Skill", "Runs", "Rules", "Coverage", "Followed", "Violated", "Not triggered", "Undecided")
    return ["", "### Skills", "", *table(header, map(row, skills), len(skills))] if skills else []
