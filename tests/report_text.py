"""Any report as text, for tests of what no report may hold."""

import io


def report_text(content):
    if isinstance(content, str):
        return content
    if not content.startswith(b"PAR1"):
        return content.decode()
    import pyarrow.parquet

    rows = pyarrow.parquet.ParquetFile(io.BytesIO(content)).read().to_pylist()
    return "\n".join(str(cell) for row in rows for cell in row.values())
