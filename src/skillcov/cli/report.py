"""`skillcov report`."""

from typing import Any

import click

from skillcov.api import read_results
from skillcov.cli.check import EXIT_STATUSES
from skillcov.cli.options import Command, gate_options, report_options
from skillcov.cli.output import Output


@click.command("report", cls=Command, epilog=EXIT_STATUSES)
@click.argument("results")
@gate_options
@report_options
def command(results: str, **options: Any) -> None:
    """Redraw any report from saved results.

    RESULTS is a file that `--json` wrote. Its gates hold again, unless you give others.
    """
    output = Output(options)
    output.finish_saved(read_results(results).gated(**options))
