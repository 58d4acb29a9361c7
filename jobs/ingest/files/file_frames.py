"""Runs our own parsers over files, on Spark's workers."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from sasi_jobs.ingest.files import hadoop, splits
from sasi_jobs.ingest.files.batches import PARSED, notice
from sasi_jobs.ingest.files.looking import Content, File, completed, open_contents, scorer
from sasi_jobs.ingest.files.records import Parser, parse_rows
from sasi_jobs.ingest.formats import json_rows
from sasi_jobs.ingest.formats.contents import Contents
from sasi_jobs.ingest.formats.streams import UnreadableFile


class FileTask(NamedTuple):
    file: File
    container: str
    parser: Parser


def files_frame(
    spark: SparkSession, tasks: Sequence[FileTask], cores: int, fetched: DataFrame | None
) -> DataFrame:
    """A worker opens a local file itself, and is handed the bytes of one behind a URI."""
    by_location = defaultdict(list)  # An archive has a task for each member.
    for task in tasks:
        by_location[task.file.location].append(task)
    firsts = sorted((own[0] for own in by_location.values()), key=lambda task: -task.file.size)
    pieces = [
        (task.file.location, piece)
        for task in firsts
        if task.file.is_local
        for piece in splits.pieces(task.file, task.container, cores) or (None,)
    ]
    size = sum(task.file.size for task in firsts if task.file.is_local)
    groups = max(1, min(len(pieces), math.ceil(size / splits.TASK_BYTES)))

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for group in (group for batch in batches for group in batch["id"].to_pylist()):
            for path, piece in pieces[group::groups]:
                yield from _parsed(by_location[path], path, piece)

    def fetch(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for uri, content in hadoop.files_in(batches):
            yield from _parsed(by_location.get(uri, ()), content, None)

    schema, remote = from_arrow_schema(PARSED), [x.file for x in firsts if not x.file.is_local]
    frames = [spark.range(groups, numPartitions=groups).mapInArrow(read, schema)] if pieces else []
    if remote:
        contents = hadoop.contents(spark, remote) if fetched is None else fetched
        frames.append(contents.mapInArrow(fetch, schema))
    return reduce(DataFrame.union, frames)


def _parsed(
    tasks: Sequence[FileTask], content: Content, piece: splits.Piece | None
) -> Iterator[pa.RecordBatch]:
    for file, container, parser in tasks:
        kind, usual = parser.kind, parser.source.encoding
        try:
            if piece is None:
                yield from parse_rows(open_contents(file, content, kind, usual), parser)
                continue
            lines = splits.Lines(file, piece, (kind.settings.encoding, usual))
            rows = json_rows.line_rows(lines, scorer(kind), lines.last + 1)
            yield from parse_rows(completed(Contents(container, rows), file, kind), parser)
            yield notice(file.name, parser.number, line=lines.last, reason=splits.END)
        except UnreadableFile as error:
            # Raised here, it would be retried and then buried in a Java stack trace.
            yield notice(file.name, parser.number, damage=f"{file.name}: {error}.")
