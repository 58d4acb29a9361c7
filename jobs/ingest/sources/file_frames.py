"""Runs our own parsers over files, on Spark's workers."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from sasi_jobs.ingest.fields.batches import PARSED, origin, parse_columns, parse_rows
from sasi_jobs.ingest.fields.layouts import Kind, Layout
from sasi_jobs.ingest.formats import json_rows, registry, streams
from sasi_jobs.ingest.formats.contents import Contents, with_constants
from sasi_jobs.ingest.formats.streams import UnreadableFile
from sasi_jobs.ingest.sources import hadoop
from sasi_jobs.ingest.sources.listing import File

# Less than this is not worth a task of its own.
_TASK_BYTES = 4_000_000


@dataclass(frozen=True)
class FileTask:
    """A file, or the lines that start within a range of its bytes."""

    file: File
    number: int
    container: str
    layout: Layout
    date_order: str | None
    size: int
    byte_range: tuple[int, int] | None = None


def local_files_frame(
    spark: SparkSession, files: Sequence[FileTask], kind: Kind, cores: int
) -> DataFrame:
    pieces = sorted((p for file in files for p in _split(file, cores)), key=lambda p: -p.size)
    tasks = max(1, min(len(pieces), math.ceil(sum(piece.size for piece in pieces) / _TASK_BYTES)))

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for task in (task for batch in batches for task in batch["id"].to_pylist()):
            for piece in pieces[task::tasks]:
                yield from _parsed(piece, kind, partial(_open_local, piece, kind))

    return spark.range(tasks, numPartitions=tasks).mapInArrow(read, from_arrow_schema(PARSED))


def remote_files_frame(spark: SparkSession, files: Sequence[FileTask], kind: Kind) -> DataFrame:
    by_uri: Mapping[str, FileTask] = {task.file.location: task for task in files}

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for uri, chunks in hadoop.files_in(batches):
            opener = partial(registry.open_chunks, chunks, kind.matcher.score)
            yield from _parsed(by_uri[uri], kind, opener)

    return hadoop.in_file_order(spark, list(by_uri)).mapInArrow(read, from_arrow_schema(PARSED))


def _split(task: FileTask, cores: int) -> list[FileTask]:
    """Only in plain UTF-8 JSON Lines is every line break surely the end of a record."""
    count = min(cores, task.size // _TASK_BYTES)
    if count < 2 or task.container != json_rows.JSON_LINES:
        return [task]
    head = next(streams.file_chunks(task.file.location))
    if not head.startswith(b'{"') or b"\n" not in head:
        return [task]
    edges = [task.size * n // count for n in range(count + 1)]
    ranges = zip(edges, edges[1:], strict=False)
    return [replace(task, size=end - start, byte_range=(start, end)) for start, end in ranges]


def _open_local(task: FileTask, kind: Kind) -> Contents:
    if task.byte_range is None:
        return registry.open_file(task.file.location, kind.matcher.score)
    start, end = (streams.line_start(task.file.location, edge) for edge in task.byte_range)
    # Counting the lines before is some hundred times faster than parsing them.
    before = sum(chunk.count(b"\n") for chunk in streams.file_chunks(task.file.location, 0, start))
    text = streams.decoded(streams.file_chunks(task.file.location, start, end), "utf-8-sig")
    rows = json_rows.line_rows(streams.lines(text), kind.matcher.score, before + 1)
    return Contents(task.container, rows)


def _parsed(task: FileTask, kind: Kind, opener: partial[Contents]) -> Iterator[pa.RecordBatch]:
    try:
        yield from parse_rows(
            with_constants(opener(), task.file.folder_columns),
            kind,
            task.layout,
            source=task.file.name,
            number=task.number,
            order=task.date_order,
        )
    except UnreadableFile as error:
        # Raised here, it would be retried and then buried in a Java stack trace.
        damage = pa.array([f"{task.file.name}: {error}."])
        yield parse_columns(origin(task.file.name, task.number, 1) | {"damage": damage})
