"""Which reviews are due, and scoring them into the lake."""

import math
from contextlib import ExitStack, nullcontext
from functools import reduce

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_core.models.base.model import Model
from sasi_core.schema import NAME_COLUMNS
from sasi_jobs.counts.reviews import summary_columns
from sasi_jobs.lake import models
from sasi_jobs.lake.changing import change
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.night.judge import decided
from sasi_jobs.lake.night.plan import Plan
from sasi_jobs.lake.tables.joins import broadcast_if_few, join_on_key
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.manifest import Scoring
from sasi_jobs.lake.tables.schema import KEY
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.session import spark_schema
from sasi_jobs.scoring.judge.pending import PENDING
from sasi_jobs.scoring.transform import score_nested, with_names

# Files are sized for reading. A slow scorer needs smaller tasks, to keep every core busy.
_REVIEWS_PER_SLOW_TASK = 2_000
_MOST_SLOW_TASKS = 2_000


def compare(lake: Lake, among: Column | None = None) -> DataFrame:
    """Each review's key and date beside its scores' `scoring_id` and `was_sarcastic`.

    `is_changed` says that it has no scores or those of other content, and `is_renamed` that its
    product's names have changed since. Reads no text.
    """
    among = F.lit(True) if among is None else among
    reviews = _named(lake, lake.reviews.read().where(among))
    scores = lake.scores.read().where(among)
    held = scores.select(
        *KEY,
        "scoring_id",
        F.col("is_sarcastic").alias("was_sarcastic"),
        F.col("content_hash").alias("scored_content"),
        F.col("names_hash").alias("scored_names"),
    )
    paired = join_on_key(reviews.select(*KEY, "date", "content_hash", "names_hash"), held, "left")
    return paired.select(
        *KEY,
        "date",
        "scoring_id",
        "was_sarcastic",
        (~F.col("content_hash").eqNullSafe(F.col("scored_content"))).alias("is_changed"),
        (~F.col("names_hash").eqNullSafe(F.col("scored_names"))).alias("is_renamed"),
    )


def due_for(lake: Lake, scoring_id: str, among: Column) -> DataFrame:
    """The rows of `compare` that a backfill to this scoring id has to score."""
    is_due = F.col("is_changed") | F.col("is_renamed") | (F.col("scoring_id") != scoring_id)
    return compare(lake, among).where(is_due)


def scored(
    lake: Lake, reviews: DataFrame, count: int, model: Model, products: DataFrame | None = None
) -> DataFrame:
    """The local model's scores for `count` reviews."""
    tasks = min(math.ceil(count / _REVIEWS_PER_SLOW_TASK), _MOST_SLOW_TASKS)
    if tasks > 1 and (model.method != "hybrid" or model.interpret):
        reviews = reviews.repartitionByRange(tasks, "date", *KEY)
    rows = score_nested(_named(lake, reviews, products), model, ["content_hash", "names_hash"])
    nothing = F.lit(None).cast(spark_schema(pa.schema([PENDING]))[0].dataType.simpleString())
    return rows if model.judge else rows.withColumn("pending", nothing)


def write(
    job: Job,
    model: Model | None,
    reviews: DataFrame,
    count: int,
    *,
    replaces: bool,
    gone: DataFrame | None = None,
    within: str | None = None,
) -> None:
    """Scores `count` stored reviews in one commit, which also removes those that are `gone`.

    Unless it is kept `within` some rows, it also catches up with the judge and with corrections.
    """
    lake, fresh, due = job.lake, None, reviews if count else None
    if count and model:
        fresh = scored(lake, reviews, count, model).withColumn("run_id", F.lit(job.id))
    with decided(job, fresh, due, catch_up=not within) as (rows, revised, more):
        ids = list(lake.manifest.scorings) if more or not model else [model.scoring_id]
        keys = [x.select(*KEY) for x in (due if replaces else None, revised) if x is not None]
        change(
            job,
            lake.scores,
            None if rows is None else _with_summary(lake, rows, ids),
            count + more,
            replaced=reduce(DataFrame.union, keys) if keys else None,
            gone=gone,
            within=within or "true",
        )
    job.counts["scored"] += count


def _with_summary(lake: Lake, scores: DataFrame, ids: list[str]) -> DataFrame:
    scorings = {name: lake.manifest.scorings[name] for name in ids}
    read = [name for name, each in scorings.items() if each.interpret or each.judge]
    summary = summary_columns({name: each.threshold for name, each in scorings.items()}, read)
    return scores.withColumn("summary", F.struct(*summary))


def score(job: Job, plan: Plan, chosen: Model | None) -> int:
    """Scores what is due. A `chosen` model becomes current, and is due for all the input.

    Returns how many reviews of renamed products are left for later, as a run with products alone
    leaves them.
    """
    lake, totals, stored, left = job.lake, plan.totals, job.lake.reviews.read(), 0
    if chosen:
        models.adopt(lake, chosen, as_current=True)
    # A newer text stage or rewriter is left to a backfill, or an upgrade would score everything.
    scorings = lake.manifest.scorings.items() if chosen and plan.rows is not None else ()
    others = [name for name, scoring in scorings if chosen and scoring != Scoring.of(chosen)]
    is_settled = job.history.is_settled
    gone = (
        None
        if is_settled and not totals["absent"]
        else join_on_key(lake.scores.read(), stored, "anti")
    )
    with ExitStack() as kept:
        if is_settled and not totals["renamed"] and not others:
            reviews, count = (
                stored.where(F.col("run_id") == job.id),
                totals["new"] + totals["edited"],
            )
            replaces = totals["edited"] > 0
        else:
            due = kept.enter_context(cached(_due(lake, plan, others)))
            count, left, held = due.selectExpr(
                "count_if(is_due)",
                "count_if(NOT is_due)",
                "count_if(is_due AND scoring_id IS NOT NULL)",
            ).collect()[0]
            keys = broadcast_if_few(due.where("is_due").select(*KEY), count)
            reviews, replaces = join_on_key(stored, keys, "semi"), held > 0
        model = chosen or (models.current(lake) if count else None)
        with (
            progress.stage(f"Scoring with {model.method}", lake.spark)
            if model and count
            else nullcontext()
        ):
            write(job, model, reviews, count, replaces=replaces, gone=gone)
    job.is_scored = not left
    return left


def _due(lake: Lake, plan: Plan, other_scorings: list[str]) -> DataFrame:
    compared, is_due = compare(lake), F.col("is_changed")
    if plan.rows is not None or plan.inputs is None:
        is_due |= F.col("is_renamed")
    if plan.rows is not None and other_scorings:
        given = plan.rows.select(*KEY, F.lit(True).alias("is_given")).distinct()
        compared = join_on_key(compared, given, "left")
        is_due |= F.coalesce(
            F.col("is_given") & F.col("scoring_id").isin(other_scorings), F.lit(False)
        )
    return compared.withColumn("is_due", is_due).where("is_due OR is_renamed")


def _named(lake: Lake, reviews: DataFrame, products: DataFrame | None = None) -> DataFrame:
    # xxhash64 passes over nulls, which would make a brand and the same author look alike.
    names = (F.coalesce(name, F.lit("")) for name in NAME_COLUMNS)
    known = lake.products.read() if products is None else products
    return with_names(reviews, known).withColumn("names_hash", F.xxhash64(*names))
