"""The nightly run: store what came, score what is due, count again."""

from collections.abc import Sequence
from contextlib import ExitStack
from os import PathLike

from pyspark.sql import DataFrame, SparkSession

from sasi_core.errors import InputError
from sasi_core.models.base.model import Model
from sasi_jobs.counts.ranking import top_products
from sasi_jobs.ingest.reading import read_inputs
from sasi_jobs.lake import export
from sasi_jobs.lake.steps import models
from sasi_jobs.lake.steps.counts import count_priced, refresh_counts
from sasi_jobs.lake.steps.erasure_keys import read_keys
from sasi_jobs.lake.steps.journal import Job
from sasi_jobs.lake.steps.update import Update
from sasi_jobs.lake.tables.schema import STORE_COUNTS
from sasi_jobs.lake.tables.store import Lake
from sasi_jobs.results import RunResult
from sasi_jobs.settings import Settings

Location = str | PathLike[str]


def run(
    spark: SparkSession,
    reviews: DataFrame | Location | Sequence[Location] | None,
    lake: Location,
    *,
    products: DataFrame | Location | None = None,
    model: models.ModelChoice = None,
    out: Location | None = None,
    delete: DataFrame | Location | None = None,
    full_snapshot: bool = False,
    force: bool = False,
    train: bool = False,
    seed: Location | None = None,
    settings: Settings | None = None,
) -> RunResult:
    """`sasi run` on a session that has Delta Lake. Returns what `--json` prints."""
    sources = _as_sources(reviews)
    listed = str(products) if isinstance(products, PathLike) else products
    has_reviews, has_products = sources is not None, listed is not None
    check_options(has_reviews, full_snapshot=full_snapshot, force=force, train=train, seed=seed)
    store = Lake(spark, str(lake), settings or Settings(), create=has_reviews or has_products)
    given = {"products": listed, "model": model, "out": out, "delete": delete, "seed": seed}
    flags = {"full_snapshot": full_snapshot, "force": force, "train": train}
    names = ["DataFrame"] if isinstance(sources, DataFrame) else sources or []
    job = Job(store, "run", names, {name: _describe(each) for name, each in given.items()} | flags)

    with job.recorded(), ExitStack() as reading, ExitStack() as exporting:
        # Whatever may be refused, and the slow reading, come before the lock.
        chosen = models.resolve_for_run(store, model) if models.is_chosen(store, model) else None
        keys = None if delete is None else read_keys(spark, delete, store.settings.columns)
        staging = exporting.enter_context(export.new_folder(str(out), "sentences")) if out else None
        inputs = None
        if has_reviews or has_products:
            inputs = reading.enter_context(read_inputs(spark, sources, listed, store.settings))

        with job.turn():
            if chosen and model is None:  # Options go with whichever model is current by now.
                chosen = models.resolve(store, None)
            update = Update(job, inputs, has_reviews=has_reviews, has_products=has_products)
            gone = update.find_gone(force=force) if full_snapshot else None
            if staging:
                store.manifest.unexported.append(job.id)
                store.save()
            update.store(keys, gone)
            update.score(update.train(chosen, _describe(seed)) if train else chosen)
            refresh_counts(store)
            if staging:
                export.write_scored_by(store, store.manifest.unexported, staging)
                exporting.close()
            top = top_products(store.product_counts.read())
            products_now = count_priced(store)
            summary: RunResult = {
                **job.finish(),
                "layouts": inputs.layouts if inputs else [],
                "counts": {name: job.counts[name] for name in STORE_COUNTS},
                "products": products_now
                | {"rejected": inputs.product_totals.rejected if inputs else 0},
                "left_due": update.left_due,
                "top_products": top,
            }
            if staging:
                store.manifest.unexported.clear()
            return summary


def check_options(
    has_reviews: bool, *, full_snapshot: bool, force: bool, train: bool, seed: Location | None
) -> None:
    if full_snapshot and not has_reviews:
        raise InputError("--full-snapshot needs the reviews that make up the snapshot.")
    if force and not full_snapshot:
        raise InputError("--force applies only to --full-snapshot.")
    if seed and not train:
        raise InputError("--seed applies only to --train.")


def _as_sources(
    reviews: DataFrame | Location | Sequence[Location] | None,
) -> DataFrame | list[str] | None:
    if reviews is None or isinstance(reviews, DataFrame):
        return reviews
    paths = [reviews] if isinstance(reviews, str | PathLike) else reviews
    return [str(path) for path in paths] or None


def _describe(argument: DataFrame | Model | Location | None) -> str | None:
    if isinstance(argument, DataFrame):
        return "DataFrame"
    if isinstance(argument, Model):
        return argument.model_id
    return None if argument is None else str(argument)
