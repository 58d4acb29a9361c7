"""Writes what the night brings and removes what leaves, in one commit for each table."""

import math

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_jobs.lake import erase, sources
from sasi_jobs.lake.changing import change
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.night.check import WATCHED_ROLES
from sasi_jobs.lake.night.plan import Plan
from sasi_jobs.lake.tables.joins import join_on_key, same
from sasi_jobs.lake.tables.schema import KEY
from sasi_jobs.report.wording import plural
from sasi_jobs.runtime import progress
from sasi_jobs.scoring.languages import with_language

_REVIEWS_PER_FILE = 200_000
# A smaller first load is still cut into a few files, so that it is scored in parallel.
_PARALLEL_FILES, _REVIEWS_PER_SMALL_FILE = 8, 20_000
# Where a rejected row's `raw` was stripped, or is as an earlier format spelt it, its id must do.
_IS_STORED = f"""{same("given", "stored", ("source", "line", "reason"))} AND (
    given.raw <=> stored.raw OR ((stored.raw IS NULL OR stored.written_by IS NULL)
        AND coalesce(given.review_id = stored.review_id, true)))"""


def store(job: Job, plan: Plan) -> None:
    lake, totals, manifest = job.lake, plan.totals, job.lake.manifest
    if plan.inputs:
        manifest.sources = sources.with_headers(manifest.sources, plan.headers)
        absent = plan.inputs.lacking.intersection(WATCHED_ROLES).union(manifest.absent_roles)
        manifest.absent_roles = sorted(absent)
    lake.save()
    if plan.to_erase is not None:
        lake.erased.insert(plan.to_erase.coalesce(1))
    if plan.products is not None and (totals["products"] or not lake.products.exists()):
        change(
            job,
            lake.products,
            plan.products,
            totals["products"],
            replaced=_if_any(totals["altered"], plan.products),
        )
    _store_reviews(job, plan)
    _store_rejected(job, plan)
    if erase.is_due(job):
        change(job, lake.verdicts, None, 0)
    job.counts |= plan.counts() | {"products_changed": totals["products"]}
    if older := totals["older"]:
        progress.note(
            f"Ignored: {plural(older, 'version')} that the lake has replaced, or that may be older "
            "than its own. --take-older takes them."
        )
    if erased := totals["erased"]:
        progress.note(f"Ignored: {plural(erased, 'review')} that --delete has erased.")
    if plan.to_erase is not None and not totals["removed"]:
        progress.note("No stored review has a key given to --delete. The keys are kept.")


def _if_any(count: int, rows: DataFrame | None) -> DataFrame | None:
    return rows if count else None


def _store_reviews(job: Job, plan: Plan) -> None:
    table, totals, rows, replaced = job.lake.reviews, plan.totals, None, None
    if plan.rows is not None and totals["written"]:
        rows = plan.rows.where("is_written").withColumn("feed", sources.feed_column(plan.headers))
        replaced = _if_any(totals["written"] - totals["new"], rows.where("state != 'new'"))
        rows = with_language(rows if table.exists() else _by_date(rows, totals["written"]))
    size = totals["written"] + totals["absent"]
    change(job, table, rows, size, replaced=replaced, gone=_if_any(totals["absent"], plan.leaving))


def _by_date(reviews: DataFrame, count: int) -> DataFrame:
    """Files that each cover a stretch of days, so that a date range reads only its own."""
    parallel = min(_PARALLEL_FILES, count // _REVIEWS_PER_SMALL_FILE)
    files = max(parallel, math.ceil(count / _REVIEWS_PER_FILE))
    return reviews.repartitionByRange(files, "date", *KEY) if files > 1 else reviews.coalesce(1)


def _store_rejected(job: Job, plan: Plan) -> None:
    """Each row once. One that may be of an erased review is kept without its content."""
    lake, table, inputs, rows = job.lake, job.lake.rejected, plan.inputs, None
    size = inputs.counts.rejected + inputs.product_totals.rejected if inputs else 0
    if inputs and (size or not table.exists()):
        rows = inputs.rejected
        if lake.erased.exists():
            rows = erase.with_keys(rows, lake.erased.read(), "anti")
            blanked = erase.mentioning(rows, lake.erased.read())
            rows = join_on_key(rows, blanked, "anti", table.key).union(
                blanked.withColumn("raw", F.lit(None))
            )
        given, stored = rows.dropDuplicates(list(table.key)), table.read()
        rows = given.alias("given").join(stored.alias("stored"), F.expr(_IS_STORED), "anti")
        rows = rows.withColumn("run_id", F.lit(job.id))
    change(job, table, rows, size)
