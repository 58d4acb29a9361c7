"""The counts of each brand, category or other value, ranked as products are."""

from typing import Any

from pyspark.sql import functions as F

from sasi_jobs.counts.products import ESTIMATES, RATES, count_by, with_rates
from sasi_jobs.counts.ranking import rank
from sasi_jobs.report.comparing import COMPARED, compared
from sasi_jobs.report.corpus import Corpus
from sasi_jobs.runtime.versions import to_arrow

MAX_GROUPS = 200
_KEYS = (
    *("reviews", "mean_rating", "sentences", "sarcastic_sentences", "sarcastic_reviews"),
    *(*RATES, *ESTIMATES.names, *COMPARED),
)


def figures(corpus: Corpus) -> dict[str, Any]:
    if not corpus.questions.by:
        return {"roll_up": None}
    counted = corpus.kept(count_by(corpus.units["group"], "group"))
    unknown = "coalesce(sum(reviews) FILTER (WHERE `group` IS NULL), 0)"
    count, without = counted.selectExpr("count(`group`)", unknown).collect()[0]
    ranked = with_rates(counted, "group").dropna(subset="group")
    ranked = ranked.withColumn("rank", rank(corpus.questions.min_reviews))
    leading = ranked.orderBy(F.desc("rank"), F.desc("reviews"), "group").limit(MAX_GROUPS)
    groups = [
        {"value": row["group"], "is_ranked": row["rank"] is not None} | {x: row[x] for x in _KEYS}
        for row in compared(to_arrow(leading).to_pylist(), corpus)
    ]
    found = {"count": count, "reviews_without_value": without, "groups": groups}
    return {"roll_up": {"by": corpus.questions.by, **found}}
