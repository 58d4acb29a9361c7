"""Reduces a corpus of any size, in Spark, to the few bounded tables that a report is made of."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.counts.families import may_be_counter, with_family
from sasi_jobs.counts.products import by_length, count_by, find_baseline, length_band
from sasi_jobs.counts.reviews import KEY, SENTIMENTS, review_summaries, review_summaries_flat
from sasi_jobs.report.choice import choose_families, is_priced
from sasi_jobs.report.quotes import with_quotes
from sasi_jobs.report.selection import Selection
from sasi_jobs.runtime.caching import cached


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
        everything = stack.enter_context(cached(_summaries(scores, thresholds)))
        # Found before selecting, since the review that links two variants may be left out.
        names = find_baseline(everything, products).families
        reviews = with_family(selection.apply(everything, products), names)
        distinct = stack.enter_context(cached(_distinct(reviews)))
        cells = _cells(distinct)
        if cells.empty:
            raise InputError(f"There are no scored reviews {selection.describe() or 'yet'}.")
        table = stack.enter_context(cached(_count_families(distinct, cells)))
        variants = reviews.groupBy("family_id", "product_id").count().dropna()
        variants = variants.join(products, "product_id", "left")
        totals = _totals(reviews, distinct, variants)
        choice = choose_families(table, variants, totals["families"])
        selected = with_family(selection.apply(scores, products), names)
        return Corpus(
            cells=cells,
            scoring_ids=totals.pop("scoring_ids"),
            totals=totals,
            studied=choice.studied,
            listed=with_quotes(choice.listed, selected),
            distorted=choice.distorted,
        )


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
    return F.count_if(F.col("text_sarcastic_sentences") > 0)


def _cells(distinct: DataFrame) -> pd.DataFrame:
    cells = distinct.groupBy(
        length_band().alias("band"),
        F.trunc("date", "month").alias("month"),
        F.round("rating").alias("stars"),
    ).agg(
        F.count("*").alias("reviews"),
        F.count_if(F.col("sarcastic_sentences") > 0).alias("sarcastic_reviews"),
        _text_flagged().alias("text_flagged"),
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
    sums = {"text_flagged": _text_flagged(), "text_expected": F.sum(by_length(text_rates))}
    known = distinct.dropna(subset="family_id")
    return count_by(known, "family_id", rates, **sums).drop("scoring_ids")


def _totals(reviews: DataFrame, distinct: DataFrame, variants: DataFrame) -> dict[str, Any]:
    families = variants.groupBy("family_id").agg(
        F.count("*").alias("variants"), F.count_if(is_priced()).alias("prices")
    )
    of_families = families.agg(
        F.coalesce(F.sum("variants"), F.lit(0)).alias("products"),
        F.count("*").alias("families"),
        F.count_if(F.col("prices") > 0).alias("priced_families"),
    )
    of_reviews = distinct.agg(
        F.count_if(F.col("product_id").isNull()).alias("reviews_without_product"),
        F.count("sentiment_written").alias("interpreted_reviews"),
        *(F.avg(name).alias(name) for name in SENTIMENTS),
    )
    scorings = reviews.agg(F.sort_array(F.collect_set("scoring_id")).alias("scoring_ids"))
    return of_families.crossJoin(of_reviews).crossJoin(scorings).collect()[0].asDict()
