"""The gaps, for the terminal."""

from collections.abc import Sequence

from skillcov.analysis import Analysis
from skillcov.analysis.figures import grouped
from skillcov.analysis.gaps import Gap, GapKind
from skillcov.analysis.gaps_cover import Cover
from skillcov.reports.terminal_text import Screen, rule_place
from skillcov.reports.words import counted, sentence

_ROWS = 15
_HEADINGS: dict[GapKind, tuple[str, str]] = {
    "scenario": ("Scenario gaps", "no run put these rules to the test"),
    "evidence": ("Evidence gaps", "the condition arose, but the record cannot show what the agent did"),
    "unjudged": ("Unjudged", "these may be covered or not"),
}


def render(analysis: Analysis, gaps: Sequence[Gap], cover: Cover, *, full: bool = False) -> str:
    screen = Screen(full=full)
    paths = {skill.name: skill.path for skill in analysis.results.skills}
    coverage, unread = analysis.coverage, analysis.evaluation.unread
    note = f"{coverage.sure:,} of {counted(coverage.total, 'rule')} covered by "
    note += counted(len(analysis.results.traces), "run") + f"; {counted(unread, 'file')} not read" * bool(unread)
    if unfinished := sum(trace.ending != "finished" for trace in analysis.results.traces):
        note += f"; {counted(unfinished, 'run')} did not finish, and might have covered more"
    screen.heading(f"Skill coverage {coverage}", note=note)
    for kind, found in grouped(gaps, lambda gap: gap.kind).items():
        title, meaning = _HEADINGS[kind]
        screen.heading(f"{title}: {len(found):,}", "yellow", meaning)
        for (reason, remedy), alike in grouped(found[: screen.limit(_ROWS)], lambda g: (g.reason, g.remedy)).items():
            screen.entry("", reason, tail=f"({remedy})")
            for gap in alike:
                rule = gap.constraint
                where = rule_place(gap.skill, paths[gap.skill], rule.file, rule.spans[0][0] if rule.spans else 0)
                screen.entry(where, sentence(rule), depth=2)
        screen.more(len(found), _ROWS, "rule")
    if cover.keep:
        title = "Smallest set that keeps the coverage" if cover.smallest else "A small set that keeps the coverage"
        noun = "case" if analysis.results.cases else "run"
        screen.heading(title, note=f"{len(cover.keep):,} of {counted(len(cover.keep) + len(cover.spare), noun)}")
        prompts = {case.id: case.prompt for case in analysis.results.cases}
        for name in cover.keep[: screen.limit(_ROWS)]:
            screen.entry(f"case {name}" if name in prompts else name, prompts.get(name, ""))
        screen.more(len(cover.keep), _ROWS, noun)
    if screen.shortened:
        screen.lines += ["", "Add -v to see everything."]
    return "\n".join(screen.lines[1:])
