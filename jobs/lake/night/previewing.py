"""A dry run: what a night would do."""

from pyspark.sql import functions as F

from sasi_core.models.base.model import Model
from sasi_jobs.lake import models
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.night.estimating import judges_work
from sasi_jobs.lake.night.plan import Plan
from sasi_jobs.lake.tables.joins import join_on_key
from sasi_jobs.lake.tables.schema import KEY
from sasi_jobs.results import RunPreview


def previewed(job: Job, plan: Plan, chosen: Model | None) -> RunPreview:
    lake, summary = job.lake, plan.inputs.summary() if plan.inputs else None
    preview: RunPreview = {
        "lake": lake.uri,
        "layouts": summary["layouts"] if summary else [],
        "counts": plan.counts(),
        "products": summary["products"] if summary else {"count": 0, "priced": 0, "rejected": 0},
        "doubts": plan.doubts,
    }
    if job.judge:
        model, due = chosen or models.resolve(lake, None), plan.rows
        if due is not None:
            held = lake.scores.read().where(F.col("scoring_id") == model.scoring_id).select(*KEY)
            again = due.where((F.col("state") == "same") & F.lit(chosen is not None))
            due = due.where("state IN ('new', 'edited')").union(join_on_key(again, held, "anti"))
        preview["judge"] = judges_work(lake, model, due, plan.products)
    return preview
