"""What a report reads from a lake."""

from pyspark.sql import DataFrame, SparkSession

from sasi_jobs.lake.tables.store import Lake, open_manifest
from sasi_jobs.settings import Settings


def read_for_report(
    spark: SparkSession, lake: str
) -> tuple[DataFrame, DataFrame, dict[str, float]]:
    """The nested scores, the products, and the threshold of each scoring id."""
    opened = Lake(spark, lake, Settings())
    # A report takes many passes, which must agree although a run commits meanwhile.
    scores, products = opened.scores.read(pinned=True), opened.products.read(pinned=True)
    # A scoring is saved before its scores, so a later look at the manifest knows them all.
    scorings = open_manifest(opened.uri).scorings
    thresholds = {scoring_id: scoring.threshold for scoring_id, scoring in scorings.items()}
    return scores, products.drop("price_history"), thresholds
