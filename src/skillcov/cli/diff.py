"""`skillcov diff`."""

import sys
from pathlib import Path

import click

from skillcov.analysis.comparison import compare
from skillcov.api import read_results
from skillcov.api.outputs import write_output
from skillcov.cli.check import EXIT_STATUSES
from skillcov.cli.options import COUNT, PERCENT
from skillcov.reports import changes


@click.command("diff", epilog=EXIT_STATUSES)
@click.argument("before")
@click.argument("after")
@click.option("--max-regressions", type=COUNT, metavar="N", help="Most rules newly or more often violated, or lost.")
@click.option("--min-judged", type=PERCENT, help="Least share of (rule, run) pairs judged, on each side.")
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
    if markdown == json == "-":
        raise click.UsageError("Only one report can go to standard output.")
    old, new = read_results(before).analysis, read_results(after).analysis
    comparison = compare(old, new, max_regressions=max_regressions, min_judged=min_judged)
    click.echo(changes.terminal(comparison, new.results, full=verbose), err="-" in (markdown, json))
    for file, text in ((markdown, changes.markdown(comparison, new.results)), (json, changes.as_json(comparison))):
        if file == "-":
            click.echo(text, nl=False)
        elif file:
            write_output(Path(file), text)
    sys.exit(comparison.decision.status)
