"""What a job has scored, and where the products stand after it."""

from typing import Any

from pyspark.sql import functions as F

from sasi_jobs.counts.ranking import leading_products
from sasi_jobs.counts.reviews import is_scored
from sasi_jobs.lake.job import Job


def summarise(job: Job, min_reviews: int) -> dict[str, Any]:
    """Gives `count`, `priced` and `top_products`, and completes the job's own counts."""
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
    found = scored.crossJoin(priced).crossJoin(top).collect()[0].asDict(recursive=True)
    job.counts |= {name: found.pop(name) for name in sums}
    return found
