"""`sasi undo`: the lake as it was before a job, through Delta's history."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.lake.steps import restoring
from sasi_jobs.lake.steps.journal import Job
from sasi_jobs.lake.tables.manifest import Checkpoint
from sasi_jobs.lake.tables.store import Lake
from sasi_jobs.results import UndoResult
from sasi_jobs.settings import Settings

_WAY_BACK = "`sasi run --force` on the good files puts their versions back."


def undo(spark: SparkSession, uri: str, run_id: str | None, settings: Settings) -> UndoResult:
    """Takes back that job and all after it; with no id, the last run or backfill."""
    lake = Lake(spark, uri, settings)
    job = Job(lake, "undo", [], {})
    with job.recorded(), job.turn():
        # The same command after a kill must finish that undo, and not go a night further back.
        target = run_id if job.follows_an_undo else run_id or _last_job(lake)
        tables = []
        if target:
            checkpoint = _before(lake, target)
            tables = restoring.changed_since(lake, checkpoint)
            for table in tables:
                if not restoring.is_readable(table, checkpoint.versions[table.name]):
                    raise InputError(
                        f"{uri}: {target} cannot be undone, as a vacuum has deleted what "
                        f"`{table.name}` held before it. Nothing was changed. {_WAY_BACK}"
                    )
            job.run.settings["run"], lake.manifest.restoring = target, checkpoint
            lake.save()
            restoring.finish_restoring(lake)
        job.note_current_model()
        names, left = [table.name for table in tables], lake.reviews.read().count()
        return {**job.finish(), "undone": target, "tables": names, "reviews": left}


def _last_job(lake: Lake) -> str:
    if not lake.manifest.last_job:
        raise InputError(
            f"{lake.uri}: there is no run or backfill to undo. Those from before the lake had "
            f"format 2 left no checkpoint. {_WAY_BACK}"
        )
    return lake.manifest.last_job


def _before(lake: Lake, run_id: str) -> Checkpoint:
    if (waiting := lake.manifest.unrecorded.get(run_id)) and waiting.before:
        return waiting.before
    rows = lake.runs.read().where(F.col("run_id") == run_id).select("before").collect()
    if not rows:
        raise InputError(f"{lake.uri}: no job has the id {run_id!r}. `sasi status` lists them.")
    if not rows[0].before:
        raise InputError(
            f"{lake.uri}: {run_id} left no checkpoint, as it changed nothing or ran before the "
            f"lake had format 2. {_WAY_BACK}"
        )
    return Checkpoint.model_validate_json(rows[0].before)
