"""CSV that is safe to open in a spreadsheet: no cell can become a formula."""

import csv
import io
import re

import pyarrow as pa

from sasi_jobs.ingest.formats.rows import cell_text
from sasi_jobs.io import storage

# Text that already starts with apostrophes gets one more, so that the guard can be undone exactly.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


def guard(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_csv(table: pa.Table, path: str) -> None:
    """Writes a small table to a path or URI, with the byte-order mark that Excel needs."""
    rows = [table.column_names, *zip(*(c.to_pylist() for c in table.columns), strict=True)]
    text = io.StringIO()
    csv.writer(text).writerows(
        [guard(cell) if isinstance(cell, str) else cell_text(cell) for cell in row] for row in rows
    )
    storage.write_bytes(str(path), text.getvalue().encode("utf-8-sig"))
