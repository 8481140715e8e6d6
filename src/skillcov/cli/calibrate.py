"""`skillcov calibrate`."""

import sys
from collections.abc import Iterator
from math import ceil, floor
from pathlib import Path

import click
import msgspec

from skillcov.analysis import Share
from skillcov.analysis.calibration import Calibration, JudgeFigures, Kappa, Rate, calibrate
from skillcov.analysis.figures import grouped
from skillcov.cli.output import guard_outputs, write_report
from skillcov.judging.labels import read_labels
from skillcov.masking import excerpt, masked, printable
from skillcov.reports.results_file import read_results

_LISTED = 5
_FILE = click.Path(path_type=Path)


@click.command("calibrate", epilog="Exit status: 0 measured; 2 wrong usage; 3 no label meets a decided pair.")
@click.argument("results", nargs=-1, required=True, type=_FILE)
@click.option(
    "--labels",
    multiple=True,
    required=True,
    type=_FILE,
    metavar="FILE",
    help="What `skillcov audit pairs` wrote, or a CSV file with the columns trace, constraint and label.",
)
@click.option("--json", metavar="FILE", help="The figures, for `skillcov check --calibration`.")
@click.option("-v", "--verbose", is_flag=True, help="List every disagreement and unused label.")
def command(results: tuple[Path, ...], labels: tuple[Path, ...], json: str | None, verbose: bool) -> None:
    """Measure each judge against labels.

    RESULTS are files that `skillcov check --json` wrote.
    """
    guard_outputs(json, others=map(str, (*results, *labels)))
    given = [label for path in labels for label in read_labels(path)]
    calibration = masked(calibrate([read_results(path) for path in results], given))
    write_report(json, msgspec.json.format(msgspec.json.encode(calibration)) + b"\n")
    for line in _lines(calibration, None if verbose else _LISTED):
        click.echo(line, err=json == "-")
    if not any(judge.agreement.total for judge in calibration.judges):
        click.echo("Incomplete: no label meets a pair that a judge decided, so nothing was measured.", err=True)
        sys.exit(3)


def _lines(calibration: Calibration, most: int | None) -> Iterator[str]:
    yield f"Labels: {calibration.labels}. Pairs that they settle: {calibration.pairs}. Intervals are 95%."
    for reason, labels in grouped(calibration.unused, lambda label: label.reason).items():
        places = ", ".join(f"{excerpt(label.file)}:{label.line}" for label in labels[:most])
        yield f"  Unused, {len(labels)}: {reason} ({places}{', …' if most and len(labels) > most else ''})"
    for judge in calibration.judges:
        yield ""
        yield click.style(f"Judge: {printable(judge.judge)}", bold=True)
        yield from _judge_lines(judge, most) if judge.decided.total else ["  None of its pairs has a label."]


def _judge_lines(judge: JudgeFigures, most: int | None) -> Iterator[str]:
    undecided = judge.decided.total - judge.decided.count
    yield f"  Decided            {_rate(judge.decided)}; {undecided} left undecided"
    yield f"  Agreement          {_rate(judge.agreement)}"
    yield f"  Cohen's kappa      {_kappa(judge.kappa)}"
    yield f"  Covered or not     {_rate(judge.covered_agreement)}; kappa {_kappa(judge.covered_kappa)}"
    yield f"  Violations caught  {_rate(judge.violations_caught)}"
    yield f"  Violations passed  {_rate(judge.violations_passed)}"
    yield ""
    yield "  label \\ verdict" + "".join(f"  {verdict}" for verdict in judge.confusion["followed"])
    for label, row in judge.confusion.items():
        yield f"  {label:15}" + "".join(f"  {count:{len(verdict)}}" for verdict, count in row.items())
    if judge.disagreements:
        yield ""
    for wrong in judge.disagreements[:most]:
        pair = excerpt(f"{wrong.path} {wrong.skill} {wrong.constraint}", 300)
        yield f"  {pair}: labelled {wrong.label}, judged {wrong.verdict}"
    if most and len(judge.disagreements) > most:
        yield f"  … and {len(judge.disagreements) - most} more; -v lists them."


def _rate(rate: Rate) -> str:
    if not rate.total:
        return "not measured: there is no such pair"
    share = Share.exactly(rate.count, rate.total)
    return f"{share} ({floor(rate.low)}–{ceil(rate.high)}%), {rate.count} of {rate.total}"


def _kappa(kappa: Kappa | None) -> str:
    if kappa is None:
        return "not defined: the answers do not vary"
    value, low = (floor(round(number * 100, 6)) / 100 for number in (kappa.value, kappa.low))
    return f"{value:.2f} ({low:.2f} to {ceil(round(kappa.high * 100, 6)) / 100:.2f})"
