"""`skillcov gaps`."""

import sys
from typing import Any

import click
import msgspec

from skillcov.api import Report
from skillcov.api.improving import Gaps, gaps
from skillcov.cli.check import WithSettings, take_judge
from skillcov.cli.judge_options import judge_options
from skillcov.cli.options import skill_options, together, trace_options
from skillcov.cli.output import guard_outputs, notify, write_report
from skillcov.reports.gaps import render
from skillcov.reports.words import counted

EXIT_STATUSES = "Exit status: 0 done; 2 wrong usage; 3 there was no run to go by, or a file could not be read."

source_options = together(click.argument("traces", nargs=-1, metavar="[RESULTS | TRACES...]"), skill_options)


class FromResults(WithSettings):
    # The files that `check` writes must not be replaced by this command's.
    ignored_settings = ("json", "requests")


def status_of(report: Report) -> int:
    unread = [problem for problem in report.results.problems if problem.unread]
    for problem in unread:
        notify(f"{problem.file}: {problem.message}")
    if not report.results.traces:
        notify("No trace was read.")
    return 3 if not report.results.traces or any(problem.named for problem in unread) else 0


@click.command("gaps", cls=FromResults, epilog=EXIT_STATUSES)
@source_options
@trace_options
@click.option("-o", "--write", metavar="FILE", help="Write cases for the scenario gaps to this new evals.json.")
@click.option("--json", metavar="FILE", help="The gaps and the smallest set of cases, for a program.")
@click.option("-v", "--verbose", is_flag=True, help="Print every gap.")
@judge_options
def command(traces: tuple[str, ...], write: str | None, json: str | None, verbose: bool, **options: Any) -> None:
    """Explain the uncovered rules, and write cases for them.

    Give a file that `--json` wrote, or traces as for `check`. New cases are drafts; with --judge a model writes them.
    """
    judge = take_judge(options)
    if write == "-":
        raise click.UsageError("--write needs a file, since a case's input files are kept beside it.")
    guard_outputs(json, others=(write, judge.requests, judge.replies))
    found = gaps(traces or None, judge=judge, notify=notify, **options)
    click.echo(render(found.report.analysis, found.gaps, found.cover, full=verbose), err=json == "-")
    write_report(json, msgspec.json.encode({"format": 1, "gaps": found.gaps, "cover": found.cover}) + b"\n")
    if write:
        _write(found, write)
    elif any(gap.kind == "scenario" for gap in found.gaps):
        notify("\nAdd --write FILE for cases aimed at the scenario gaps.")
    sys.exit(status_of(found.report))


def _write(found: Gaps, file: str) -> None:
    new = found.write_cases(file)
    drafts = sum(case.draft for case in new)
    review = f" Before you rely on the file, make its {counted(drafts, 'draft')} concrete." * bool(drafts)
    why = (
        "" if any(gap.kind == "scenario" for gap in found.gaps) else " Cases are for scenario gaps, and there is none."
    )
    notify(f"\nWrote {counted(len(new), 'case')} to {file}.{review}" if new else f"\nNo case was written.{why}")
    aimed = {(case.skill, rule.id) for case in new for rule in case.constraints}
    left = [g.constraint.id for g in found.gaps if g.kind == "scenario" and (g.skill, g.constraint.id) not in aimed]
    if left:
        notify(f"Still without a case (write one, or use --judge): {', '.join(left)}.")
