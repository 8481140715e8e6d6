"""`skillcov combine`."""

from typing import Any

import click

from skillcov.api import combine
from skillcov.cli.check import EXIT_STATUSES
from skillcov.cli.options import Command, gate_options, report_options
from skillcov.cli.output import Output


@click.command("combine", cls=Command, epilog=EXIT_STATUSES)
@click.argument("results", nargs=-1, required=True)
@gate_options
@report_options
def command(results: tuple[str, ...], **options: Any) -> None:
    """Merge the saved results of several shards.

    A trace that is in several of the RESULTS counts once. The shards' gates hold, unless you give others.
    """
    output = Output(options)
    output.finish_saved(combine(results).gated(**options))
