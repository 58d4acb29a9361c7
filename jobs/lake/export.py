"""The lake's content as plain Parquet or as one CSV file."""

import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from pyspark.sql import Column, DataFrame, Observation
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, MapType, StringType, StructField

from sasi_core.errors import InputError
from sasi_core.schema import REVIEW, SCORED_REVIEW
from sasi_jobs.counts.days import DayRange
from sasi_jobs.counts.reviews import SENTIMENTS
from sasi_jobs.counts.sentiment import with_sentiment
from sasi_jobs.io import storage
from sasi_jobs.io.publishing import replacing_folder
from sasi_jobs.labelling.marks import is_marked
from sasi_jobs.lake.flagged import Filters, flagged, queue
from sasi_jobs.lake.night.count import count_products
from sasi_jobs.lake.tables.history import stamp_at
from sasi_jobs.lake.tables.joins import join_on_key
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.schema import ADDED, KEY
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.attaching import require_shared
from sasi_jobs.scoring.transform import flatten

_MARKER = "_sasi-export.json"
# `spreadsheet.guard` in Java's syntax, so that a large export need not pass through Python.
_FORMULA = r"(?U)^'*(?:[\t\r]|\s*[=+\-@])"
_CSV_OPTIONS = {
    "escape": '"',
    "ignoreLeadingWhiteSpace": "false",
    "ignoreTrailingWhiteSpace": "false",
    "lineSep": "\n",
    "emptyValue": "",
    "compression": "none",
    "timeZone": "UTC",
}


def export(lake: Lake, table: str, out: str, days: DayRange, filters: Filters | None = None) -> int:
    """Write the table and count its rows. Earlier output stays until the new is whole."""
    chosen, seen = {"flagged": flagged, "queue": queue}.get(table), Observation()
    rows = chosen(lake, days, filters or Filters()) if chosen else select(lake, table, days)
    observed = rows.observe(seen, F.count("*").alias("rows"))
    if out.lower().endswith(".csv"):
        if table == "queue":
            _set_aside_if_marked(out)
        # A review's sentences have no place in a cell; they are a table of their own.
        cells = observed.drop("sentences") if table == "reviews" else observed
        # Excel needs the byte-order mark, and programs are better off without it.
        _write_csv(cells, out, "utf-8-sig" if table == "queue" else "utf-8")
    else:
        with new_folder(lake, out, table) as staging:
            _write_parquet(observed, staging)
    return seen.get.get("rows") or 0


def select(lake: Lake, table: str, days: DayRange) -> DataFrame:
    in_range = days.holds()
    if table == "sentences":
        return flatten(lake.scores.read().where(in_range))
    if table == "reviews":
        own = [name for name in SCORED_REVIEW.names if name not in REVIEW.names]
        # During a run, or after a failed one, a review's scores may be those of its old text.
        key = (*KEY, "content_hash")
        scores = lake.scores.read().where(in_range).select(*key, *own)
        paired = join_on_key(lake.reviews.read().where(in_range), scores, "left", key)
        first = (name for name in REVIEW.names if name not in ADDED)
        return with_sentiment(paired.select(*first, *own, *ADDED)).withColumns(
            {name: F.when(F.col("probability").isNotNull(), F.col(name)) for name in SENTIMENTS}
        )
    if table == "products" and days:
        version = lake.scores.version()
        return count_products(lake, lake.scores.read(pinned=True).where(in_range), version)
    if days:
        raise InputError("Rejected rows have no date, so --from and --to do not apply to them.")
    return (lake.product_counts if table == "products" else lake.rejected).read().drop("written_by")


def write_scored_by(lake: Lake, run_ids: Sequence[str], staging: str) -> None:
    _write_parquet(flatten(lake.scores.read().where(F.col("run_id").isin(*run_ids))), staging)


@contextmanager
def new_folder(lake: Lake, out: str, table: str) -> Iterator[str]:
    with replacing_folder(out, _MARKER) as staging:
        require_shared(lake.spark, staging, out)
        yield staging
        marker = json.dumps({"format_version": 1, "table": table}).encode()
        storage.write_bytes(storage.join(staging, _MARKER), marker)


def _set_aside_if_marked(path: str) -> None:
    """Somebody's marks must outlast tonight's queue."""
    if storage.is_file(path) and is_marked(path):
        aside = f"{path[:-4]}.marked-{stamp_at(datetime.now(UTC))[:15]}.csv"
        storage.move(path, aside)
        progress.note(f"{path} held marks, so it is now {aside}.")


def _write_parquet(rows: DataFrame, staging: str) -> None:
    rows.write.mode("overwrite").parquet(storage.spark_uri(staging))


def _write_csv(rows: DataFrame, out: str, encoding: str) -> None:
    """Executors write the parts, and the driver strings them together."""
    if storage.is_folder(out):
        raise InputError(f"{out}: this is a folder, and the output is a file. Choose another path.")
    staging = f"{out}.partial-{uuid.uuid4().hex[:8]}"
    try:
        storage.make_folder(staging)
    except OSError as error:
        raise InputError(f"{out}: cannot write there: {error}") from error
    try:
        require_shared(rows.sparkSession, staging, out)
        cells = rows.select(*(_cell(field).alias(field.name) for field in rows.schema))
        cells.write.mode("overwrite").options(**_CSV_OPTIONS).csv(storage.spark_uri(staging))
        names, whole = storage.list_names(staging), storage.join(staging, "whole")
        parts = [storage.join(staging, name) for name in names if name.startswith("part-")]
        storage.concatenate(whole, f"{','.join(rows.columns)}\n".encode(encoding), parts)
        storage.move(whole, out)
    finally:
        with suppress(OSError):
            storage.remove(staging)


def _cell(field: StructField) -> Column:
    value = F.col(field.name)
    if isinstance(field.dataType, ArrayType | MapType):
        return F.to_json(value)
    if isinstance(field.dataType, StringType):
        return F.when(value.rlike(_FORMULA), F.concat(F.lit("'"), value)).otherwise(value)
    return value
