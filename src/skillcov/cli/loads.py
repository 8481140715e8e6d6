"""`skillcov loads`."""

from typing import Any

import click

from skillcov.api import check_loads
from skillcov.cli.check import EXIT_STATUSES, WithSettings, check_options, run_check
from skillcov.reports.formats import FORMATS


class _Loads(WithSettings):
    # These are meant for `check`: here the gates could never hold, and the reports would replace fuller ones.
    ignored_settings = ("min_coverage", "min_following", "max_violations", "min_judged", "max_missed", *FORMATS)


@click.command("loads", cls=_Loads, epilog=EXIT_STATUSES)
@check_options
def command(traces: tuple[str, ...], **options: Any) -> None:
    """Say only which skills each run loaded. Fast.

    It takes the options of `check`, but judges no rule and asks no model. Gate with --require, --forbid or --cases:
    a gate on rules or on missed skills is incomplete.
    """
    run_check(check_loads, traces, options)
