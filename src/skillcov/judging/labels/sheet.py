"""Labels as a spreadsheet holds them."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from skillcov.errors import UsageError
from skillcov.files import write_atomically
from skillcov.judging.labels.label import Label, Pair, field_name, label_from
from skillcov.judging.labels.matching import PairFinder
from skillcov.masking import printable
from skillcov.model.results import Results

_SEPARATORS = ",;\t|"
_TITLE_LINES = 50


def write_sheet(path: Path, results: Results, sample: Sequence[Pair]) -> None:
    """With the column `label` left to fill in."""
    if path.exists():
        raise UsageError("the file exists, and may hold labels", file=path, remedy="Choose another name.")
    finder = PairFinder([results])
    paths = {trace.id: trace.path for trace in results.traces}
    sheet = csv.writer(text := io.StringIO())
    sheet.writerow(["label", "when", "shall", "file", "trace", "skill", "constraint", "wording"])
    for pair in sample:
        rule = finder.rule(pair)
        cells = map(printable, (rule.when, rule.shall, paths[pair[0]], *pair, finder.wording(pair)))
        # A spreadsheet would run a formula, and turn an id such as 007 or 1/2 into a number or a date.
        sheet.writerow(["", *(f"'{cell}" if cell and not cell[0].isalpha() else cell for cell in cells)])
    write_atomically(path, "\ufeff" + text.getvalue())


def sheet_labels(text: str, file: str) -> Iterator[Label]:
    lines = io.StringIO(text).readlines()
    above, separator, columns = _header(lines, file)
    rows = csv.reader(lines[above + 1 :], delimiter=separator, skipinitialspace=separator != "\t", strict=True)
    line = above + 2
    try:
        for row in rows:
            # An apostrophe is how a cell is kept from being read as a formula or a number.
            cells = [cell.strip().removeprefix("'") for cell in row]
            if any(cells[len(columns) :]):
                remedy = f"Put quotes around a cell that holds `{separator}`."
                raise UsageError("this row has more cells than the header", file=file, line=line, remedy=remedy)
            cells += [""] * (len(columns) - len(cells))
            fields = {name: cell for name, cell in zip(columns, cells, strict=False) if name}
            if any(fields.values()) and list(map(field_name, cells[: len(columns)])) != columns:
                yield label_from(fields, file, line)
            line = above + 2 + rows.line_num
    except csv.Error as error:
        raise UsageError(f"this row is no CSV: {error}", file=file, line=line, remedy="Check its quotes.") from None


def _header(lines: list[str], file: str) -> tuple[int, str, list[str]]:
    """How many lines stand above the header, its separator, and each column's field."""
    for above, line in enumerate(lines[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            columns = [field_name(cell.strip().strip('"')) for cell in _cells(line, separator)]
            if {"trace", "constraint"} <= set(columns) and {"label", "verdict"} & set(columns):
                if twice := next((name for name in columns if name and columns.count(name) > 1), ""):
                    raise UsageError(f"two columns give the {twice}", file=file, line=above + 1, remedy="Keep one.")
                return above, separator, columns
    remedy = "Give JSON lines, or a CSV file with the columns trace, constraint and label."
    raise UsageError("no header of labels was found", file=file, remedy=remedy)


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
