"""Looks at each input on the driver, and decides what it is and who reads it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePosixPath

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StringType, StructField, StructType

from sasi_core.errors import InputError
from sasi_jobs.errors import NoReviewsError
from sasi_jobs.ingest.fields.layouts import TABLE, Kind, Layout, product_kind
from sasi_jobs.ingest.formats import parquet, registry, streams
from sasi_jobs.ingest.formats.contents import Contents, with_constants
from sasi_jobs.ingest.formats.streams import UnreadableFile
from sasi_jobs.ingest.sources import hadoop, listing
from sasi_jobs.ingest.sources.listing import File
from sasi_jobs.io import storage

# JSON has no header, so its keys are gathered from this many records at most.
_SAMPLE_ROWS = 1000
_PRODUCT_FILE_NAMES = ("meta", "product", "business")


@dataclass(frozen=True)
class Source:
    """A file that our own parsers read, or a table that Spark does."""

    name: str
    container: str
    names: Sequence[str]
    layout: Layout
    # Bytes as stored, where that is known.
    size: int | None
    file: File | None = None
    table: DataFrame | None = None
    # A table of several files names each row's own.
    has_parts: bool = False


def find_sources(
    spark: SparkSession, given: Sequence[str] | DataFrame, kind: Kind
) -> tuple[list[Source], list[str]]:
    """The sources in the order given, and the product files that lay among the reviews."""
    if isinstance(given, DataFrame):
        kind.matcher.check("the DataFrame", given.columns, kind.matcher.match(given.columns))
        return [_table("the DataFrame", "table", given, kind)], []
    sources, skipped = [], []
    for spec in dict.fromkeys(map(hadoop.full_uri, given)):
        for source in _sources_of(spark, spec, kind):
            if _is_stray_products_file(source, kind):
                skipped.append(source.name)
                continue
            kind.matcher.check(source.name, source.names, kind.matcher.match(source.names))
            sources.append(source)
    if not sources and skipped:
        raise InputError(f"{', '.join(given)}: only product files, no reviews.")
    if not sources:
        raise NoReviewsError(f"{', '.join(given)}: the input is empty.")
    return sources, skipped


def describe(source: Source, kind: Kind) -> str:
    """What was recognised, with the columns whose roles their names do not already tell."""
    found = kind.positions(source.names, source.layout)
    if source.layout is not TABLE:
        return f"{source.layout.name} ({source.container})"
    named = [(role, source.names[found[role]]) for role in sorted(found, key=found.__getitem__)]
    roles = (role if name == role else f"{role}={name}" for role, name in named)
    return f"{source.container} with {', '.join(roles)}"


def _sources_of(spark: SparkSession, spec: str, kind: Kind) -> Iterator[Source]:
    if spec.startswith(listing.TABLE_PREFIX):
        with hadoop.blamed_on(spec):
            table = spark.table(spec.removeprefix(listing.TABLE_PREFIX))
            source = _table(spec, "catalog table", table, kind)
        yield source
        return
    if listing.is_delta(spec, spark):
        with hadoop.blamed_on(spec):
            table = spark.read.format("delta").load(storage.spark_uri(spec))
            source = _table(spec, "Delta", table, kind)
        yield source
        return
    # Spark reads the Parquet files of one schema together.
    by_schema: dict[str, list[File]] = defaultdict(list)
    for file in listing.list_files(spark, spec):
        try:
            if (schema := _parquet_schema(spark, file)) is not None:
                by_schema[f"{schema}{list(file.folder_columns)}"].append(file)
            else:
                yield from _parsed_file(spark, file, kind)
        except UnreadableFile as error:
            raise InputError(f"{file.name}: {error}.") from error
    for files in by_schema.values():
        name = files[0].name if len(files) == 1 else spec
        with hadoop.blamed_on(name):
            table = _read_parquet(spark, spec, files)
        source = _table(name, "Parquet", table, kind)
        yield replace(source, size=sum(file.size for file in files), has_parts=len(files) > 1)


def _table(name: str, container: str, table: DataFrame, kind: Kind) -> Source:
    names = table.columns
    return Source(name, container, names, kind.layout_of(names), size=None, table=table)


def _parsed_file(spark: SparkSession, file: File, kind: Kind) -> Iterator[Source]:
    """Nothing for an empty file."""
    if file.is_local:
        contents = registry.open_file(file.location, kind.matcher.score)
    else:
        contents = registry.open_chunks(hadoop.head(spark, file.location), kind.matcher.score)
    contents = with_constants(contents, file.folder_columns)
    if names := contents.header or _sampled_keys(file, contents, kind):
        yield Source(file.name, contents.container, names, kind.layout_of(names), file.size, file)


def _sampled_keys(file: File, contents: Contents, kind: Kind) -> list[str]:
    keys: dict[str, None] = {}
    refused = None
    try:
        for seen, row in enumerate(islice(contents.rows, _SAMPLE_ROWS)):
            keys.update(dict.fromkeys(row.names))
            refused = refused or (row if row.problem else None)
            if seen >= _SAMPLE_ROWS // 10 and kind.matcher.score(list(keys)):
                break
    except UnreadableFile:
        # Only the head of a remote file was fetched. If the damage is real, the workers report it.
        if file.is_local or not keys:
            raise
    if refused and not keys:
        raise InputError(f"{file.name}, line {refused.line}: {refused.problem}.")
    return list(keys)


def _parquet_schema(spark: SparkSession, file: File) -> str | None:
    """A key that files of one schema share; None unless it is Parquet that Spark can read."""
    if not file.is_local:
        is_parquet = file.location.endswith(".parquet") or next(
            hadoop.head(spark, file.location)
        ).startswith(parquet.MAGIC)
        return _remote_schema(spark, file) if is_parquet else None
    if next(streams.file_chunks(file.location, 0, 4), b"") != parquet.MAGIC:
        return None
    with parquet.open_parquet(file.location) as opened:
        schema: pa.Schema = opened.schema_arrow.remove_metadata()
        types = [str(column.logical_type) for column in opened.schema]
    is_beyond_spark = (
        # pandas writes nanoseconds unless told otherwise.
        any(
            "nanoseconds" in name or name.startswith(("Time(", "Null", "Float16")) for name in types
        )
        or len({name.lower() for name in schema.names}) < len(schema.names)
        or Path(file.location).name.startswith(("_", "."))
        or ":" in file.location
    )
    return None if is_beyond_spark else f"{schema}{types}"


def _remote_schema(spark: SparkSession, file: File) -> str:
    """Each look is a Spark job, so a table's many parts are left for Spark to merge."""
    if PurePosixPath(file.location).name.startswith("part-"):
        return ""
    with hadoop.blamed_on(file.name):
        return spark.read.parquet(storage.spark_read_uri(file.location)).schema.simpleString()


def _read_parquet(spark: SparkSession, spec: str, files: Sequence[File]) -> DataFrame:
    paths = [storage.spark_read_uri(file.location) for file in files]
    keys = files[0].folder_columns
    # Unless told to merge, Spark drops every column that the first file lacks.
    table = spark.read.parquet(*paths, mergeSchema=not files[0].is_local)
    if not keys:
        return table
    # Left to infer its type, Spark would read the folder `product_id=007` as the number 7.
    stored = table.schema
    from_folders = [StructField(key, StringType()) for key in keys if key not in stored.names]
    schema = StructType([*stored.fields, *from_folders])
    return spark.read.schema(schema).option("basePath", storage.spark_uri(spec)).parquet(*paths)


def _is_stray_products_file(source: Source, kind: Kind) -> bool:
    """A dump's folder holds its metadata beside its reviews."""
    products = product_kind({})
    file_name = PurePosixPath(source.name).name.lower()
    return (
        (source.file is None or source.file.found_in is not None)
        and not kind.matcher.score(source.names)
        and products.matcher.score(source.names) > 0
        and any(word in file_name for word in _PRODUCT_FILE_NAMES)
        and "review" not in file_name
    )
