"""CSV that is safe to open in a spreadsheet: no cell can become a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from sasi_jobs import storage
from sasi_jobs.ingest.rows import cell_text

# Text that already starts with apostrophes gets one more, so that the guard can be undone exactly.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


def guard(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_csv(table: pa.Table, path: str) -> None:
    """Writes a small table to a path or URI."""
    storage.write_bytes(str(path), b"".join(csv_chunks(table.column_names, table.to_batches())))


def csv_chunks(names: Sequence[str], batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    """A CSV file of any size, piece by piece, with the byte-order mark that Excel needs."""
    yield codecs.BOM_UTF8 + _encoded([names])
    for batch in batches:
        yield _encoded(zip(*(column.to_pylist() for column in batch.columns), strict=True))


def _encoded(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [guard(cell) if isinstance(cell, str) else cell_text(cell) for cell in row] for row in rows
    )
    return text.getvalue().encode()
