"""`skillcov diff`."""

import sys

import click

from skillcov.analysis.comparison import compare
from skillcov.api import read_results
from skillcov.cli.check import EXIT_STATUSES
from skillcov.cli.options import COUNT, PERCENT, Command, section
from skillcov.cli.output import guard_outputs, write_report
from skillcov.reports import changes

_gate = section("Gates")


@click.command("diff", cls=Command, epilog=EXIT_STATUSES)
@click.argument("before")
@click.argument("after")
@_gate("--max-regressions", type=COUNT, metavar="N", help="Most rules newly or more often violated, or lost.")
@_gate("--min-judged", type=PERCENT, help="Least share of (rule, run) pairs judged, on each side.")
@click.option("--markdown", metavar="FILE", help="A summary for a pull request.")
@click.option("--json", metavar="FILE", help="Every rule and figure, for a program.")
@click.option("-v", "--verbose", is_flag=True, help="Print every rule that changed.")
def command(
    before: str,
    after: str,
    max_regressions: int | None,
    min_judged: float | None,
    markdown: str | None,
    json: str | None,
    verbose: bool,
) -> None:
    """Show what changed between two skill versions, models or dates.

    BEFORE and AFTER are files that `--json` wrote.
    """
    guard_outputs(markdown, json, others=(before, after))
    old, new = read_results(before).analysis, read_results(after).analysis
    comparison = compare(old, new, max_regressions=max_regressions, min_judged=min_judged)
    click.echo(changes.terminal(comparison, new.results, full=verbose), err="-" in (markdown, json))
    write_report(markdown, changes.markdown(comparison, new.results))
    write_report(json, changes.as_json(comparison))
    sys.exit(comparison.decision.status)
