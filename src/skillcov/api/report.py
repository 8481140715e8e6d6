"""What a check gives back, and how saved results become one again."""

from pathlib import Path
from typing import Unpack

from msgspec.structs import replace

from skillcov.analysis import Analysis, analyse
from skillcov.analysis.merging import merge
from skillcov.api.options import GateOptions, PathLike, Paths, gates_from, paths, refuse_unknown
from skillcov.api.outputs import write_output
from skillcov.errors import UsageError
from skillcov.model.results import Gates, Results
from skillcov.reports import results_file
from skillcov.reports.formats import FORMATS, render


class Report:
    """`results` holds what was found; `analysis` holds the figures and the gate's decision."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.analysis: Analysis = analyse(results)

    @property
    def status(self) -> int:
        """The command's exit status: 0 held or no gate, 1 failed, 2 misused, 3 incomplete."""
        return self.analysis.decision.status

    @property
    def passed(self) -> bool:
        """True only when a gate was set and every gate holds at the bad end of its range."""
        return self.analysis.decision.outcome == "passed"

    def text(self, *, full: bool = False) -> str:
        """The terminal report, without colour."""
        import click

        from skillcov.reports import terminal

        return click.unstyle(terminal.render(self.analysis, full=full))

    def write(self, **files: PathLike | None) -> None:
        """Write reports by format, such as `json="results.json", html="report.html"`."""
        refuse_unknown(files, FORMATS)
        errors = []
        for name, file in files.items():
            try:
                if file:
                    content = results_file.pieces(self.analysis) if name == "json" else render(name, self.analysis)
                    write_output(Path(file), content, results=name == "json")
            except UsageError as error:  # one bad path must not cost the other reports
                errors.append(error)
        if errors:
            raise errors[0]

    def gated(self, **options: Unpack[GateOptions]) -> "Report":
        """The same results under other gates. With none given, the stored ones stay."""
        refuse_unknown(options, GateOptions.__optional_keys__)
        gates = gates_from(options)
        if not gates.any_set:
            kept = self.results.gates
            gates = kept if gates.min_agreement is None else replace(kept, min_agreement=gates.min_agreement)
        results = with_calibration(replace(self.results, gates=gates), options.get("calibration"))
        return self if results == self.results else Report(results)

    def __bool__(self) -> bool:
        raise TypeError("a report is neither true nor false: use `report.passed` or `report.status`")

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Report {self.analysis.decision.outcome}: {len(self.results.traces)} traces>"


def read_results(file: PathLike) -> Report:
    """A report from saved results, with no need of the traces."""
    return Report(results_file.read_results(Path(file)))


def combine(files: Paths) -> Report:
    """One report from the saved results of several shards. A trace that is in several counts once."""
    parts = [(path, results_file.read_results(path)) for path in paths(files)]
    gated = [(path, part.gates) for path, part in parts if part.gates != Gates()]
    for path, gates in gated:
        if gates != gated[0][1]:
            remedy = "Check the shards with the same gates or with none, and set the gates on `combine`."
            raise UsageError(f"its gates differ from those of {gated[0][0]}", file=path, remedy=remedy)
    return Report(replace(merge(part for _, part in parts), gates=gated[0][1] if gated else Gates()))


def with_calibration(results: Results, file: PathLike | None) -> Results:
    if not file:
        return results
    from skillcov.analysis.calibration import read_agreements

    return replace(results, agreements=read_agreements(Path(file)))
