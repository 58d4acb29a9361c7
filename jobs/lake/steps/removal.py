"""Reviews that leave the lake: erased for good by key, or gone from a full snapshot."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.ingest.identity import NUMBERED_APART
from sasi_jobs.lake.tables.joins import join_on_key
from sasi_jobs.lake.tables.schema import KEY, TABLES
from sasi_jobs.lake.tables.store import Lake

_REJECTED_KEY = ("source", "line", "raw")
_WORD = r"[\p{L}\p{N}]+"


def record_erasure(lake: Lake, keys: DataFrame) -> None:
    """The commit that decides an erasure. `sweep` carries it out, in this run or the next."""
    lake.erased.insert(keys.coalesce(1), TABLES["erased"].names)


def without_erased(reviews: DataFrame, erased: DataFrame) -> DataFrame:
    return reviews.alias("review").join(erased.alias("erased"), _is_erased(), "anti")


def only_erased(reviews: DataFrame, erased: DataFrame) -> DataFrame:
    return reviews.alias("review").join(erased.alias("erased"), _is_erased(), "semi")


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
        erased = lake.erased.read()
        removed = lake.reviews.delete(only_erased(lake.reviews.read(), erased))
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
    # The id `12` also stands for the reviews of that number that were told apart as `12-HASH`.
    stored, erased = F.col("review.review_id"), F.col("erased.review_id")
    stem, erased_stem = (F.regexp_replace(id_, NUMBERED_APART, "$1") for id_ in (stored, erased))
    same_id = (stem == erased_stem) & ((stored == erased) | (stem == erased))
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
