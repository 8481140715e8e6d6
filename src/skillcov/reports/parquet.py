"""The verdicts as a Parquet table, one row each, for DuckDB or pandas."""

from collections.abc import Iterator
from itertools import islice

from skillcov.analysis import Analysis
from skillcov.errors import UsageError
from skillcov.masking import printable
from skillcov.model.results import Results

_ROWS_AT_ONCE = 100_000
_COLUMNS = {
    **dict.fromkeys(("trace", "path", "agent", "model", "task", "case", "started", "ending"), "string"),
    **dict.fromkeys(("succeeded", "baseline"), "bool"),
    **dict.fromkeys(("skill", "constraint", "shall", "verdict", "reason", "judge", "file"), "string"),
    "line": "int64",
    "quote": "string",
}


def render(analysis: Analysis) -> bytes:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise UsageError("--parquet needs pyarrow", remedy="Install skillcov with its `parquet` extra.") from None
    schema = pa.schema(list(_COLUMNS.items()))
    rows, file = _rows(analysis.stored), pa.BufferOutputStream()
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_AT_ONCE)):
            writer.write_table(pa.table(list(map(_printable, zip(*group, strict=True))), schema=schema))
    return bytes(file.getvalue())


def _printable(column: tuple[object, ...]) -> list[object]:
    cleaned = {cell: printable(cell) if isinstance(cell, str) else cell for cell in set(column)}
    return list(map(cleaned.__getitem__, column))


def _rows(results: Results) -> Iterator[tuple[object, ...]]:
    """A run without verdicts and a file that was not read have a row too, so that no query can overlook them."""
    runs = {
        trace.id: (
            *(trace.id, trace.path),
            *(text or None for text in (trace.run.agent, trace.run.model, trace.run.task, trace.case)),
            *(trace.run.started or None, trace.ending, trace.run.succeeded, trace.run.baseline),
        )
        for trace in results.traces
    }
    shall = {key: rule.shall for key, rule in results.constraints().items()}
    judged = set()
    for verdict in results.verdicts:
        run, rule = runs[verdict.trace], (verdict.skill, verdict.constraint)
        judged.add((verdict.trace, verdict.skill))
        cited = next(((one.file or run[1], one.line, one.quote) for one in verdict.evidence), (None, None, None))
        yield *run, rule[0] or None, rule[1], shall.get(rule), verdict.verdict, verdict.reason, verdict.judge, *cited
    no_rules = "only loads were looked at" if results.loads_only else "the skill has no constraints"
    for trace in results.traces:
        for name in trace.loaded or [""]:
            if not name or (trace.id, name) not in judged:
                state, reason = ("unjudged", no_rules) if name else ("no_load", "the run loaded no skill")
                yield *runs[trace.id], name or None, None, None, state, reason, None, None, None, None
    for problem in results.problems:
        if problem.unread:
            yield None, problem.file, *[None] * 7, False, None, None, None, "unread", problem.message, *[None] * 4
