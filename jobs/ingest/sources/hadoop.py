"""Files behind a URI, read through Spark's Hadoop file systems and with their credentials."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from urllib.parse import unquote

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.errors import NoReviewsError
from sasi_jobs.io import storage

_HEAD_LINES = 1000
_WHOLE_SUFFIXES = (".xlsx", ".xlsm")


@contextmanager
def blamed_on(source: str) -> Iterator[None]:
    """Spark's failure to open something that the user named is the user's to mend."""
    try:
        yield
    except PySparkException as error:
        kind = NoReviewsError if error.getCondition() == "PATH_NOT_FOUND" else InputError
        raise kind(f"{source}: {str(error).strip().splitlines()[0]}") from error
    except Py4JJavaError as error:
        cause = str(error.java_exception.getMessage()).strip().splitlines()[0]
        raise InputError(f"{source}: {cause}") from error


def full_uri(source: str) -> str:
    """Hadoop writes `dbfs:/a` for `dbfs:///a`, which anything else would take for a local path."""
    return re.sub(r"^(?!file:)([a-z][a-z0-9]+):/(?!/)", r"\1:///", source)


def exists(spark: SparkSession, pattern: str) -> bool:
    try:
        return bool(spark.read.format("binaryFile").load(pattern).inputFiles())
    except (PySparkException, Py4JJavaError):
        # Whatever else is wrong with the address, listing it will say.
        return False


def list_files(spark: SparkSession, source: str) -> list[tuple[str, int]]:
    with blamed_on(source):
        files = spark.read.format("binaryFile").option("recursiveFileLookup", True).load(source)
        found = files.select("_metadata.file_path", "length").collect()
    return sorted((full_uri(unquote(row.file_path)), row.length) for row in found)


def head(spark: SparkSession, uri: str) -> Iterator[bytes]:
    """Enough of a file's start to recognise it."""
    with blamed_on(uri):
        rows = _pieces(spark, [uri]).select("bytes").take(_HEAD_LINES)
    return _rejoined(bytes(row.bytes) for row in rows)


def in_file_order(spark: SparkSession, uris: Sequence[str]) -> DataFrame:
    """The files' bytes, each file within one partition and in order, for `files_in` to stream."""
    groups = [list(group) for _, group in groupby(sorted(uris, key=_is_whole), key=_is_whole)]
    pieces = _pieces(spark, groups[0])
    for group in groups[1:]:
        pieces = pieces.unionByName(_pieces(spark, group))
    return pieces.repartition(len(uris), "uri").sortWithinPartitions("uri", "block", "position")


def files_in(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[str, Iterator[bytes]]]:
    pieces = (
        piece
        for batch in batches
        for piece in zip(batch["uri"].to_pylist(), batch["bytes"].to_pylist(), strict=True)
    )
    for uri, group in groupby(pieces, key=lambda piece: piece[0]):
        yield full_uri(unquote(uri)), _rejoined(content for _, content in group)


def _is_whole(uri: str) -> bool:
    return uri.lower().endswith(_WHOLE_SUFFIXES)


def _pieces(spark: SparkSession, uris: Sequence[str]) -> DataFrame:
    paths = [storage.spark_read_uri(uri) for uri in uris]
    if _is_whole(uris[0]):
        files, content = spark.read.format("binaryFile").load(paths), F.col("content")
    else:
        # Spark's text reader leaves bytes as they are, so lines joined again are the file.
        files, content = spark.read.text(paths, lineSep="\n"), F.col("value").cast("binary")
    return files.select(
        F.col("_metadata.file_path").alias("uri"),
        F.col("_metadata.file_block_start").alias("block"),
        F.monotonically_increasing_id().alias("position"),
        content.alias("bytes"),
    )


def _rejoined(pieces: Iterator[bytes]) -> Iterator[bytes]:
    yield next(pieces, b"")
    for piece in pieces:
        yield b"\n" + piece
