"""`skillcov strengthen`."""

import sys
from pathlib import Path
from typing import Any

import click

from skillcov.api.improving import strengthen
from skillcov.api.outputs import write_output
from skillcov.cli.check import take_judge
from skillcov.cli.gaps import EXIT_STATUSES, FromResults, source_options, status_of
from skillcov.cli.judge_options import judge_options
from skillcov.cli.options import trace_options
from skillcov.cli.output import guard_outputs, notify
from skillcov.masking import printable
from skillcov.reports.words import counted
from skillcov.running.patches import holds_secret


@click.command("strengthen", cls=FromResults, epilog=EXIT_STATUSES)
@source_options
@trace_options
@click.option("-o", "--output", metavar="FILE", help="Write the patch here, not to standard output.")
@click.option("--apply", is_flag=True, help="Also change the skill's files.")
@judge_options
def command(traces: tuple[str, ...], output: str | None, apply: bool, **options: Any) -> None:
    """Print a patch that restates the rules that agents broke.

    Give a file that `--json` wrote, or traces as for `check`. No rule is added, and no file changed without --apply.
    """
    judge = take_judge(options)
    guard_outputs(output, others=(judge.requests, judge.replies))
    patch = strengthen(traces or None, judge=judge, notify=notify, **options)
    if output and output != "-":
        write_output(Path(output), patch.data)
    else:
        click.echo(printable(patch.data.decode(errors="replace")) if sys.stdout.isatty() else patch.data, nl=False)
    if holds_secret(patch.data):
        notify("The patch has to quote a line of the skill that seems to hold a secret. Do not share it.")
    for note in patch.notes:
        notify(note)
    rules, tally = counted(len(patch.restated), "broken rule"), patch.report.analysis.tally
    if patch.changes and apply:
        patch.apply()
        notify(f"Restated {rules}. Run the cases again, and compare with `skillcov diff`.")
    elif patch.changes:
        notify(f"The patch restates {rules}. Use --apply, or `git apply` in {patch.folder}.")
    elif patch.restated:
        notify(f"Nothing to change: the skill already restates the {rules}.")
    elif not patch.notes and patch.report.results.traces:
        notify(f"Nothing to change: no rule was found broken ({tally.judged.sure:,} of {tally.pairs:,} pairs judged).")
    sys.exit(status_of(patch.report))
