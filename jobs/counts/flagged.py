"""A row for each flagged sentence, with its neighbours and the review around it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sasi_jobs.counts.reviews import SENTIMENTS
from sasi_jobs.counts.sentiment import with_sentiment
from sasi_jobs.runtime.versions import to_arrow

# Characters of a quote, and of its review on either side of it.
MAX_QUOTE_LENGTH, MAX_SIDE_LENGTH = 300, 3000
# Sentences on either side, so that a huge review is not copied whole for each of its flags.
_REACH = 150
_OWN = ("position", "text", "probability", "is_sarcastic", "literal", "kind", "decided_by", "about")
_OF_REVIEW = ("family_id", "product_id", "review_id", "rating", "date")
QUOTE = (
    *("probability", "rating", "date", "literal", "kind", "decided_by", "about"),
    *("product_id", "review_id", "position", "review"),
)


def flagged_sentences(scores: DataFrame, reviews: DataFrame) -> DataFrame:
    """Of nested or flat `scores`, for those `reviews`, which are summaries with a `family_id`.

    `passage` is the sentence between its neighbours, and `review` has all the rest. The sentiments
    are the review's.
    """
    wanted = reviews.where("sarcastic_sentences > 0").selectExpr(
        "family_id", "product_id AS product", "review_id AS id"
    )
    same = F.expr("product_id <=> product AND review_id <=> id")
    held = ("sentences",) if "sentences" in scores.columns else _OWN
    rows = scores.select(*_OF_REVIEW[1:], *held).join(wanted, same, "inner")
    if "sentences" not in scores.columns:
        listed = F.sort_array(F.collect_list(F.struct(*_OWN))).alias("sentences")
        rows = rows.groupBy(*_OF_REVIEW).agg(listed)
    places = "filter(sequence(1, size(sentences)), n -> sentences[n - 1].is_sarcastic)"
    placed = with_sentiment(rows).selectExpr(
        *_OF_REVIEW, *SENTIMENTS, "sentences", f"explode({places}) AS n"
    )

    def joined(first: str, last: str) -> str:
        start = f"greatest({first}, 1)"
        return f"array_join(slice(sentences.text, {start}, greatest({last} - {start} + 1, 0)), ' ')"

    has_title = "(sentences[0].position = 0 AND n > 1)"
    before = joined(f"greatest(n - {_REACH}, 1 + int({has_title}))", "n - 1")
    most = MAX_SIDE_LENGTH + 1
    review = (
        f"left(CASE WHEN {has_title} THEN sentences[0].text END, {most}) AS title",
        f"right({before}, {most}) AS before",
        f"left(sentences[n - 1].text, {most}) AS sentence",
        f"left({joined('n + 1', f'n + {_REACH}')}, {most}) AS after",
    )
    return placed.selectExpr(
        *_OF_REVIEW,
        *SENTIMENTS,
        f"left(sentences[n - 1].text, {MAX_QUOTE_LENGTH + 1}) AS text",
        f"left(sentences[n - 1].literal, {MAX_QUOTE_LENGTH + 1}) AS literal",
        *(
            f"sentences[n - 1].{name} AS {name}"
            for name in ("position", "probability", "kind", "decided_by", "about")
        ),
        f"right({joined('n - 1', 'n - 1')}, {MAX_QUOTE_LENGTH + 1}) AS previous",
        f"{joined('n - 1', 'n + 1')} AS passage",
        f"struct({', '.join(review)}) AS review",
        "n",
    ).dropDuplicates(["product_id", "review_id", "n", "text"])  # A caller's frame may repeat a row.


def best_quotes(
    sentences: DataFrame, keys: Sequence[str], most: Column | int, *first: str
) -> DataFrame:
    """For each value of `keys`, its number of `sentences` and its most probable distinct ones.

    Each row has a `quote` and its `place`. The columns `first` are part of it, and the highest in
    the first of them goes first.
    """
    # People repeat each other. The struct's first fields pick the copy.
    fields = [*first[:1], *QUOTE, *first[1:]]
    distinct = sentences.groupBy(*keys, "text").agg(
        F.max(F.struct(*fields)).alias("best"), F.count("*").alias("copies")
    )
    group = Window.partitionBy(*keys)
    order = group.orderBy(*(F.desc(f"best.{name}") for name in [*first[:1], "probability"]), "text")
    placed = distinct.select(
        *keys,
        F.struct("text", *(f"best.{name}" for name in fields)).alias("quote"),
        F.sum("copies").over(group).alias("sentences"),
        F.row_number().over(order).alias("place"),
    )
    return placed.where(F.col("place") <= most)


def quotes_by(sentences: DataFrame, key: str, most: int) -> dict[str, list[dict[str, Any]]]:
    quotes = defaultdict(list)
    for row in to_arrow(best_quotes(sentences, [key], most)).sort_by("place").to_pylist():
        quotes[row[key]].append(with_cuts_marked(row["quote"]))
    return quotes


def with_cuts_marked(quote: dict[str, Any]) -> dict[str, Any]:
    """Spark keeps one character too many of each part, to show that there was more."""

    def cut(text: str | None, most: int) -> str | None:
        return f"{text[: most - 1]}…" if text and len(text) > most else text

    review = {name: cut(text, MAX_SIDE_LENGTH) for name, text in quote["review"].items()}
    if len(before := quote["review"]["before"]) > MAX_SIDE_LENGTH:
        review["before"] = f"…{before[2:]}"
    own = {name: cut(quote[name], MAX_QUOTE_LENGTH) for name in ("text", "literal")}
    return quote | own | {"review": review}
