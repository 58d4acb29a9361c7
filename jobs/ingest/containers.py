"""Tells a file's container from its content, and reads it into rows."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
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
_TITLE_LINES = 5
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
    remarks = json_rows.REMARKS.match(head)
    skipped = remarks.end() if remarks else 0
    if _JSON_START.match(head, skipped):
        if not _is_one_document(head[skipped:].strip(), has_record_lines):
            return Contents(JSON_LINES, json_rows.line_rows(streams.lines(text), score))
        first = next(text)
        body = chain(["\n" * first.count("\n", 0, skipped), first[skipped:]], text)
        return Contents("JSON", json_rows.document_rows(body, score))
    if any(map(blocks.FIELD.match, first_lines[:_TITLE_LINES])):
        return Contents("text blocks", blocks.block_rows(streams.lines(text)))
    dialect = delimited.find_dialect(first_lines, score)
    if has_record_lines and (not score(dialect.header) or dialect.header[0].startswith("{")):
        return Contents(JSON_LINES, json_rows.line_rows(streams.lines(text), score))
    return Contents(
        "TSV" if dialect.delimiter == "\t" else "CSV",
        delimited.delimited_rows(streams.lines(text), dialect),
        header=tuple(name.strip() for name in dialect.header),
        decimal_comma=dialect.delimiter == ";",
    )


def _is_one_document(head: str, has_record_lines: bool) -> bool:
    """An array, or objects spread over lines, rather than a record on each line."""
    first_line, _, rest = head.partition("\n")
    is_complete = first_line.rstrip().endswith(("}", "]"))
    if head.startswith("["):
        return not (first_line.rstrip().endswith("]") and has_record_lines)
    return bool(rest) and not is_complete and not has_record_lines


def with_constants(contents: Contents, constants: Mapping[str, str | None]) -> Contents:
    """Adds the columns that a file's folders name, as in `product_id=007/part-0.csv`."""
    if not constants:
        return contents
    names, cells = tuple(constants), list(constants.values())
    rows = (
        row if row.problem else row._replace(names=row.names + names, cells=[*row.cells, *cells])
        for row in contents.rows
    )
    return contents._replace(rows=rows, header=contents.header and contents.header + names)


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
