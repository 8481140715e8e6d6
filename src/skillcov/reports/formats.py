"""The reports that can be written to a file."""

import importlib

from skillcov.analysis import Analysis

FORMATS = {
    "json": ("results_file", "The results, from which every other report can be redrawn."),
    "html": ("html", "One self-contained page."),
    "junit": ("junit", "JUnit XML."),
    "cobertura": ("cobertura", "Cobertura XML, against the lines of each SKILL.md."),
    "markdown": ("markdown", "A summary for a pull request."),
    "sarif": ("sarif", "SARIF, for code scanning."),
    "grading": ("grading", "skill-creator's grading.json."),
    "csv": ("csv_tables", "The benchmark tables."),
    "parquet": ("parquet", "The verdicts, for DuckDB or pandas."),
}
"""Each name's module, and what it writes."""


def render(name: str, analysis: Analysis) -> str | bytes:
    content: str | bytes = importlib.import_module(f"skillcov.reports.{FORMATS[name][0]}").render(analysis)
    return content
