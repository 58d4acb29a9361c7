"""Reduces a corpus of any size, in Spark, to the few bounded tables that a report is made of."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.analytics import counts
from sasi_jobs.analytics.families import may_be_counter, with_family
from sasi_jobs.analytics.quotes import with_quotes
from sasi_jobs.analytics.reviews import KEY, SENTIMENTS, review_summaries, review_summaries_flat
from sasi_jobs.analytics.selection import Selection
from sasi_jobs.analytics.summary import ranking

MAX_RANKED = 1500
MAX_POPULAR = 500
MAX_STUDIED = 50_000
MAX_DISTORTED = 8
MAX_VARIANT_IDS = 20
MAX_NAME_LENGTH = 200

_STUDIED = ("reviews", "mean_rating", "price", "currency", "category", "covariate")
_TEXT_COUNTS = ("text_flagged", "text_expected")


@dataclass(frozen=True)
class Corpus:
    """Every count is of distinct reviews."""

    # Sums for each band of length, month and whole star.
    cells: pd.DataFrame
    # The numbers of products, families and priced families, and the mean sentiments.
    totals: dict[str, Any]
    scoring_ids: list[str]
    # The families to fit: all, or a sample by hash.
    studied: pd.DataFrame
    # The families to show, most excess first, each with its `quotes`.
    listed: list[dict[str, Any]]
    distorted: list[dict[str, Any]]


def aggregate(
    scores: DataFrame, products: DataFrame, thresholds: Mapping[str, float], selection: Selection
) -> Corpus:
    """`scores` are nested or flat, and `products` have a `covariate`."""
    with ExitStack() as stack:
        everything = stack.enter_context(_cached(_summaries(scores, thresholds)))
        # Found before selecting, since the review that links two variants may be left out.
        names = counts.find_baseline(everything, products).families
        reviews = with_family(selection.apply(everything, products), names)
        distinct = stack.enter_context(_cached(_distinct(reviews)))
        cells = _cells(distinct)
        if cells.empty:
            raise InputError(f"There are no scored reviews {selection.describe() or 'yet'}.")
        table = _count_families(distinct, cells).join(
            _describe_families(reviews, products), "family_id", "inner"
        )
        table = stack.enter_context(_cached(table))
        totals = _totals(table, distinct)
        selected = with_family(selection.apply(scores, products), names)
        return Corpus(
            cells=cells,
            totals=totals,
            scoring_ids=sorted(row[0] for row in reviews.select("scoring_id").distinct().collect()),
            studied=_studied(table),
            listed=with_quotes(_listed(table, totals["families"]), selected),
            distorted=[] if totals["sentiment_written"] is None else _distorted(table),
        )


@contextmanager
def _cached(frame: DataFrame) -> Iterator[DataFrame]:
    try:
        yield frame.persist()
    finally:
        frame.unpersist()


def _summaries(scores: DataFrame, thresholds: Mapping[str, float]) -> DataFrame:
    if "summary" in scores.columns:  # The lake keeps them.
        return scores.select(*KEY, "summary.*")
    summarise = review_summaries if "sentences" in scores.columns else review_summaries_flat
    return summarise(scores, thresholds)


def _distinct(reviews: DataFrame) -> DataFrame:
    """One copy of each review in a family. Name tags can make copies' scores differ a little."""
    identity = F.when(may_be_counter(), F.col("link")).otherwise(F.xxhash64("review_id"))
    copies = Window.partitionBy("family_id", identity).orderBy(
        F.desc("sarcastic_sentences"), "product_id"
    )
    return reviews.withColumn("copy", F.row_number().over(copies)).where("copy = 1").drop("copy")


def _text_flagged() -> Column:
    return F.count_if(F.col("text_sarcastic_sentences") > 0).alias("text_flagged")


def _cells(distinct: DataFrame) -> pd.DataFrame:
    cells = distinct.groupBy(
        counts.length_band().alias("band"),
        F.trunc("date", "month").alias("month"),
        F.round("rating").alias("stars"),
    ).agg(
        F.count("*").alias("reviews"),
        F.count_if(F.col("sarcastic_sentences") > 0).alias("sarcastic_reviews"),
        _text_flagged(),
        F.sum("sentences").alias("sentences"),
        F.sum("sarcastic_sentences").alias("sarcastic_sentences"),
    )
    return cells.toArrow().to_pandas()


