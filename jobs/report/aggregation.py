"""Reduces a corpus of any size, in Spark, to the few bounded tables that a report is made of."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.counts import usual
from sasi_jobs.counts.families import family_names, may_be_counter, with_family, with_leaders
from sasi_jobs.counts.flagged import flagged_sentences
from sasi_jobs.counts.products import count_by, with_rates
from sasi_jobs.counts.reviews import SENTIMENTS, is_scored, scored_only, summaries
from sasi_jobs.counts.topics.sampling import find_topics
from sasi_jobs.report import movers, outcomes
from sasi_jobs.report.choice import Choice, choose_families, is_priced
from sasi_jobs.report.columns import for_study, grouper
from sasi_jobs.report.groups import roll_up
from sasi_jobs.report.questions import Questions
from sasi_jobs.report.quotes import quote_movers, with_quotes
from sasi_jobs.report.selection import Selection
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.versions import to_arrow


@dataclass(frozen=True)
class Corpus:
    """Every count is of distinct reviews."""

    # Sums for each band of length, month and whole star.
    cells: pd.DataFrame
    # The numbers of products, families and priced families, and the mean sentiments.
    totals: dict[str, Any]
    scoring_ids: list[str]
    choice: Choice
    # The families to show, in the order of their rank, each with its `quotes` and `topics`.
    listed: list[dict[str, Any]]
    topics: list[dict[str, Any]]
    roll_up: dict[str, Any] | None
    changes: dict[str, Any] | None


def aggregate(
    scores: DataFrame,
    products: DataFrame,
    thresholds: Mapping[str, float],
    selection: Selection,
    questions: Questions,
    reviews: DataFrame | None = None,
) -> Corpus:
    """`scores` are nested or flat. `reviews` have further columns to roll up by."""
    products = for_study(products, questions.covariate)
    group = grouper(questions.by, products, reviews) if questions.by else None
    with ExitStack() as stack:

        def kept(frame: DataFrame) -> DataFrame:
            return stack.enter_context(cached(frame))

        everything = kept(summaries(scores, thresholds))
        # Found before selecting, since the review that links two variants may be left out.
        names = family_names(with_leaders(scored_only(everything)), products)
        any_language = with_family(selection.apply(everything, products), names)
        selected, unscored = scored_only(any_language), any_language.where(~is_scored())
        distinct = kept(_distinct(selected))
        cells = _cells(distinct)
        if cells.empty:
            raise InputError(f"There are no scored reviews {selection.describe() or 'yet'}.")
        compare = usual.Usual(cells).added_to
        units = {"family_id": compare(distinct)}
        if group:
            units["group"] = kept(compare(_distinct(group(selected), "group")))
        changes = _changes(units, cells, selection, questions)

        variants = selected.groupBy("family_id", "product_id").count().dropna()
        variants = variants.join(products, "product_id", "left")
        totals = _totals(selected, distinct, variants, _distinct(unscored))
        known = units["family_id"].dropna(subset="family_id")
        sums = outcomes.family_sums(cells) | _text_flag_sums(cells)
        table = with_rates(kept(count_by(known, "family_id", **sums)), "family_id")
        moved = [each["family_id"] for each in changes["movers"]] if changes else []
        choice = choose_families(table, variants, totals["families"], questions.min_reviews, moved)

        flagged = kept(flagged_sentences(scores, distinct))
        topics = list(questions.topics or ())
        if questions.topics is None:
            ordinary = selection.apply(scored_only(scores), products)
            topics = find_topics(flagged, ordinary, cells, choice.names())
        listed, counts = with_quotes(choice.listed, flagged, topics, cells)
        if changes:
            quote_movers(changes, flagged, group)
        by = questions.by
        groups = roll_up(units["group"], by, questions.min_reviews) if by else None
        scoring_ids = totals.pop("scoring_ids")
        return Corpus(cells, totals, scoring_ids, choice, listed, counts.overall, groups, changes)


def _distinct(reviews: DataFrame, *within: str) -> DataFrame:
    """One copy of each review in a family. Name tags can make copies' scores differ a little."""
    identity = F.when(may_be_counter(), F.col("link")).otherwise(F.xxhash64("review_id"))
    copies = Window.partitionBy("family_id", identity, *within).orderBy(
        F.desc("sarcastic_sentences"), "product_id"
    )
    return reviews.withColumn("copy", F.row_number().over(copies)).where("copy = 1").drop("copy")


def _text_flagged() -> Column:
    return F.count_if(F.col("text_sarcastic_sentences") > 0)


def _text_flag_sums(cells: pd.DataFrame) -> dict[str, Column]:
    by_length = usual.Usual(cells).by_length("text_flagged")
    return {"text_flagged": _text_flagged(), "text_expected": F.sum(by_length)}


def _cells(distinct: DataFrame) -> pd.DataFrame:
    summed = ("sentences", "sarcastic_sentences", "expected_sarcastic_sentences")
    cells = distinct.groupBy(*usual.cell_keys(), F.trunc("date", "month").alias("month")).agg(
        *usual.cell_sums(),
        *outcomes.cell_sums(),
        *(F.sum(name).alias(name) for name in summed),
        _text_flagged().alias("text_flagged"),
        F.max("date").alias("last"),
    )
    return to_arrow(cells).to_pandas().astype({"stars": float})


def _changes(
    units: dict[str, DataFrame], cells: pd.DataFrame, selection: Selection, questions: Questions
) -> dict[str, Any] | None:
    if not questions.since:
        return None
    last = max(cells["last"].dropna(), default=None)
    before, after = movers.periods(questions.since, selection.days, last)
    return movers.find_changes(units, before, after, questions.min_reviews)


def _totals(
    reviews: DataFrame, distinct: DataFrame, variants: DataFrame, unscored: DataFrame
) -> dict[str, Any]:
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
        *(
            F.expr(f"avg({name}) FILTER (WHERE sarcastic_sentences > 0) AS sarcastic_{name}")
            for name in SENTIMENTS
        ),
    )
    scorings = reviews.agg(F.sort_array(F.collect_set("scoring_id")).alias("scoring_ids"))
    others = unscored.agg(F.count("*").alias("other_language_reviews"))
    together = of_families.crossJoin(of_reviews).crossJoin(scorings).crossJoin(others)
    return together.collect()[0].asDict()
