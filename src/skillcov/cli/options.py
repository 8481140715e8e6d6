"""Options that several commands share."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, TypeVar

import click

from skillcov.api.options import LEVELS
from skillcov.reports.formats import FORMATS

Function = TypeVar("Function", bound=Callable[..., Any])


class _Percent(click.ParamType[float]):
    name = "percent"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip()
        if not re.fullmatch(r"\d+(\.\d+)? ?%?", text) or (number := float(text.rstrip("%"))) > 100:
            self.fail(f"{value!r} is no percentage from 0 to 100.", param, ctx)
        if 0 < number < 1 and not text.endswith("%") and isinstance(value, str):
            self.fail(f"{text} is ambiguous. Write {number * 100:g} for {number * 100:g}%, or {text}%.", param, ctx)
        return number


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


skill_options = together(
    click.option(
        "--skills", multiple=True, metavar="DIR", help="A skill's folder or a tree of them. By default the project's."
    ),
    click.option(
        "--constraints",
        multiple=True,
        metavar="DIR",
        help="Reviewed <skill>.yaml files. By default <skill>/evals/constraints.yaml, else extracted on the spot.",
    ),
)

trace_options = together(
    click.option("--cases", metavar="FILE", help="Expected loads and expectations, case by case."),
    click.option("--since", type=_Since(), help="Only runs since a date (2026-09-30) or an age (12h, 7d, 2w)."),
    click.option(
        "--load-tool",
        "load_tools",
        multiple=True,
        metavar="TOOL[:ARG]",
        help="Your harness's own tool to load a skill.",
    ),
    click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Processes. By default one for each core."),
    click.option("--scheduler", metavar="ADDRESS", help="Do the work on this Dask cluster."),
    click.option("--cache/--no-cache", "reuse", default=True, help="Reuse the results of unchanged files."),
)

gate_options = together(
    click.option("--require", multiple=True, metavar="NAME", help="Every run must load this skill."),
    click.option("--forbid", multiple=True, metavar="NAME", help="No run may try to load this skill."),
    click.option("--min-coverage", type=PERCENT, help="Least coverage of each skill given, loaded or not."),
    click.option("--min-following", type=click.Choice(LEVELS, case_sensitive=False), help="Least rating of each load."),
    click.option("--max-violations", type=COUNT, metavar="N", help="Most violations. Needs --min-judged."),
    click.option("--min-judged", type=PERCENT, help="Least share of (rule, run) pairs judged."),
    click.option("--max-missed", type=COUNT, metavar="N", help="Most fitting skills never loaded, over all runs."),
    click.option("--min-agreement", type=PERCENT, help="Trust a judge only once it has agreed with labels this often."),
    click.option("--calibration", metavar="FILE", help="What `skillcov calibrate --json` wrote."),
)

report_options = together(
    *(click.option(f"--{name}", metavar="FILE", help=text) for name, (_, text) in FORMATS.items()),
    click.option("--tables", is_flag=True, help="Print coverage by agent, model, task and outcome."),
    click.option("-v", "--verbose", is_flag=True, help="Print everything, rather than what fits a screen."),
)
