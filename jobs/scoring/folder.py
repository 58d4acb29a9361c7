"""The folder that `sasi score` writes: sentences at its top, and the rest under these names."""

import json
from typing import cast

from pyspark.sql import DataFrame, SparkSession

from sasi_core.errors import InputError
from sasi_core.schema import FLAT_SENTENCE, PRODUCT
from sasi_jobs.io import storage
from sasi_jobs.io.publishing import KEPT
from sasi_jobs.results import ModelSummary, ScoreResult
from sasi_jobs.runtime.session import spark_schema

# Readers of Parquet folders pass over names that start with an underscore.
MARKER = "_sasi.json"
PRODUCTS = "_products"
REJECTED = "_rejected"
# The judge's answers and its exam, which outlast the scores.
VERDICTS = f"{KEPT}verdicts"
FORMAT_VERSION = 1


def write_marker(folder: str, result: ScoreResult) -> None:
    stored = json.dumps({"format_version": FORMAT_VERSION, **result}, indent=2)
    storage.write_bytes(storage.join(folder, MARKER), f"{stored}\n".encode())


def read_scores(
    spark: SparkSession, folder: str
) -> tuple[DataFrame, DataFrame, dict[str, ModelSummary]]:
    """What `score` wrote: the sentences, the products, and the model by its scoring id."""
    marker = storage.join(folder, MARKER)
    if not storage.exists(marker):
        cause = f"it has no {MARKER}" if storage.exists(folder) else "there is no such folder"
        raise InputError(f"{folder}: not the output of `sasi score`: {cause}.")
    try:
        stored = json.loads(storage.read_bytes(marker))
        is_newer = stored["format_version"] > FORMAT_VERSION
        model = {} if is_newer else stored["model"]
        if not is_newer:
            described = {name: model[name] for name in ("method", "model_id", "scoring_id")}
            described |= {"threshold": float(model["threshold"]), "screen": model.get("screen")}
            described["judge"] = model.get("judge")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{marker}: the file is damaged. Run `sasi score` again.") from error
    if is_newer:
        raise InputError(f"{folder}: written by a newer version of sasi. Upgrade to read it.")
    if not storage.exists(storage.join(folder, PRODUCTS)):
        raise InputError(f"{folder}: {PRODUCTS} is missing. Run `sasi score` again.")
    counts = spark.read.parquet(storage.spark_read_uri(storage.join(folder, PRODUCTS)))
    products = counts.where("product_id IS NOT NULL").select(*PRODUCT.names, "attributes")
    return (
        read_sentences(spark, folder),
        products,
        {model["scoring_id"]: cast(ModelSummary, described)},
    )


def read_sentences(spark: SparkSession, folder: str) -> DataFrame:
    return spark.read.schema(spark_schema(FLAT_SENTENCE)).parquet(storage.spark_read_uri(folder))
