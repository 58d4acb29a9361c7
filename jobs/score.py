"""The stateless job: reviews in, a folder of plain Parquet out."""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, Observation, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from sasi_core.errors import InputError
from sasi_core.models.model import Model
from sasi_core.schema import FLAT_SENTENCE, PRODUCT
from sasi_jobs import progress, storage
from sasi_jobs.analytics.counts import product_counts
from sasi_jobs.analytics.reviews import review_summaries_flat
from sasi_jobs.caching import cached
from sasi_jobs.ingest.reading import Inputs, read_inputs
from sasi_jobs.ingest.settings import InputSettings
from sasi_jobs.ingest.summary import input_summary
from sasi_jobs.scoring import score_flat, with_names
from sasi_jobs.sentence_files import written_by_workers
from sasi_jobs.session import spark_schema

# Readers of Parquet folders pass over names that start with an underscore.
MARKER = "_sasi.json"
PRODUCTS = "_products"
REJECTED = "_rejected"
FORMAT_VERSION = 1

_TOTALS = ("reviews", "sentences", "sarcastic_reviews", "sarcastic_sentences")


def score(
    spark: SparkSession,
    reviews: Sequence[str] | DataFrame,
    products: str | DataFrame | None,
    model: Model,
    folder: str,
    settings: InputSettings,
) -> dict[str, Any]:
    """Fills an empty folder, such as `storage.replacing_folder` gives, and returns its summary."""
    with read_inputs(spark, reviews, products, settings) as inputs:
        named = with_names(inputs.reviews, inputs.products)
        with (
            progress.stage(f"Scoring {inputs.counts.kept:,} reviews", spark),
            _writing_sentences(named, model, folder) as summaries,
        ):
            totals = _write_products(summaries, inputs.products, folder)
        _write_rejected(inputs, folder)
    summary = {
        **input_summary(inputs),
        "scored": totals,
        "model": {
            "method": model.method,
            "model_id": model.model_id,
            "scoring_id": model.scoring_id,
            "threshold": model.threshold,
        },
    }
    stored = json.dumps({"format_version": FORMAT_VERSION, **summary}, indent=2)
    storage.write_bytes(storage.join(folder, MARKER), f"{stored}\n".encode())
    return summary


def read_scores(spark: SparkSession, folder: str) -> tuple[DataFrame, DataFrame, dict[str, float]]:
    """What `score` wrote: the sentences, the products, and the threshold by scoring id."""
    marker = storage.join(folder, MARKER)
    if not storage.exists(marker):
        cause = f"it has no {MARKER}" if storage.exists(folder) else "there is no such folder"
        raise InputError(f"{folder}: not the output of `sasi score`: {cause}.")
    try:
        stored = json.loads(storage.read_bytes(marker))
        is_newer = stored["format_version"] > FORMAT_VERSION
        model = {} if is_newer else stored["model"]
        thresholds = {} if is_newer else {model["scoring_id"]: float(model["threshold"])}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{marker}: the file is damaged. Run `sasi score` again.") from error
    if is_newer:
        raise InputError(f"{folder}: written by a newer version of sasi. Upgrade to read it.")
    if not storage.exists(storage.join(folder, PRODUCTS)):
        raise InputError(f"{folder}: {PRODUCTS} is missing. Run `sasi score` again.")
    counts = spark.read.parquet(storage.spark_read_uri(storage.join(folder, PRODUCTS)))
    products = counts.where("product_id IS NOT NULL").select(*PRODUCT.names, "attributes")
    return _sentences(spark, folder), products, thresholds


def _sentences(spark: SparkSession, folder: str) -> DataFrame:
    return spark.read.schema(spark_schema(FLAT_SENTENCE)).parquet(storage.spark_read_uri(folder))


def _writing_sentences(
    reviews: DataFrame, model: Model, folder: str
) -> AbstractContextManager[DataFrame]:
    """Gives the reviews' summaries. The files are whole once those have been computed."""
    # Only Hadoop is sure to reach a remote store from the executors, and sentiments need the text.
    if storage.scheme(folder) == "file" and not model.interpret:
        return written_by_workers(reviews, model, storage.locate(folder)[1])
    score_flat(reviews, model).write.parquet(storage.spark_uri(folder), mode="overwrite")
    sentences = _sentences(reviews.sparkSession, folder)
    return nullcontext(review_summaries_flat(sentences, {model.scoring_id: model.threshold}))


def _write_products(summaries: DataFrame, products: DataFrame, folder: str) -> dict[str, int]:
    with cached(summaries, on_disk=True):
        totals = Observation()
        counts = product_counts(summaries, products).observe(
            totals, *(F.expr(f"coalesce(sum({name}), 0) AS {name}") for name in _TOTALS)
        )
        counts.write.parquet(storage.spark_uri(storage.join(folder, PRODUCTS)))
        return totals.get


def _write_rejected(inputs: Inputs, folder: str) -> None:
    uri = storage.join(folder, REJECTED)
    if inputs.counts.rejected or inputs.product_totals.rejected:
        inputs.rejected.hint("rebalance").sortWithinPartitions("source", "line").write.parquet(
            storage.spark_uri(uri)
        )
        return
    # An empty table needs no Spark job.
    empty = pa.BufferOutputStream()
    pq.write_table(to_arrow_schema(inputs.rejected.schema).empty_table(), empty)
    storage.write_bytes(storage.join(uri, "part-00000.parquet"), empty.getvalue().to_pybytes())
