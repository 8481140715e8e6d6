"""`skillcov check`."""

from collections.abc import Callable
from typing import Any, NoReturn

import click

from skillcov.api import JudgeOptions, Report, check
from skillcov.cli.judge_options import judge_options
from skillcov.cli.options import Command, gate_options, report_options, skill_options, together, trace_options
from skillcov.cli.output import Output, notify, progress_bar
from skillcov.cli.settings import read_settings

EXIT_STATUSES = "Exit status: 0 every gate holds, or none is set; 1 a gate fails; 2 wrong usage; 3 incomplete."

check_options = together(
    click.argument("traces", nargs=-1, metavar="[TRACES]..."),
    skill_options,
    trace_options,
    gate_options,
    report_options,
    judge_options,
)


class WithSettings(Command):
    """A command whose options take their defaults from the settings file."""

    ignored_settings: tuple[str, ...] = ()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and not set(args) & set(ctx.help_option_names):
            settings = read_settings(command)
            ctx.default_map = {name: value for name, value in settings.items() if name not in self.ignored_settings}
        return super().parse_args(ctx, args)


def take_judge(options: dict[str, Any]) -> JudgeOptions:
    """Takes the values of `judge_options` out of a command's options."""
    given = {name: options.pop(name) for name in JudgeOptions.__struct_fields__}
    if "reuse" in options:  # `--cache`, whose own name the judge's option held
        options["cache"] = options.pop("reuse")
    judge = JudgeOptions(**{name: value for name, value in given.items() if value is not None})
    if (judge.estimate or judge.url) and not judge.active:
        raise click.UsageError(f"--judge-{'url' if judge.url else 'estimate'} needs --judge PROVIDER:MODEL.")
    return judge


def run_check(function: Callable[..., Report], traces: tuple[str, ...], options: dict[str, Any]) -> NoReturn:
    output = Output(options)
    judge = take_judge(options)
    with progress_bar("Reading traces") as progress:
        report = function(traces or None, judge=judge, progress=progress, notify=notify, **options)
    output.finish(report)


@click.command("check", cls=WithSettings, epilog=EXIT_STATUSES)
@check_options
def command(traces: tuple[str, ...], **options: Any) -> None:
    """Say what recorded runs loaded, followed and covered.

    TRACES are files or folders of any known format, or - for standard input. With none, skillcov reads this
    project's logs from the agents on this machine. Options can also stand in skillcov.toml.

    \b
    Examples:
      skillcov check runs/ --html report.html
      skillcov check runs/ --require publish
      skillcov check runs/ --max-violations 0 --min-judged 40
    """
    run_check(check, traces, options)
