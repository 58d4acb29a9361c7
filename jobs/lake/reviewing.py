"""`sasi review`: a lake takes a sheet of corrections, or keeps what an audit found."""

from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession

from sasi_core.errors import InputError
from sasi_core.judge.verdicts import LEAST_SARCASTIC_GRADE
from sasi_jobs.labelling.audit import estimate_from_file
from sasi_jobs.labelling.auditing import audit
from sasi_jobs.labelling.marks import Mark, corrections, read_marks
from sasi_jobs.lake.changing import change
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.night.catching_up import catch_up
from sasi_jobs.lake.night.judge import open_judge
from sasi_jobs.lake.tables.joins import join_on_key
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.turns import turn
from sasi_jobs.results import Corrections, LabelResult, ReviewResult
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.versions import checkpointed, from_arrow
from sasi_jobs.scoring.judge.verdicts import VERDICT
from sasi_jobs.settings import Settings

# Every job's row in `runs` repeats them.
_AUDITS_KEPT = 12


def review(spark: SparkSession, uri: str, path: str, settings: Settings) -> ReviewResult:
    marks = read_marks(path)
    found = estimate_from_file(path) if marks is None else None
    job = Job(Lake(spark, uri, settings), "review", [path])
    with turn(job):
        counts = _correct(job, marks, path) if marks else None
        if found:
            _keep(job, found, path)
        catch_up(job)
        return {**job.finish(), "corrections": counts, "audit": found}


def audit_by_judge(
    spark: SparkSession, uri: str, out: str, settings: Settings, *, size: int, salt: str
) -> LabelResult:
    """The lake keeps the answers and the result. Its own judge, or lack of one, stays."""
    lake = Lake(spark, uri, settings)
    judge = open_judge(lake, str(settings.judge))
    if not judge or not judge.url:
        raise InputError("--judge needs --judge-url, such as http://localhost:8000/v1.")
    judge.prepare()
    with turn(job := Job(lake, "audit")):
        catch_up(job)
        scores, products = lake.scores.read(), lake.products.read()
        result = audit(
            uri, scores, products, out, size=size, salt=salt, judge=(judge, lake.verdicts)
        )
        if not judge.counts["pending"]:
            _keep(job, estimate_from_file(out), out)
        job.finish()
    return result


def _keep(job: Job, found: dict[str, Any], path: str) -> None:
    manifest = job.lake.manifest
    if not found["sarcastic_share"]:
        raise InputError(f"{path}: a lake keeps only audits from `sasi label --audit`.")
    if not set(found["scoring_ids"]) <= manifest.scorings.keys():
        raise InputError(f"{path}: it was drawn from other scores than this lake's.")
    manifest.audits = [*manifest.audits, found | {"day": str(job.started_at.date())}][
        -_AUDITS_KEPT:
    ]


def _correct(job: Job, marks: list[Mark], path: str) -> Corrections:
    lake = job.lake
    with progress.stage("Finding the marked sentences", lake.spark):
        rows, lapsed = corrections(marks, lake.scores.read(), path)
    if not rows:
        raise InputError(f"{path}: no marked sentence is in this lake. Nothing was changed.")
    given = from_arrow(lake.spark, pa.Table.from_pylist(rows, VERDICT))
    new = join_on_key(given, lake.verdicts.read(), "anti", (*lake.verdicts.key, "grade"))
    if count := (new := checkpointed(new.coalesce(1))).count():
        change(job, lake.verdicts, new, count, replaced=new)
    sarcastic = [x.grade >= LEAST_SARCASTIC_GRADE for x in set(marks) - set(lapsed)]
    return {
        "confirmed": sum(sarcastic),
        "dismissed": len(sarcastic) - sum(sarcastic),
        "lapsed_lines": [mark.line for mark in lapsed],
    }
