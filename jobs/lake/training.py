"""Trains on a lake: on its reviews, and on what its judge and its people have said of them."""

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from sasi_core.errors import InputError
from sasi_core.models.base.model import Model, Options
from sasi_core.models.loading import from_contents
from sasi_core.schema import REVIEW
from sasi_jobs.lake import models
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.results import LakeTrainResult
from sasi_jobs.scoring.model_folders import save_model
from sasi_jobs.settings import Settings


def train_on_verdicts(
    spark: SparkSession,
    uri: str,
    folder: str,
    settings: Settings,
    *,
    method: str | None,
    seed: pa.Table | None,
) -> LakeTrainResult:
    """`sasi train --lake`. It corrects the lake's model, or the shipped one of that `method`."""
    from sasi_jobs.training.job import taught

    lake = Lake(spark, uri, settings)
    if not lake.verdicts.exists() and seed is None:
        raise InputError(
            f"{uri}: the lake has no verdicts to learn from. They come from a judge (--judge), or "
            "from your corrections (`sasi review`)."
        )
    start = models.resolve(lake, method)
    if start.method == "paper":
        raise InputError("`paper` learns only from a seed. Add --method cascade.")
    provenance = {"adapted_from": start.model_id}
    model = taught(start, *_tables(lake), provenance, seed=seed, verdicts=lake.verdicts.read())
    save_model(model, folder)
    return {
        "lake": uri,
        "model": {"method": model.method, "model_id": model.model_id},
        "training": model.contents.provenance,
    }


def trained_like(lake: Lake, like: Model | None, seed: str | None) -> Model:
    """`sasi run --train`: a model of the same method and options, fitted on all stored reviews."""
    from sasi_jobs.training.job import train_model

    if not lake.reviews.exists():
        raise InputError(f"{lake.uri}: the lake has no reviews to train on.")
    like, settings = like or models.resolve(lake, None), lake.settings
    fitted = train_model(lake.spark, *_tables(lake), settings, method=like.method, seed=seed)
    # A threshold belongs to the model it was chosen for, so it is not handed down.
    options = Options(
        settings.threshold, like.screen, like.interpret, settings.base_model, like.judge
    )
    return from_contents(fitted.contents, options)


def _tables(lake: Lake) -> tuple[DataFrame, DataFrame]:
    reviews = lake.reviews.read().select(*REVIEW.names, "content_hash")
    return reviews, lake.products.read().drop("price_history", "written_by")
