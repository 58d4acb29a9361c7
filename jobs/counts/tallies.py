"""Sums of reviews by product, length and stars. All of a product's counts follow from them.

They are plain sums, so a night can add its reviews to them and take out those that it replaces.
"""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_jobs.counts.families import with_leaders
from sasi_jobs.counts.reviews import COUNTS, SENTIMENTS, scored_only
from sasi_jobs.counts.usual import cell_keys

MEANS = {"rating": "mean_rating", **{name: name for name in SENTIMENTS}}
# What one review adds to each sum.
SUMS = {
    "reviews": "1",
    "sarcastic_reviews": "int(sarcastic_sentences > 0)",
    **{name: name for name in (*COUNTS, "expected_sarcastic_sentences")},
    "expected_sarcastic_reviews": "chance",
    "squares": "chance * chance",
    "chances": "int(chance IS NOT NULL)",
    **{f"{name}_sum": name for name in MEANS},
    **{f"{name}_count": f"int({name} IS NOT NULL)" for name in MEANS},
}
# A review that several products show `is_first` under one of them, which is the others' `leader`.
_KEY = ("product_id", "scoring_id", "band", "stars", "is_first", "leader")


def sums(weight: str = "1") -> list[Column]:
    return [F.expr(f"sum({weight} * {value}) AS {name}") for name, value in SUMS.items()]


def tally(reviews: DataFrame) -> DataFrame:
    """Of summaries."""
    return _tally(reviews.withColumn("weight", F.lit(1)))


def amended(
    tallies: DataFrame, added: DataFrame, removed: DataFrame, copies: DataFrame
) -> DataFrame:
    """`copies` are the unchanged reviews that have the `link` of an added or a removed one.

    Which copy is first may change, so each such link is taken out whole and put in again.
    """
    weighed = ((added, [1]), (removed, [-1]), (copies, [1, -1]))
    first, *rest = (
        rows.withColumn("weight", F.explode(F.array(*map(F.lit, weights))))
        for rows, weights in weighed
    )
    for rows in rest:
        first = first.unionByName(rows)
    both = tallies.unionByName(_tally(first)).groupBy(*_KEY)
    return both.agg(*(F.sum(name).alias(name) for name in SUMS)).where("reviews != 0")


def _tally(reviews: DataFrame) -> DataFrame:
    # A review is counted at its first copy, which is a flagged one if there is any.
    order = F.desc(F.col("sarcastic_sentences") > 0), F.col("product_id"), F.col("review_id")
    placed = with_leaders(scored_only(reviews).select("*", *cell_keys()), order, ["weight"])
    return placed.groupBy(*_KEY).agg(*sums("weight"))
