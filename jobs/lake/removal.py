"""Reviews that leave the lake: erased for good by key, or gone from a full snapshot."""

from os import PathLike

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.ingest.layouts import REVIEW_ROLES
from sasi_jobs.ingest.tables import read_table
from sasi_jobs.lake.frames import join_on_key
from sasi_jobs.lake.schema import KEY, TABLES
from sasi_jobs.lake.store import Lake

_REJECTED_KEY = ("source", "line", "raw")
_ROLES = {name: REVIEW_ROLES[name] for name in KEY}
_WORD = r"[\p{L}\p{N}]+"


def read_keys(spark: SparkSession, keys: DataFrame | str | PathLike[str]) -> DataFrame:
    """Rows of `erased`. Without a `product_id` column, a review goes under every product."""
    if isinstance(keys, str | PathLike):
        table = read_table(str(keys), _ROLES, ["review_id"])
        if blank := table.filter(table["review_id"].is_null())["_line"].to_pylist():
            raise InputError(f"{keys}, line {blank[0]}: no review_id, so nothing was erased.")
        keys = spark.createDataFrame(table.select([n for n in KEY if n in table.column_names]))
    elif "review_id" not in keys.columns:
        raise InputError("The keys to delete have no `review_id` column.")
    every_product = "product_id" not in keys.columns
    return keys.select(
        (F.lit(None) if every_product else F.col("product_id")).cast("string").alias("product_id"),
        F.col("review_id").cast("string"),
        F.lit(every_product).alias("every_product"),
    ).distinct()


def record_erasure(lake: Lake, keys: DataFrame) -> None:
    """The commit that decides an erasure. `sweep` carries it out, in this run or the next."""
    lake.erased.insert(keys.coalesce(1), TABLES["erased"].names)


def without_erased(reviews: DataFrame, erased: DataFrame) -> DataFrame:
    return reviews.alias("review").join(erased.alias("erased"), _is_erased(), "anti")


def gone_from(lake: Lake, snapshot: DataFrame, *, force: bool) -> DataFrame:
    """The keys that a full snapshot no longer has. Too many are more likely a cut-off file."""
    stored = lake.reviews.read().select(*KEY)
    gone = join_on_key(stored, snapshot.select(*KEY), "anti")
    if not force and (count := gone.count()):
        total, limit = stored.count(), lake.settings.max_removed
        if count > limit * total:
            raise InputError(
                f"The snapshot lacks {count:,} of the lake's {total:,} reviews "
                f"({count / total:.0%}), over max_removed = {limit:g}. Nothing was changed. "
                "Check that it is complete, or add --force."
            )
    return gone


def sweep(lake: Lake) -> int:
    """Remove erased reviews, and scores whose review has left. Counts the reviews."""
    removed = 0
    if lake.erased.exists():
        erased, stored = lake.erased.read().alias("erased"), lake.reviews.read().alias("review")
        removed = lake.reviews.delete(stored.join(erased, _is_erased(), "semi"))
        lake.rejected.delete(_naming_erased(lake.rejected.read(), erased), _REJECTED_KEY)
    lake.scores.delete(join_on_key(lake.scores.read(), lake.reviews.read(), "anti"))
    return removed


def store_rejected(lake: Lake, rejected: DataFrame, run_id: str) -> None:
    """Keep each rejected row once, unless it is of an erased review."""
    rows = rejected.dropDuplicates(list(_REJECTED_KEY))
    if lake.erased.exists():
        rows = rows.exceptAll(_naming_erased(rows, lake.erased.read()))
    lake.rejected.insert(rows.withColumn("run_id", F.lit(run_id)), _REJECTED_KEY)


def _is_erased() -> Column:
    same_product = F.col("review.product_id").eqNullSafe(F.col("erased.product_id"))
    same_id = F.col("review.review_id") == F.col("erased.review_id")
    return same_id & (same_product | F.col("erased.every_product"))


def _naming_erased(rejected: DataFrame, erased: DataFrame) -> DataFrame:
    """A rejected row has no key, so its raw text is searched for the ids, as whole words."""

    def words(column: str) -> Column:
        return F.regexp_extract_all(column, F.lit(_WORD), 0)

    # Joining on an id's last word spares comparing every row with every key.
    keys = erased.select(*KEY, F.try_element_at(words("review_id"), F.lit(-1)).alias("word"))
    spread = rejected.withColumn("word", F.explode(F.array_distinct(words("raw"))))
    has_id = F.contains("raw", "review_id")
    has_product = F.col("product_id").isNull() | F.contains("raw", "product_id")
    named = spread.join(keys, "word", "inner").where(has_id & has_product)
    return named.select(*rejected.columns).distinct()
