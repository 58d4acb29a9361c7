"""Erasure. The commit to `erased` decides it, and whichever job comes next carries it out."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_jobs.counts.families import DISTINCTIVE_LENGTH
from sasi_jobs.ingest.files.sql import whole_id
from sasi_jobs.ingest.identity import DERIVED
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.tables.joins import join_on_key, stem
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.schema import KEY
from sasi_jobs.lake.tables.table import Table
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.versions import checkpointed

_WORD = r"[\p{L}\p{N}]+"


def resolved(lake: Lake, keys: DataFrame) -> DataFrame:
    """Rows of `erased`: the keys, what their reviews can be known by, and other copies of those."""
    held = lake.reviews.read().unionByName(lake.past(lake.reviews).read().drop("replaced_by"))
    # The id `12` also stands for the reviews of that number that were told apart as `12-HASH`.
    names = F.array_distinct(F.array("review_id", "known_as", stem("review_id")))
    named = held.withColumn("ids", F.array_compact(F.array("review_id", "known_as"))).withColumns(
        {"review_id": F.explode(names), "own_product_id": F.col("product_id")}
    )
    named = named.withColumn("product_id", F.expr(whole_id("product_id")))
    prints = _joined(named, keys, _has_key(), "inner").select(
        F.col("own_product_id").alias("product_id"),
        F.explode("ids").alias("review_id"),
        "erased.every_product",
        text_hash().alias("text_hash"),
        "review.date",
    )
    prints = checkpointed(prints)
    distinctive = held.alias("review").where(F.length(_wording()) >= DISTINCTIVE_LENGTH)
    copies = _joined(distinctive, F.broadcast(prints), _is_returning(), "semi")
    copies = copies.select(*KEY, F.lit(False).alias("every_product"))
    found = prints.unionByName(keys.unionByName(copies), allowMissingColumns=True)
    return checkpointed(found.distinct())


def is_due(job: Job) -> bool:
    erased = job.lake.erased
    return erased.version() != job.history.last.versions.get(erased.name, -1)


def delete_the_bytes(job: Job) -> None:
    """Of the tables' old versions. An undo needs none of them."""
    lake = job.lake
    if is_due(job):
        with progress.stage("Deleting the files that held erased reviews", lake.spark):
            for table in (lake.reviews, lake.scores, lake.verdicts, lake.rejected):
                table.vacuum(purge=True)
                lake.past(table).vacuum(purge=True)


def with_keys(rows: DataFrame, erased: DataFrame, how: str = "semi") -> DataFrame:
    return _joined(rows, erased, _has_key(), how)


def returning(reviews: DataFrame, erased: DataFrame) -> DataFrame:
    """The erased reviews that have come back under another id, as derived ids allow."""
    return _joined(reviews, erased, _is_returning(), "semi")


def erased_rows(lake: Lake, table: Table, rows: DataFrame) -> DataFrame:
    """Of that table, or of its past. A row that could not be read is searched for the ids."""
    erased = lake.erased.read()
    found = with_keys(rows, erased)
    return found.union(mentioning(rows, erased)) if table is lake.rejected else found


def without_erased(lake: Lake, table: Table, rows: DataFrame) -> DataFrame:
    if table is not lake.rejected:
        return with_keys(rows, lake.erased.read(), "anti")
    return join_on_key(rows, erased_rows(lake, table, rows).select(*table.key), "anti", table.key)


def mentioning(rejected: DataFrame, erased: DataFrame) -> DataFrame:
    """The rows with no id of their own whose raw text has an erased one, as whole words."""

    def words(column: str) -> Column:
        return F.regexp_extract_all(column, F.lit(_WORD), 0)

    # Joining on an id's last word spares comparing every row with every key.
    last_word = F.try_element_at(words("review_id"), F.lit(-1)).alias("word")
    keys = erased.select(F.col("review_id").alias("erased_id"), last_word)
    unread = rejected.where(F.col("review_id").isNull())
    spread = unread.withColumn("word", F.explode(F.array_distinct(words("raw"))))
    named = spread.join(keys, "word", "inner").where(F.contains("raw", "erased_id"))
    return named.select(*rejected.columns).distinct()


def text_hash() -> Column:
    """Of a frame that is called `review`."""
    return F.sha2(_wording(), 256)


def _joined(rows: DataFrame, erased: DataFrame, on: Column, how: str) -> DataFrame:
    return rows.alias("review").join(erased.alias("erased"), on, how)


def _has_key() -> Column:
    same_product = "(review.product_id <=> erased.product_id OR erased.every_product)"
    return F.expr(f"review.review_id = erased.review_id AND {same_product}")


def _is_returning() -> Column:
    is_derived = F.col("review.review_id").rlike(DERIVED) | F.col("erased.review_id").rlike(DERIVED)
    days_apart = F.abs(F.datediff("review.date", "erased.date"))
    own, known = F.col("review.product_id"), F.col("erased.product_id")
    # Time zones may move the day by one, and an export may lack the day or the product.
    may_fit = F.coalesce(days_apart <= 1, F.lit(True)) & (
        F.col("erased.every_product") | F.coalesce(own == known, F.lit(True))
    )
    # Others write a short text too, so that must agree in everything.
    fits = F.when(F.length(_wording()) >= DISTINCTIVE_LENGTH, may_fit).otherwise(
        F.col("review.date").eqNullSafe(F.col("erased.date")) & own.eqNullSafe(known)
    )
    return (text_hash() == F.col("erased.text_hash")) & is_derived & fits


def _wording() -> Column:
    text = F.lower(F.coalesce("review.text", "review.title"))
    return F.regexp_replace(text, r"[^\p{L}\p{N}]", "")
