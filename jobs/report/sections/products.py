"""The families, ranked against their stars, each with its quotes and topics."""

from typing import Any

from pyspark.sql import functions as F

from sasi_jobs.counts.flagged import quotes_by
from sasi_jobs.counts.products import ESTIMATES, RATES
from sasi_jobs.counts.reviews import SENTIMENTS
from sasi_jobs.report.comparing import COMPARED, compared, trend
from sasi_jobs.report.corpus import Corpus

TOP_PRODUCTS, QUOTES_PER_FAMILY = 20, 3
FAMILY_KEYS = (
    *("family_id", "product_ids", "product_title", "category", "price", "currency", "price_date"),
    *("reviews", "mean_rating", "sentences", "sarcastic_sentences", "sarcastic_reviews"),
    *(*RATES, *SENTIMENTS, *ESTIMATES.names, *COMPARED, "quotes", "topics"),
)


def figures(corpus: Corpus) -> dict[str, Any]:
    """`rows` are all that the page lists, and no part of the JSON."""
    rows, least = compared(corpus.choice.listed.to_pylist(), corpus), corpus.questions.min_reviews
    own = corpus.flagged.join(F.broadcast(corpus.listed_ids), "family_id", "left_semi")
    quotes = quotes_by(own, "family_id", QUOTES_PER_FAMILY) if rows else {}
    for row in rows:
        part = row["recent_reviews"] / max(row["dated_reviews"], 1)
        row["quotes"] = quotes.get(row["family_id"], [])
        row["topics"] = [
            topic | {"trend": trend(topic["recent"], topic["dated"], part)}
            for topic in corpus.topics.by_family.get(row["family_id"], [])
        ]
    ranked = [row for row in rows if row["rank"] is not None]
    return {
        "rows": rows,
        "min_reviews": least,
        "not_ranked": None if ranked else _why_not_ranked(rows, least),
        "top_products": [{key: row[key] for key in FAMILY_KEYS} for row in ranked[:TOP_PRODUCTS]],
    }


def _why_not_ranked(rows: list[dict[str, Any]], min_reviews: int) -> str:
    if not rows:
        return "No review names a product, so none is ranked."
    return (
        f"No product has {min_reviews:,} reviews, so none is ranked. The most is "
        f"{max(row['reviews'] for row in rows):,}: lower --min-reviews to rank on fewer."
    )