def _count_families(distinct: DataFrame, cells: pd.DataFrame) -> DataFrame:
    bands = cells.groupby("band")[["reviews", "sarcastic_reviews", "text_flagged"]].sum()
    rates, text_rates = (
        (bands[flagged] / bands["reviews"]).to_dict()
        for flagged in ("sarcastic_reviews", "text_flagged")
    )
    expected = F.sum(counts.by_length(text_rates)).alias("text_expected")
    return counts.count_by(distinct, "family_id", rates, _text_flagged(), expected)


def _describe_families(reviews: DataFrame, products: DataFrame) -> DataFrame:
    """Each detail comes from the most reviewed variant that has it; the price from the latest."""
    variants = reviews.groupBy("family_id", "product_id").count()
    variants = variants.join(products, "product_id", "left")
    lead = F.struct(-F.col("count"), "product_id")
    is_priced = (F.col("price") > 0) & (F.col("price") < float("inf"))
    newest = F.struct(F.coalesce(-F.unix_date("price_date"), F.lit(10**9)), lead)
    price = F.min_by(F.struct("price", "currency", "price_date"), F.when(is_priced, newest))

    def detail(name: str) -> Column:
        value = F.min_by(name, F.when(F.col(name).isNotNull(), lead))
        return F.substring(value, 1, MAX_NAME_LENGTH).alias(name)

    described = variants.groupBy("family_id").agg(
        *map(detail, ("product_title", "category", "covariate")),
        F.count("*").alias("variants"),
        F.slice(F.sort_array(F.collect_list("product_id")), 1, MAX_VARIANT_IDS).alias(
            "product_ids"
        ),
        price.alias("priced"),
    )
    return described.select("*", "priced.*").drop("priced")


def _totals(table: DataFrame, distinct: DataFrame) -> dict[str, Any]:
    of_families = table.agg(
        F.coalesce(F.sum("variants"), F.lit(0)).alias("products"),
        F.count("*").alias("families"),
        F.count("price").alias("priced_families"),
    )
    of_reviews = distinct.agg(
        F.count_if(F.col("product_id").isNull()).alias("reviews_without_product"),
        F.count("sentiment_written").alias("interpreted_reviews"),
        *(F.avg(name).alias(name) for name in SENTIMENTS),
    )
    return of_families.crossJoin(of_reviews).collect()[0].asDict()


def _studied(table: DataFrame) -> pd.DataFrame:
    narrow = table.select("family_id", *_STUDIED, *_TEXT_COUNTS)
    sample = narrow.orderBy(F.xxhash64("family_id"), "family_id").limit(MAX_STUDIED)
    return sample.toArrow().to_pandas()


def _listed(table: DataFrame, families: int) -> pa.Table:
    if families > MAX_RANKED + MAX_POPULAR:
        popular = table.orderBy(F.desc("reviews"), "family_id").limit(MAX_POPULAR)
        table = table.orderBy(*ranking()).limit(MAX_RANKED).union(popular)
        table = table.dropDuplicates(["family_id"])
    # The limit cuts nothing. It spares a sort across partitions.
    return table.orderBy(*ranking()).limit(MAX_RANKED + MAX_POPULAR).toArrow()


def _distorted(table: DataFrame) -> list[dict[str, Any]]:
    """Where written and meant differ most, shrunk like the rates."""
    gap = F.abs(F.col("sentiment_written") - F.col("sentiment_meant"))
    shrunk = F.round(gap * F.col("reviews") / (F.col("reviews") + counts.PRIOR_REVIEWS), 12)
    leading = table.where(shrunk > 0).orderBy(shrunk.desc(), "family_id").limit(MAX_DISTORTED)
    return (
        leading.select("family_id", "product_title", "reviews", *SENTIMENTS).toArrow().to_pylist()
    )
