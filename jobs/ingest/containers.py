"""Tells a file's container from its content, and reads it into rows."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from sasi_jobs.ingest import blocks, delimited, json_rows, streams
from sasi_jobs.ingest.rows import HEADER_ROWS, HeaderScore, Row
from sasi_jobs.ingest.streams import UnreadableFile
from sasi_jobs.ingest.workbook import workbook_rows

PARQUET_MAGIC = b"PAR1"
ZIP_MAGIC = b"PK\x03\x04"
JSON_LINES = "JSON Lines"

_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook; save it as xlsx or CSV",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it, or use gzip or bzip2",
    b"\xfd7zXZ": "compressed with xz; unpack it, or use gzip or bzip2",
    b"%PDF": "a PDF document, not a table",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_JSON_START = re.compile(r"""\s*(\{\s*(["'}]|u')|\[\s*([{\["\]]|$))""")


class Contents(NamedTuple):
    container: str
    rows: Iterable[Row]
    # Known before any row is read, in containers that have a header.
    header: tuple[str, ...] = ()
    # Spreadsheets write semicolons exactly where the comma is the decimal mark.
    decimal_comma: bool = False


def open_file(path: str, score: HeaderScore) -> Contents:
    if next(streams.file_chunks(path, 0, 4), b"") == PARQUET_MAGIC:
        return _parquet(path)
    return open_chunks(streams.file_chunks(path), score)


def open_chunks(chunks: Iterator[bytes], score: HeaderScore) -> Contents:
    head, chunks = streams.peek(streams.decompressed(chunks), b"")
    if head.startswith(PARQUET_MAGIC):
        return _parquet(pa.BufferReader(b"".join(chunks)))
    if head.startswith(ZIP_MAGIC):
        return Contents("xlsx", workbook_rows(b"".join(chunks), score))
    for magic, what in _FOREIGN.items():
        if head.startswith(magic):
            raise UnreadableFile(f"is {what}")
    return _open_text(streams.decoded(chunks, streams.encoding_of(head)), score)


def _open_text(text: Iterator[str], score: HeaderScore) -> Contents:
    head, text = streams.peek(text, "")
    if not head.strip():
        return Contents("empty", ())
    if len(_CONTROL.findall(head[:4096])) > max(8, len(head[:4096]) // 20):
        raise UnreadableFile("is not text, Parquet or xlsx")
    first_lines = list(streams.lines(iter([head])))[: 4 * HEADER_ROWS] or [""]
    # Records that start their lines are JSON Lines even when the first few are broken.
    has_record_lines = any(
        line.startswith("{") and json_rows.is_record(line) for line in first_lines[:HEADER_ROWS]
    )
    if _JSON_START.match(head):
        is_array = head.lstrip().startswith("[")
        spans_lines = "\n" in head.strip() and not has_record_lines
        if is_array or (spans_lines and not first_lines[0].rstrip().endswith("}")):
            return Contents("JSON", json_rows.document_rows(text, score))
        return Contents(JSON_LINES, json_rows.line_rows(streams.lines(text), score))
    dialect = delimited.find_dialect(first_lines, score)
    if not score(dialect.header):
        if has_record_lines:
            return Contents(JSON_LINES, json_rows.line_rows(streams.lines(text), score))
        if any(map(blocks.FIELD.match, first_lines)):
            return Contents("text blocks", blocks.block_rows(streams.lines(text)))
    return Contents(
        "TSV" if dialect.delimiter == "\t" else "CSV",
        delimited.delimited_rows(streams.lines(text), dialect),
        header=tuple(name.strip() for name in dialect.header),
        decimal_comma=dialect.delimiter == ";",
    )


def open_parquet(source: Any) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(source)
    except (pa.ArrowException, OSError) as error:
        raise UnreadableFile(f"the Parquet file is cut short or damaged ({error})") from error


def _parquet(source: Any) -> Contents:
    file = open_parquet(source)
    names = tuple(file.schema_arrow.names)

    def rows() -> Iterator[Row]:
        batches = file.iter_batches(batch_size=2048)
        records = (r for b in batches for r in zip(*(c.to_pylist() for c in b), strict=True))
        try:
            for number, cells in enumerate(records, 1):
                yield Row(number, names, cells)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise UnreadableFile(f"the Parquet file is damaged ({error})") from error

    return Contents("Parquet", rows(), header=names)
