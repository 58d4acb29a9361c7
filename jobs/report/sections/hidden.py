"""Sarcastic complaints that a dashboard counts as praise, by their stars or by their words."""

from typing import Any

from pyspark.sql import functions as F

from sasi_jobs.counts.flagged import QUOTE, with_cuts_marked
from sasi_jobs.report.corpus import Corpus
from sasi_jobs.runtime.versions import to_arrow

MAX_QUOTES = 30
# Where VADER's authors put the start of positive sentiment.
_PRAISE = 0.05
_KINDS = {"good_stars": "round(rating) >= 4", "read_as_praise": f"sentiment_written >= {_PRAISE}"}


def figures(corpus: Corpus) -> dict[str, Any]:
    # Mock blame, whose reading is praise, is no complaint.
    complaints = corpus.flagged.where("sentiment_meant <= sentiment_written OR about IS NOT NULL")
    best = F.max(F.struct(*QUOTE, "text", "family_id", "sentiment_written", "sentiment_meant"))
    reviews = corpus.kept(
        complaints.groupBy("product_id", "review_id").agg(best.alias("best")).select("best.*")
    )
    counts = reviews.selectExpr(*(f"count_if({test})" for test in _KINDS.values())).collect()[0]
    found = {}
    for (name, test), count in zip(_KINDS.items(), counts, strict=True):
        leading = reviews.where(test).orderBy(F.desc("probability"), "product_id", "review_id")
        quotes = to_arrow(leading.limit(MAX_QUOTES)).to_pylist() if count else []
        found[name] = {"reviews": count, "quotes": corpus.titled([*map(with_cuts_marked, quotes)])}
    return {"hidden": found}
