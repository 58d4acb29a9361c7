"""What a job has scored, and where the products stand after it."""

from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_jobs.counts.ranking import leading_products
from sasi_jobs.counts.reviews import is_scored
from sasi_jobs.lake.job import Job

_QUOTES = 3


def summarise(job: Job, min_reviews: int) -> dict[str, Any]:
    """Gives `count`, `priced`, `top_products`, `flagged_reviews` and `quotes`, and completes
    the job's own counts."""
    lake, counts = job.lake, job.lake.product_counts.read()
    sums = {name: F.sum(f"summary.{name}") for name in ("sentences", "sarcastic_sentences")}
    sums["other_language_reviews"] = F.count_if(~is_scored())
    own = lake.scores.read().where((F.col("run_id") == job.id) & F.lit(job.counts["scored"] > 0))
    scored = own.select(*(F.coalesce(total, F.lit(0)).alias(name) for name, total in sums.items()))
    # All products count while there are no reviews.
    products = counts if lake.reviews.exists() else lake.products.read()
    priced = products.selectExpr("count(product_id) AS count", "count(price) AS priced")
    top = leading_products(counts, min_reviews).selectExpr(
        "collect_list(struct(*)) AS top_products"
    )
    together = scored.crossJoin(priced).crossJoin(top)
    found: dict[str, Any] = {"flagged_reviews": 0, "quotes": []}
    if lake.scores.version() != job.history.last.versions.get(lake.scores.name, -1):
        together = together.crossJoin(_flags(job))
    found |= together.collect()[0].asDict(recursive=True)
    job.counts |= {name: found.pop(name) for name in sums}
    return found


def _flags(job: Job) -> DataFrame:
    """Of the distinct reviews that it scored or had judged: how many are flagged, and the worst."""
    is_own = (F.col("run_id") == job.id) | (F.col("written_by") == job.stamp)
    flagged = job.lake.scores.read().where(is_own & F.col("is_sarcastic"))
    worst = (
        "array_max(transform(sentences, x -> struct(x.probability, x.text, x.literal, x.about)))"
    )
    row = f"max(struct({worst} AS sentence, rating, product_id, review_id)) AS worst"
    reviews = flagged.groupBy("summary.link").agg(F.expr(row))
    wordings = reviews.groupBy("worst.sentence.text").agg(F.max("worst").alias("worst"))
    titles = job.lake.products.read().select("product_id", "product_title")
    leading = (
        wordings.select("worst.sentence.*", "worst.*")
        .orderBy(F.desc("probability"), "text")
        .limit(_QUOTES)
        .join(titles, "product_id", "left")
    )
    fields = "probability, text, literal, about, rating, product_id, product_title, review_id"
    quotes = f"sort_array(collect_list(struct({fields})), false) AS quotes"
    return reviews.selectExpr("count(*) AS flagged_reviews").crossJoin(leading.selectExpr(quotes))
