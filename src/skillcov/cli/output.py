"""How a command that makes a report ends, and what it shows on the way."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NoReturn

import click

from skillcov.api import Report
from skillcov.api.options import texts
from skillcov.api.outputs import refuse_input, refuse_losing_runs, write_output
from skillcov.errors import UsageError
from skillcov.masking import mask, printable
from skillcov.reports import terminal
from skillcov.reports.formats import FORMATS, render

_QUIET_SECONDS = 0.5


class Output:
    """Takes the values of `report_options` out of a command's options."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._files = {name: options.pop(name) for name in FORMATS}
        self._tables = options.pop("tables")
        self._verbose = options.pop("verbose")
        self._piped = [name for name, file in self._files.items() if file == "-"]
        others = (file for name in ("cases", "calibration", "requests", "replies") for file in texts(options.get(name)))
        reports = (file for name, file in self._files.items() if name != "json")
        guard_outputs(*reports, results=self._files["json"], others=others)

    def finish_saved(self, report: Report) -> NoReturn:
        """As `finish`, for a report that was made from saved results."""
        if self._files["json"] and "json" not in self._piped:
            refuse_losing_runs(Path(self._files["json"]), report.results)
        self.finish(report)

    def finish(self, report: Report) -> NoReturn:
        """Write each report, print the summary and exit with the gate's status."""
        text = terminal.render(report.analysis, full=self._verbose, tables=self._tables)
        try:
            report.write(**{name: file for name, file in self._files.items() if name not in self._piped})
        except UsageError:
            text = text.removesuffix(f" (exit {report.status})")
            raise
        finally:
            for name in self._piped:
                click.echo(render(name, report.analysis), nl=False)
            click.echo(text, err=bool(self._piped))
        sys.exit(report.status)


def guard_outputs(*reports: str | None, results: str | None = None, others: Iterable[str | None] = ()) -> None:
    """Refuse, before any work is done or paid for, a report that would replace an input or one of the `others`."""
    outputs = [file for file in (*reports, results) if file and file != os.devnull]
    named = [*map(os.path.realpath, outputs), *{os.path.realpath(file) for file in others if file}]
    if len(set(named)) < len(named):
        raise click.UsageError("Two options name the same file, or standard output. Give each report its own.")
    for file in outputs:
        refuse_input(Path(file), results=file == results)


def write_report(file: str | None, content: str | bytes) -> None:
    if file == "-":
        click.echo(content, nl=False)
    elif file:
        write_output(Path(file), content)


def notify(message: str) -> None:
    click.echo(printable(mask(message)), err=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """A callback for work done and work in all. A bar shows only on a terminal, and once the work proves long."""
    if not sys.stderr.isatty():
        yield None
        return
    started = time.monotonic()
    bars: list[Any] = []
    with ExitStack() as stack:

        def advance(done: int, total: int) -> None:
            if done >= total:
                stack.close()
            elif bars:
                bars[0].update(bars[0].task_ids[0], completed=done)
            elif time.monotonic() - started > _QUIET_SECONDS:
                from rich.console import Console
                from rich.progress import Progress

                bars.append(stack.enter_context(Progress(console=Console(stderr=True), transient=True)))
                bars[0].add_task(title, total=total, completed=done)

        yield advance
