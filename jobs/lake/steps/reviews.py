"""Stores the reviews that are new, or newer than the lake's."""

import math

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_jobs.ingest.reading import Inputs
from sasi_jobs.lake.steps.aliases import without_known
from sasi_jobs.lake.steps.removal import without_erased
from sasi_jobs.lake.tables.joins import broadcast_if_few, join_on_key
from sasi_jobs.lake.tables.schema import KEY
from sasi_jobs.lake.tables.store import Lake
from sasi_jobs.runtime.caching import cached

_REVIEWS_PER_FILE = 200_000
# A smaller first load is still cut into a few files, so that it is scored in parallel.
_PARALLEL_FILES, _REVIEWS_PER_SMALL_FILE = 8, 20_000


def store_reviews(lake: Lake, inputs: Inputs, run_id: str) -> dict[str, int]:
    """Count the `new` and the `edited`, which are stamped with `run_id`. One commit at most."""
    given, count = without_known(lake, _with_superseded_hashes(inputs), inputs), inputs.counts.kept
    if count and lake.erased.exists():
        given = without_erased(given, lake.erased.read())
        count = given.count()
    if not count:
        return {"new": 0, "edited": 0}
    if not lake.reviews.exists():
        stamps = {
            "replaced_hashes": F.coalesce("superseded_hashes", F.array()),
            "run_id": F.lit(run_id),
        }
        lake.reviews.create(_by_date(given, count).withColumns(stamps))
        return {"new": count, "edited": 0}
    with cached(changes(given, count, lake.reviews.read(), run_id)) as changed:
        found = {row[0]: row[1] for row in changed.groupBy("change").count().collect()}
        if total := sum(found.values()):
            rows = join_on_key(inputs.reviews, broadcast_if_few(changed, total), "inner")
            if set(found) == {"new"}:
                lake.reviews.insert(rows)
            else:
                lake.reviews.upsert(rows, total)
    return {name: found.get(name, 0) for name in ("new", "edited")}


def _with_superseded_hashes(inputs: Inputs) -> DataFrame:
    """Versions that lost within the input count as replaced, though they were never stored."""
    if not (most := inputs.counts.duplicate + inputs.counts.rejected):
        return inputs.reviews.withColumn("superseded_hashes", F.array().cast("array<string>"))
    superseded_hashes = inputs.replaced.groupBy(*KEY).agg(
        F.collect_set("content_hash").alias("superseded_hashes")
    )
    return join_on_key(inputs.reviews, broadcast_if_few(superseded_hashes, most), "left")


def changes(given: DataFrame, count: int, stored: DataFrame, run_id: str) -> DataFrame:
    """The keys to write, each with its `change` and its stamps. Reads no text."""
    versions = given.select(*KEY, "content_hash", "updated_at", "superseded_hashes")
    held = stored.select(
        *KEY,
        F.col("content_hash").alias("held_hash"),
        F.col("updated_at").alias("held_at"),
        F.col("replaced_hashes").alias("held_replaced"),
        F.col("run_id").alias("held_run_id"),
    )
    # An outer join shuffles both sides, so first drop the stored rows that cannot matter.
    held = join_on_key(held, broadcast_if_few(given.select(*KEY), count), "semi")
    paired = join_on_key(versions, held, "left").withColumn("change", _change())
    is_restamped = F.col("change") == "restamped"
    replaced = F.flatten(
        F.array_compact(F.array("held_replaced", "superseded_hashes", F.array("held_hash")))
    )
    replaced = F.array_except(F.array_compact(replaced), F.array("content_hash"))
    return paired.where(F.col("change").isNotNull()).select(
        *KEY,
        "change",
        F.when(is_restamped, F.col("held_replaced")).otherwise(replaced).alias("replaced_hashes"),
        F.when(is_restamped, F.col("held_run_id")).otherwise(F.lit(run_id)).alias("run_id"),
    )


def _change() -> Column:
    """Null for a version that the lake has, or has moved on from."""
    given_at, held_at = F.col("updated_at"), F.col("held_at")
    is_later = given_at.isNotNull() & (held_at.isNull() | (given_at > held_at))
    was_replaced = F.array_contains("held_replaced", F.col("content_hash"))
    return (
        F.when(F.col("held_hash").isNull(), "new")
        # Only the time moves, so that a version from in between cannot win afterwards.
        .when(F.col("content_hash") == F.col("held_hash"), F.when(is_later, "restamped"))
        .when(given_at != held_at, F.when(is_later, "edited"))
        .when(~F.coalesce(was_replaced, F.lit(False)), "edited")
    )


def _by_date(reviews: DataFrame, count: int) -> DataFrame:
    """Files that each cover a stretch of days, so that a date range reads only its own."""
    parallel = min(_PARALLEL_FILES, count // _REVIEWS_PER_SMALL_FILE)
    files = max(parallel, math.ceil(count / _REVIEWS_PER_FILE))
    return reviews.repartitionByRange(files, "date", *KEY) if files > 1 else reviews.coalesce(1)
