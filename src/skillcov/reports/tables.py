"""The benchmark tables, for the terminal."""

import click

from skillcov.analysis import Analysis
from skillcov.analysis.breakdown import Band, Estimate, Row, breakdown
from skillcov.masking import excerpt
from skillcov.reports.terminal_text import Screen

NOTE = (
    "A range counts what is unjudged first against, then for. In brackets is the 95% interval around the whole range, "
    "where there is enough to resample. Task success is no part of coverage."
)
_MOST_ROWS = 40


def lines(analysis: Analysis) -> list[str]:
    screen = Screen(full=True)
    found = breakdown(analysis)
    for table in found.tables:
        header = ("Runs", "Loaded", "Skill coverage", "Pair coverage", "Judged", "Violations", "Task success")
        screen.table((f"By {table.by}", *header), map(_cells, table.rows[:_MOST_ROWS]))
        if len(table.rows) > _MOST_ROWS:
            screen.lines.append(click.style(f"… and {len(table.rows) - _MOST_ROWS:,} more; --csv has all", dim=True))
    rows = ((band.label, band_count(band), _estimate(band.skills)) for band in found.bands)
    screen.table(("Coverage band", "Skills", "Share of skills"), rows)
    return [*screen.lines[1:], "", *(click.style(f"{part.rstrip('.')}.", dim=True) for part in NOTE.split(". "))]


def band_count(band: Band) -> str:
    return "–".join(f"{count:,}" for count in sorted({band.skills.share.sure, band.skills.share.possible}))


def _cells(row: Row) -> tuple[str, ...]:
    coverage = _estimate(row.coverage), _estimate(row.pair_coverage), str(row.judged)
    violations = f"{row.violated.sure:,}" if row.judged.sure else "-"
    return (
        excerpt(row.label, 40),
        f"{row.runs:,}",
        f"{row.loaded:,}",
        *coverage,
        violations,
        _estimate(row.task_success),
    )


def _estimate(estimate: Estimate) -> str:
    return f"{estimate.share} [{str(estimate.interval).rstrip('%')}]" if estimate.interval else str(estimate.share)
