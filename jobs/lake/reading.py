"""What a report reads from a lake."""

from typing import Any

from pyspark.sql import DataFrame, SparkSession

from sasi_jobs.lake.tables.lake import Lake, open_manifest
from sasi_jobs.results import ModelSummary
from sasi_jobs.settings import Settings


def read_for_report(
    spark: SparkSession, lake: str
) -> tuple[DataFrame, DataFrame, dict[str, ModelSummary]]:
    """The nested scores, the products, and the model of each scoring id."""
    opened = Lake(spark, lake, Settings())
    # A report takes many passes, which must agree although a run commits meanwhile.
    scores, products = opened.scores.read(pinned=True), opened.products.read(pinned=True)
    # A scoring is saved before its scores, so a later look at the manifest knows them all.
    manifest = open_manifest(opened.uri)
    scorings = {scoring_id: manifest.describe(scoring_id) for scoring_id in manifest.scorings}
    return scores, products.drop("price_history", "written_by"), scorings


def report_on(
    spark: SparkSession, lake: str, out: str, audit: dict[str, Any] | None = None, **asked: Any
) -> dict[str, Any]:
    """`write_report`, with the lake's latest audit unless another is given."""
    from sasi_jobs.report.job import write_report  # It takes a second to import.

    opened = Lake(spark, lake, Settings())
    audit = audit or next(reversed(opened.manifest.audits), None)
    reviews = None
    if asked["questions"].by:
        own = ("product_id", "review_id", "rating", "recommended", "attributes")
        reviews = opened.reviews.read(pinned=True).select(*own)
    return write_report(*read_for_report(spark, lake), out, audit=audit, reviews=reviews, **asked)
