"""Finds what the user gave, on any file system or in the catalog, and takes a look at it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StringType, StructField, StructType

from sasi_jobs.errors import NoReviewsError
from sasi_jobs.ingest.files import hadoop, listing
from sasi_jobs.ingest.files.looking import File, Input, look_at
from sasi_jobs.ingest.files.recognition import Recognised, recognise
from sasi_jobs.ingest.files.tables import table_input
from sasi_jobs.ingest.guessing.layouts import Kind
from sasi_jobs.io import storage


def find_inputs(
    spark: SparkSession, given: Sequence[str] | DataFrame, kind: Kind, kept: ExitStack
) -> Recognised:
    """What has to be fetched stays with the workers while `kept` is open."""
    if isinstance(given, DataFrame):
        return recognise([], [table_input("the DataFrame", "table", given)], kind)
    specs = dict.fromkeys(map(storage.full_uri, given))
    return recognise(
        given, [x for spec in specs for x in _inputs_of(spark, spec, kind, kept)], kind
    )


def holds_anything(spark: SparkSession, source: str) -> bool:
    """A table does. A path does unless it is missing or has no data file."""
    spec = storage.full_uri(source)
    try:
        is_table = spec.startswith(listing.TABLE_PREFIX) or _is_delta(spark, spec)
        return is_table or bool(_files(spark, spec))
    except NoReviewsError:
        return False


def _is_delta(spark: SparkSession, spec: str) -> bool:
    if storage.is_local(spec):
        return listing.is_delta(spec)
    return hadoop.delta_table_in(spark, spec) is not None


def _files(spark: SparkSession, spec: str) -> list[File]:
    files = (
        list(listing.local_files(spec))
        if storage.is_local(spec)
        else hadoop.list_files(spark, spec)
    )
    if not files:
        raise NoReviewsError(f"{spec}: there are no data files in it.")
    return files


def _inputs_of(spark: SparkSession, spec: str, kind: Kind, kept: ExitStack) -> list[Input]:
    with hadoop.blamed_on(spec):
        if spec.startswith(listing.TABLE_PREFIX):
            table = spark.table(spec.removeprefix(listing.TABLE_PREFIX))
            return [table_input(spec, "catalog table", table)]
        if _is_delta(spark, spec):
            table = spark.read.format("delta").load(storage.spark_uri(spec))
            return [table_input(spec, "Delta", table)]
    files, found = _files(spark, spec), []
    local = look_at(((file, file.location) for file in files), kind)
    # Spark reads the Parquet files of one schema together.
    by_schema: dict[str, list[Input]] = defaultdict(list)
    for each in local if storage.is_local(spec) else hadoop.looks(spark, files, kind, kept):
        if each.spark_key is None or not each.file:
            found.append(each)
        else:
            # Parts whose schema was not looked at are one table only within their own folder.
            table_of = each.spark_key or each.name.partition("=")[0].rpartition("/")[0]
            by_schema[f"{table_of}{list(each.file.folder_columns)}"].append(each)
    for parts in by_schema.values():
        files = [part.file for part in parts if part.file]
        name = files[0].name if len(files) == 1 else _folder(spec, files)
        records = [record for part in parts for record in part.records]
        with hadoop.blamed_on(name):
            each = table_input(name, "Parquet", _read_parquet(spark, spec, files), records or None)
        size = sum(file.size for file in files)
        found.append(replace(each, size=size, has_parts=len(files) > 1, is_found=name != spec))
    return found


def _folder(spec: str, files: Sequence[File]) -> str:
    folders = {file.name.rpartition("/")[0] for file in files}
    return folder if len(folders) == 1 and (folder := folders.pop()) != spec.rstrip("/") else spec


def _read_parquet(spark: SparkSession, spec: str, files: Sequence[File]) -> DataFrame:
    paths = [storage.spark_read_uri(x.location if x.is_local else x.name) for x in files]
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
