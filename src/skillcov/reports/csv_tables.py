"""The benchmark tables as one CSV file, a row for each figure of each group."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from math import ceil, floor

from skillcov.analysis import Analysis, Share
from skillcov.analysis.breakdown import Estimate, breakdown
from skillcov.masking import one_line
from skillcov.reports import words

_HEADER = (
    *("table", "group", "runs", "figure", "sure", "possible", "total"),
    *("percent_low", "percent_high", "interval_low", "interval_high", "interval_over"),
)

_Cells = tuple[str | float, ...]


def render(analysis: Analysis) -> str:
    file = io.StringIO()
    # Quotes keep a label in one cell even where a spreadsheet splits on semicolons too.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows((_HEADER, *_rows(analysis)))
    return file.getvalue()


def _rows(analysis: Analysis) -> Iterator[_Cells]:
    runs = analysis.evaluation.traces
    for name, share in words.headline(analysis).items():
        yield "all", "all runs", runs, name, *_figure(Estimate(share, None))
    found = breakdown(analysis)
    for table in found.tables:
        for row in table.rows:
            figures = {
                "Runs that loaded a skill": Estimate(Share.exactly(row.loaded, row.runs), None),
                "Skill coverage": row.coverage,
                "Pair coverage": row.pair_coverage,
                "Pairs judged": Estimate(row.judged, None),
                "Pairs violated": Estimate(row.violated, None),
                "Task success": row.task_success,
            }
            label = _as_text(row.label)
            yield from ((table.by, label, row.runs, name, *_figure(value)) for name, value in figures.items())
    for band in found.bands:
        yield "coverage band", band.label, runs, "Skills", *_figure(band.skills)


def _figure(estimate: Estimate) -> _Cells:
    share, interval = estimate.share, estimate.interval
    counts = share.sure, share.possible
    percents = [count * 10_000 // share.total / 100 if share.total else "" for count in counts]
    ends = (floor(interval.low * 100) / 100, ceil(interval.high * 100) / 100, interval.unit) if interval else ("",) * 3
    return *counts, share.total, *percents, *ends


def _as_text(label: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    line = one_line(label)
    return f"'{line}" if unicodedata.normalize("NFKC", line).startswith(("=", "+", "-", "@")) else line
