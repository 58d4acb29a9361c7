"""Runs our own parsers over files, on Spark's workers."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from sasi_jobs.ingest import containers, hadoop, json_rows, streams
from sasi_jobs.ingest.batches import PARSED, origin, parse_columns, parse_rows
from sasi_jobs.ingest.containers import Contents
from sasi_jobs.ingest.layouts import Kind, Layout
from sasi_jobs.ingest.streams import UnreadableFile

# Starting a task costs about as much as parsing this many bytes.
TASK_BYTES = 16_000_000


@dataclass(frozen=True)
class FileTask:
    """A file, or the lines that start within a range of its bytes."""

    source: str
    number: int
    location: str
    size: int
    container: str
    layout: Layout
    date_order: str | None
    byte_range: tuple[int, int] | None = None


def local_files_frame(
    spark: SparkSession, files: Sequence[FileTask], kind: Kind, cores: int
) -> DataFrame:
    pieces = sorted((p for file in files for p in _split(file, cores)), key=lambda p: -p.size)
    tasks = max(
        1, min(len(pieces), math.ceil(sum(piece.size for piece in pieces) * 4 / TASK_BYTES))
    )

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for task in (task for batch in batches for task in batch["id"].to_pylist()):
            for piece in pieces[task::tasks]:
                yield from _parsed(piece, kind, partial(_open_local, piece, kind))

    return spark.range(tasks, numPartitions=tasks).mapInArrow(read, from_arrow_schema(PARSED))


def remote_files_frame(spark: SparkSession, files: Sequence[FileTask], kind: Kind) -> DataFrame:
    by_uri: Mapping[str, FileTask] = {file.location: file for file in files}

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for uri, chunks in hadoop.files_in(batches):
            opener = partial(containers.open_chunks, chunks, kind.matcher.score)
            yield from _parsed(by_uri[uri], kind, opener)

    return hadoop.in_file_order(spark, list(by_uri)).mapInArrow(read, from_arrow_schema(PARSED))


def _split(file: FileTask, cores: int) -> list[FileTask]:
    """Only in plain UTF-8 JSON Lines is every line break surely the end of a record."""
    count = min(cores, file.size // TASK_BYTES)
    if count < 2 or file.container != containers.JSON_LINES:
        return [file]
    head = next(streams.file_chunks(file.location))
    if not head.startswith(b'{"') or b"\n" not in head:
        return [file]
    edges = [file.size * n // count for n in range(count + 1)]
    ranges = zip(edges, edges[1:], strict=False)
    return [replace(file, size=end - start, byte_range=(start, end)) for start, end in ranges]


def _open_local(file: FileTask, kind: Kind) -> Contents:
    if file.byte_range is None:
        return containers.open_file(file.location, kind.matcher.score)
    start, end = (streams.line_start(file.location, edge) for edge in file.byte_range)
    # Counting the lines before is some hundred times faster than parsing them.
    before = sum(chunk.count(b"\n") for chunk in streams.file_chunks(file.location, 0, start))
    text = streams.decoded(streams.file_chunks(file.location, start, end), "utf-8-sig")
    rows = json_rows.line_rows(streams.lines(text), kind.matcher.score, before + 1)
    return Contents(file.container, rows)


def _parsed(file: FileTask, kind: Kind, opener: partial[Contents]) -> Iterator[pa.RecordBatch]:
    try:
        yield from parse_rows(
            opener(),
            kind,
            file.layout,
            source=file.source,
            number=file.number,
            order=file.date_order,
        )
    except UnreadableFile as error:
        # Raised here, it would be retried and then buried in a Java stack trace.
        damage = pa.array([f"{file.source}: {error}."])
        yield parse_columns(origin(file.source, file.number, 1) | {"damage": damage})
