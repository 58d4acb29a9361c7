"""What a report's sections are made from. Spark reduces a corpus of any size to bounded tables."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import date
from functools import cached_property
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
from sasi_jobs.counts.topics.counting import TopicCounts, count_topics
from sasi_jobs.counts.topics.sampling import find_topics
from sasi_jobs.counts.topics.terms import Topic
from sasi_jobs.report import accuracy, movers, outcomes
from sasi_jobs.report.choice import Choice, choose_families, is_priced
from sasi_jobs.report.columns import for_study, grouper
from sasi_jobs.report.questions import Questions
from sasi_jobs.report.selection import Selection
from sasi_jobs.results import ModelSummary
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.versions import from_arrow, to_arrow

# Over more months than this, topics are counted by the year.
_MOST_MONTHS = 36
# The part of the dated reviews that counts as recent, unless --since says.
_RECENT = 0.25


class Corpus(ExitStack):
    """Every count is of distinct reviews. What it caches is freed when it is closed."""

    def __init__(
        self,
        scores: DataFrame,
        products: DataFrame,
        scorings: Mapping[str, ModelSummary],
        selection: Selection,
        questions: Questions,
        audit: dict[str, Any] | None = None,
        reviews: DataFrame | None = None,
    ) -> None:
        """`scores` are nested or flat. `reviews` have further columns to roll up by."""
        super().__init__()
        self.scores, self.scorings, self.audit = scores, scorings, audit
        self.selection, self.questions = selection, questions
        self.products = for_study(products, questions.covariate)
        self.group = grouper(questions.by, self.products, reviews) if questions.by else None

    def kept(self, frame: DataFrame) -> DataFrame:
        return self.enter_context(cached(frame))

    @cached_property
    def _everything(self) -> DataFrame:
        thresholds = {name: model["threshold"] for name, model in self.scorings.items()}
        return self.kept(summaries(self.scores, thresholds))

    @cached_property
    def _any_language(self) -> DataFrame:
        # Found before selecting, since the review that links two variants may be left out.
        names = family_names(with_leaders(scored_only(self._everything)), self.products)
        return with_family(self.selection.apply(self._everything, self.products), names)

    @cached_property
    def distinct(self) -> DataFrame:
        return self.kept(_distinct(scored_only(self._any_language)))

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Sums for each band of length, month and whole star."""
        summed = ("sentences", "sarcastic_sentences", "expected_sarcastic_sentences")
        month = F.trunc("date", "month").alias("month")
        cells = self.distinct.groupBy(*usual.cell_keys(), month).agg(
            *usual.cell_sums(),
            *outcomes.cell_sums(),
            *(F.sum(name).alias(name) for name in summed),
            F.sum(F.col("chance") ** 2).alias("squares"),
            _text_flagged().alias("text_flagged"),
            F.max("date").alias("last"),
        )
        if (found := to_arrow(cells).to_pandas()).empty:
            raise InputError(f"There are no scored reviews {self.selection.describe() or 'yet'}.")
        return found.astype({"stars": float})

    @cached_property
    def units(self) -> dict[str, DataFrame]:
        """Reviews with what is usual for them, by the column that they are compared by."""
        compare = usual.Usual(self.cells).added_to
        found = {"family_id": compare(self.distinct)}
        if self.group:
            grouped = self.group(scored_only(self._any_language))
            found["group"] = self.kept(compare(_distinct(grouped, "group")))
        return found

    @cached_property
    def changes(self) -> dict[str, Any] | None:
        if not self.questions.since:
            return None
        last = max(self.cells["last"].dropna(), default=None)
        before, after = movers.periods(self.questions.since, self.selection.days, last)
        return movers.find_changes(self.units, before, after, self.questions.min_reviews)

    @cached_property
    def recent_from(self) -> date | None:
        by_month = self.cells.groupby("month")["reviews"].sum()
        later = by_month[by_month.cumsum() > (1 - _RECENT) * by_month.sum()]
        return self.questions.since or (later.index[0] if len(by_month) > 1 else None)

    @property
    def is_recent(self) -> Column:
        return F.col("date") >= F.lit(self.recent_from).cast("date")

    @cached_property
    def _variants(self) -> DataFrame:
        counted = scored_only(self._any_language).groupBy("family_id", "product_id").count()
        return counted.dropna().join(self.products, "product_id", "left")

    @cached_property
    def totals(self) -> dict[str, Any]:
        """The numbers of products and families, the mean sentiments, and the `scoring_ids`."""
        families = self._variants.groupBy("family_id").agg(
            F.count("*").alias("variants"), F.count_if(is_priced()).alias("prices")
        )
        of_families = families.selectExpr(
            "coalesce(sum(variants), 0) AS products",
            "count(*) AS families",
            "count_if(prices > 0) AS priced_families",
        )
        of_reviews = self.distinct.selectExpr(
            "count_if(product_id IS NULL) AS reviews_without_product",
            "count(sentiment_written) AS interpreted_reviews",
            *(f"avg({name}) AS {name}" for name in SENTIMENTS),
            *(
                f"avg({x}) FILTER (WHERE sarcastic_sentences > 0) AS sarcastic_{x}"
                for x in SENTIMENTS
            ),
        )
        ids = scored_only(self._any_language).selectExpr(
            "sort_array(collect_set(scoring_id)) AS scoring_ids"
        )
        unscored = _distinct(self._any_language.where(~is_scored()))
        others = unscored.selectExpr("count(*) AS other_language_reviews")
        return (
            of_families.crossJoin(of_reviews).crossJoin(ids).crossJoin(others).collect()[0].asDict()
        )

    @cached_property
    def choice(self) -> Choice:
        by_length = usual.Usual(self.cells).by_length("text_flagged")
        sums = outcomes.family_sums(self.cells) | {
            "text_flagged": _text_flagged(),
            "text_expected": F.sum(by_length),
            "dated_reviews": F.count("date"),
            "recent_reviews": F.count_if(self.is_recent),
        }
        known = self.units["family_id"].dropna(subset="family_id")
        table = with_rates(self.kept(count_by(known, "family_id", **sums)), "family_id")
        moved = [each["family_id"] for each in self.changes["movers"]] if self.changes else []
        families, least = self.totals["families"], self.questions.min_reviews
        return choose_families(table, self._variants, families, least, moved)

    @cached_property
    def listed_ids(self) -> DataFrame:
        return from_arrow(self.scores.sparkSession, self.choice.listed.select(["family_id"]))

    @cached_property
    def flagged(self) -> DataFrame:
        return self.kept(flagged_sentences(self.scores, self.distinct))

    @cached_property
    def period_length(self) -> int:
        """How much of an ISO day names its period: the year, or the year and the month."""
        numbers = [12 * month.year + month.month for month in self.cells["month"].dropna()]
        return 4 if numbers and max(numbers) - min(numbers) >= _MOST_MONTHS else 7

    @cached_property
    def topics(self) -> TopicCounts:
        ordinary = self.selection.apply(scored_only(self.scores), self.products)
        topics: Sequence[Topic] | None = self.questions.topics
        if topics is None:
            topics = find_topics(self.flagged, ordinary, self.cells, self.choice.names())
        period = F.substring(F.col("date").cast("string"), 1, self.period_length)
        return count_topics(self.flagged, topics, period, self.is_recent, self.listed_ids)

    @cached_property
    def why_audit_is_stale(self) -> str | None:
        if not self.audit:
            return None
        whole = with_leaders(scored_only(self._everything)).where("is_first")
        reviews, mean = whole.selectExpr("count(*)", "avg(chance)").collect()[0]
        return accuracy.why_stale(self.audit, self.totals["scoring_ids"], reviews, mean)

    @cached_property
    def correction(self) -> accuracy.Correction:
        if self.audit and not self.why_audit_is_stale:
            return accuracy.by_an_audit(self.audit)
        models = [self.scorings[name] for name in self.totals["scoring_ids"]]
        judged = self._judged_part() if any(model.get("judge") for model in models) else 0
        return accuracy.by_the_models(models, judged)

    def _judged_part(self) -> float:
        rows = self.selection.apply(self.scores, self.products)
        sentences = rows.selectExpr("inline(sentences)") if "sentences" in rows.columns else rows
        part = "try_divide(sum(probability) FILTER (WHERE decided_by != 'model'), sum(probability))"
        return sentences.selectExpr(part).collect()[0][0] or 0

    def titled(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Adds the `product_title` of each row's family, if that is listed."""
        titles = dict(
            zip(
                *self.choice.listed.select(["family_id", "product_title"]).to_pydict().values(),
                strict=True,
            )
        )
        return [{"product_title": titles.get(row["family_id"])} | row for row in rows]


def _distinct(reviews: DataFrame, *within: str) -> DataFrame:
    """One copy of each review in a family. Name tags can make copies' scores differ a little."""
    identity = F.when(may_be_counter(), F.col("link")).otherwise(F.xxhash64("review_id"))
    copies = Window.partitionBy("family_id", identity, *within).orderBy(
        F.desc("sarcastic_sentences"), "product_id"
    )
    return reviews.withColumn("copy", F.row_number().over(copies)).where("copy = 1").drop("copy")


def _text_flagged() -> Column:
    return F.count_if(F.col("text_sarcastic_sentences") > 0)
