"""Parquet, for small tables and for files that Spark's own reader refuses."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sasi_jobs.ingest.formats.contents import Contents, Opened
from sasi_jobs.ingest.formats.rows import HeaderScore, Row
from sasi_jobs.ingest.formats.streams import UnreadableFile

MAGIC = b"PAR1"


def open_parquet(source: Any) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(source)
    except (pa.ArrowException, OSError) as error:
        raise UnreadableFile(f"the Parquet file is cut short or damaged ({error})") from error


def read(opened: Opened, _: HeaderScore) -> Contents | None:
    if not opened.head.startswith(MAGIC):
        return None
    file = open_parquet(opened.local_path or pa.BufferReader(b"".join(opened.chunks)))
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
