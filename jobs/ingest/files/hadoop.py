"""Files behind a URI, read through Spark's Hadoop file systems and with their credentials."""

import glob
import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import reduce
from itertools import groupby
from urllib.parse import unquote

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.errors import NoReviewsError
from sasi_jobs.ingest.files.listing import DELTA_LOG, inner_delta_table
from sasi_jobs.ingest.files.looking import Content, File, Input, is_data, look_at
from sasi_jobs.ingest.files.sql import literal
from sasi_jobs.ingest.formats import parquet
from sasi_jobs.ingest.guessing.layouts import Kind
from sasi_jobs.io import storage
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.versions import SPARK_ERRORS, message_of

_HEAD_LINES = 1000
# A file up to this size is fetched whole, and a larger one line by line if Hadoop can unpack it.
_WHOLE_BYTES = 32_000_000
# Opening a file takes about as long as parsing so many bytes.
_FILE_COST = 100_000
_WHOLE_SUFFIXES = (".xlsx", ".xlsm", ".zip", ".xz", ".zst", ".zstd")


@contextmanager
def blamed_on(source: str) -> Iterator[None]:
    """Spark's failure to open something that the user named is the user's to mend."""
    try:
        yield
    except SPARK_ERRORS as error:
        cause = message_of(error)
        kind = NoReviewsError if cause.startswith("[PATH_NOT_FOUND]") else InputError
        raise kind(f"{source}: {cause}") from error


def delta_table_in(spark: SparkSession, pattern: str) -> str | None:
    """The first of the folders that match which is one."""
    try:
        commits = _whole(spark, storage.join(pattern, DELTA_LOG, "*.json")).inputFiles()
    except SPARK_ERRORS:
        # Whatever else is wrong with the address, listing it will say.
        return None
    return _name(min(commits)).partition(f"/{DELTA_LOG}/")[0] if commits else None


def list_files(spark: SparkSession, source: str) -> list[File]:
    with blamed_on(source):
        found = _whole(spark, source).select("_metadata.file_path", "length").collect()
    files, below = [], set[str]()
    for location, size in sorted(found):
        name = _name(location)
        inner = name.removeprefix(source) if name.startswith(source) else name.rpartition("/")[2]
        if is_data(inner):
            files.append(File(name, location, size, source if inner else None, is_local=False))
            below |= {inner} if name.endswith(".parquet") else set()
    # Hadoop lists no `_delta_log`, so each depth that may hold one is asked in turn.
    depths = max((inner.strip("/").count("/") for inner in below), default=0)
    for depth in range(1, depths + 1) if not glob.has_magic(source) else ():
        if table := delta_table_in(spark, storage.join(source, *"*" * depth)):
            raise inner_delta_table(table)
    return files


def looks(spark: SparkSession, files: Sequence[File], kind: Kind, kept: ExitStack) -> list[Input]:
    """One job looks at all the small files, which the workers keep. A large one takes its own."""
    found, small = [], {}
    for file in files:
        if _is_tables_part(file):
            # A table's many parts are left for Spark to merge.
            found.append(Input(file.name, "Parquet", file=file, spark_key=""))
        elif _is_whole(file):
            small[file.location] = file
        else:
            found.append(_look_at_head(spark, file, kind))

    def look(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for each in look_at(((small[uri], content) for uri, content in files_in(batches)), kind):
            yield pa.RecordBatch.from_pydict({"look": [pickle.dumps(each)]})

    if small:
        with blamed_on(files[0].found_in or files[0].name):
            fetched = kept.enter_context(cached(contents(spark, [*small.values()]), on_disk=True))
            rows = fetched.mapInArrow(look, "look binary").collect()
        found += [replace(pickle.loads(row.look), fetched=fetched) for row in rows]
    return sorted(found, key=lambda each: each.name)


def contents(spark: SparkSession, files: Sequence[File]) -> DataFrame:
    """The files' bytes, each file within one partition and in order, for `files_in`."""
    listings: dict[str, set[str]] = defaultdict(set)
    for file in filter(_is_whole, files):
        # Given by their own addresses, the files would each be asked after.
        is_listed = file.found_in and file.found_in != _name(file.location)
        listing = file.found_in if is_listed else storage.spark_read_uri(_name(file.location))
        listings[str(listing)].add(file.location)
    # Left to itself, Spark makes a task of every 30 small files, and each starts our reader anew.
    tasks = 1 + sum(_FILE_COST + file.size for file in files) // _WHOLE_BYTES
    frames = [
        _whole(spark, listing)
        .where(f"_metadata.file_path IN ({', '.join(map(literal, locations))})")
        .selectExpr("_metadata.file_path AS uri", "true AS is_whole", "content AS bytes")
        .coalesce(tasks)
        for listing, locations in listings.items()
    ]
    if large := [file for file in files if not _is_whole(file)]:
        lines = _lines(spark, large).repartition(len(large), "uri")
        ordered = lines.sortWithinPartitions("uri", "block", "position")
        frames.append(ordered.selectExpr("uri", "false AS is_whole", "bytes"))
    return reduce(DataFrame.union, frames)


def files_in(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[str, Content]]:
    pieces = (x for batch in batches for x in zip(*(c.to_pylist() for c in batch), strict=True))
    for (uri, is_whole), group in groupby(pieces, key=lambda piece: piece[:2]):
        parts = (content for _, _, content in group)
        yield uri, next(parts) if is_whole else _rejoined(parts)


def _name(location: str) -> str:
    return storage.full_uri(unquote(location))


def _is_whole(file: File) -> bool:
    is_packed = file.member is not None or file.name.lower().endswith(_WHOLE_SUFFIXES)
    return is_packed or file.size <= _WHOLE_BYTES


def _is_tables_part(file: File) -> bool:
    name = file.name.rpartition("/")[2]
    return name.startswith("part-") and name.endswith(".parquet")


def _whole(spark: SparkSession, pattern: str) -> DataFrame:
    return spark.read.format("binaryFile").option("recursiveFileLookup", True).load(pattern)


def _look_at_head(spark: SparkSession, file: File, kind: Kind) -> Input:
    with blamed_on(file.name):
        head = [bytes(row.bytes) for row in _lines(spark, [file]).select("bytes").take(_HEAD_LINES)]
        if b"".join(head[:1]).startswith(parquet.MAGIC):
            schema = spark.read.parquet(storage.spark_read_uri(file.name)).schema
            return Input(file.name, "Parquet", file=file, spark_key=schema.simpleString())
    return next(look_at([(file, _rejoined(iter(head)))], kind))


def _lines(spark: SparkSession, files: Sequence[File]) -> DataFrame:
    """Spark's text reader leaves bytes as they are, so lines joined again are the file."""
    lines = spark.read.text([storage.spark_read_uri(file.name) for file in files], lineSep="\n")
    return lines.select(
        F.col("_metadata.file_path").alias("uri"),
        F.col("_metadata.file_block_start").alias("block"),
        F.monotonically_increasing_id().alias("position"),
        F.col("value").cast("binary").alias("bytes"),
    )


def _rejoined(pieces: Iterator[bytes]) -> Iterator[bytes]:
    yield next(pieces, b"")
    for piece in pieces:
        yield b"\n" + piece
