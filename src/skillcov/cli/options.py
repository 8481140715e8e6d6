"""Options that several commands share."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import click

from skillcov.api.options import LEVELS, SurePercent
from skillcov.reports.formats import FORMATS

if TYPE_CHECKING:
    from click.types import OptionHelpExtra

Function = TypeVar("Function", bound=Callable[..., Any])


class _Percent(click.ParamType[float]):
    name = "percent"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip()
        if not re.fullmatch(r"\d+(\.\d+)? ?%?", text) or (number := float(text.rstrip("%"))) > 100:
            self.fail(f"{value!r} is no percentage from 0 to 100.", param, ctx)
        if 0 < number < 1 and not text.endswith("%") and isinstance(value, str):
            self.fail(f"{text} is ambiguous. Write {number * 100:g} for {number * 100:g}%, or {text}%.", param, ctx)
        return SurePercent(number)


class _Since(click.ParamType[datetime]):
    name = "when"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        try:
            if age := re.fullmatch(r"(\d+) ?([hdw])", text := str(value).strip(), re.IGNORECASE):
                hours = int(age[1]) * {"h": 1, "d": 24, "w": 168}[age[2].lower()]
                return datetime.now().astimezone() - timedelta(hours=hours)
            return datetime.fromisoformat(text).astimezone()
        except (ValueError, OverflowError):
            self.fail(f"{value!r} is neither a date such as 2026-09-30 nor an age such as 12h, 7d or 2w.", param, ctx)


PERCENT = _Percent()
COUNT = click.IntRange(min=0)


def together(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


class Option(click.Option):
    """Listed in `--help` under its section."""

    def __init__(self, *declarations: Any, section: str, **settings: Any) -> None:
        super().__init__(*declarations, **settings)
        self.section = section

    def get_help_extra(self, ctx: click.Context) -> "OptionHelpExtra":
        return {}  # not `[x>=0]`


class Command(click.Command):
    """Its own options come first in `--help`, and then each section."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                sections.setdefault(param.section if isinstance(param, Option) else "Options", []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


class _OptionMaker(Protocol):
    def __call__(self, *declarations: str, **settings: Any) -> Callable[[Function], Function]: ...


def section(title: str) -> _OptionMaker:
    """`click.option`, for the options under one title."""
    return partial(click.option, cls=Option, section=title)


input_option = section("Input")
_work, _gate, _report = (
    section("Speed"),
    section("Gates (with none, there is only a report)"),
    section("Reports (- is standard output)"),
)

skill_options = together(
    input_option(
        "--skills", multiple=True, metavar="DIR", help="A skill's folder or a tree of them. By default the project's."
    ),
    input_option(
        "--constraints",
        multiple=True,
        metavar="DIR",
        help="Reviewed <skill>.yaml files. By default <skill>/evals/constraints.yaml, else extracted on the spot.",
    ),
)

trace_options = together(
    input_option("--cases", metavar="FILE", help="Expected loads and expectations, case by case."),
    input_option("--since", type=_Since(), help="Only runs since a date (2026-09-30) or an age (12h, 7d, 2w)."),
    input_option(
        "--load-tool",
        "load_tools",
        multiple=True,
        metavar="TOOL[:ARG]",
        help="Your harness's own tool to load a skill.",
    ),
    _work("--workers", type=click.IntRange(min=1), metavar="N", help="Processes. By default one for each core."),
    _work("--scheduler", metavar="ADDRESS", help="Do the work on this Dask cluster."),
    _work("--cache/--no-cache", "reuse", default=True, help="Reuse the results of unchanged files."),
)

gate_options = together(
    _gate("--require", multiple=True, metavar="NAME", help="Every run must load this skill."),
    _gate("--forbid", multiple=True, metavar="NAME", help="No run may try to load this skill."),
    _gate("--min-coverage", type=PERCENT, help="Least coverage of each skill given, loaded or not."),
    _gate(
        "--min-following",
        type=click.Choice(LEVELS, case_sensitive=False),
        metavar="LEVEL",
        help=f"Least rating of each load: {', '.join(LEVELS)}.",
    ),
    _gate("--max-violations", type=COUNT, metavar="N", help="Most violations, over all runs. Needs --min-judged."),
    _gate("--min-judged", type=PERCENT, help="Least share of (rule, run) pairs judged."),
    _gate("--max-missed", type=COUNT, metavar="N", help="Most times that a fitting skill was not loaded."),
    _gate("--min-agreement", type=PERCENT, help="Trust a judge only once it has agreed with labels this often."),
    _gate("--calibration", metavar="FILE", help="What `skillcov calibrate --json` wrote."),
)

report_options = together(
    *(_report(f"--{name}", metavar="FILE", help=text) for name, (_, text) in FORMATS.items()),
    _report("--tables", is_flag=True, help="Print coverage by agent, model, task and outcome."),
    _report("-v", "--verbose", is_flag=True, help="Print everything, rather than what fits a screen."),
)
