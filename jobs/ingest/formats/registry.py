"""Tells a file's format from its content, and reads it into rows."""

from collections.abc import Callable, Iterator

from sasi_jobs.ingest.formats import blocks, delimited, json_rows, parquet, streams, workbook
from sasi_jobs.ingest.formats.contents import Contents, Opened
from sasi_jobs.ingest.formats.rows import HeaderScore
from sasi_jobs.ingest.formats.streams import UnreadableFile

_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook; save it as xlsx or CSV",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it, or use gzip or bzip2",
    b"\xfd7zXZ": "compressed with xz; unpack it, or use gzip or bzip2",
    b"%PDF": "a PDF document, not a table",
}

# Each gives None for a file that is not of its format. Binary formats come first, as the others
# decode the file to look at it. What none of them knows is read as delimited text.
FORMATS: tuple[Callable[[Opened, HeaderScore], Contents | None], ...] = (
    parquet.read,
    workbook.read,
    blocks.read,
    json_rows.read,
)


def open_file(path: str, score: HeaderScore) -> Contents:
    is_plain = next(streams.file_chunks(path, 0, 4), b"") == parquet.MAGIC
    return open_chunks(streams.file_chunks(path), score, path if is_plain else None)


def open_chunks(
    chunks: Iterator[bytes], score: HeaderScore, local_path: str | None = None
) -> Contents:
    opened = Opened(streams.decompressed(chunks), local_path)
    for magic, what in _FOREIGN.items():
        if opened.head.startswith(magic):
            raise UnreadableFile(f"is {what}")
    found = (read(opened, score) for read in FORMATS)
    return next(filter(None, found), None) or delimited.read(opened, score)
