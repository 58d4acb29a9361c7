"""The backfill: score stored reviews again, a chunk at a time, giving way to the nightly run."""

from datetime import date
from os import PathLike

from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

from sasi_core.models.base.model import Model
from sasi_jobs.counts.days import DayRange
from sasi_jobs.counts.ranking import MIN_REVIEWS
from sasi_jobs.errors import BusyError
from sasi_jobs.lake import chunks, erase, models
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.night import score
from sasi_jobs.lake.night.catching_up import catch_up
from sasi_jobs.lake.night.estimating import judges_work
from sasi_jobs.lake.night.judge import open_judge, remember_url
from sasi_jobs.lake.night.summarise import summarise
from sasi_jobs.lake.tables.joins import broadcast_if_few, join_on_key
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.manifest import Backfill, Scoring
from sasi_jobs.lake.tables.schema import KEY
from sasi_jobs.lake.turns import recorded, turn
from sasi_jobs.results import BackfillPreview, BackfillResult, Days
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.versions import to_arrow
from sasi_jobs.scoring.transform import require_workers
from sasi_jobs.settings import Settings

SAMPLE_REVIEWS = 1_000


def backfill(
    spark: SparkSession,
    lake: str | PathLike[str],
    *,
    model: models.ModelChoice = None,
    start: date | str | None = None,
    end: date | str | None = None,
    dry_run: bool = False,
    settings: Settings | None = None,
) -> BackfillResult | BackfillPreview:
    """`sasi backfill` on a session that has Delta Lake. Returns what `--json` prints."""
    store = Lake(spark, str(lake), settings or Settings())
    days = DayRange.parse(start, end)
    start, end, in_range = days.start, days.end, days.holds()
    chosen = models.resolve(store, model)
    dates: Days = {"from": str(start) if start else None, "to": str(end) if end else None}
    judge = open_judge(store, chosen.judge)
    if dry_run:
        described = Scoring.of(chosen).describe(chosen.scoring_id)
        count, sample = _preview(store, chosen, in_range)
        preview: BackfillPreview = {
            "lake": store.uri,
            "model": described,
            **dates,
            "due": count,
            "sample": sample,
        }
        if judge:
            keys = score.due_for(store, chosen.scoring_id, in_range).select(*KEY)
            preview["judge"] = judges_work(
                store, chosen, join_on_key(store.reviews.read(), keys, "semi")
            )
        return preview

    job = Job(store, "backfill", **dates)
    with recorded(job):
        require_workers(spark, chosen)
        with turn(job):
            if model is None:  # The current model may have changed while we waited.
                chosen = models.resolve(store, None)
            judge = job.judge = open_judge(store, chosen.judge)
            is_due = judge and not score.due_for(store, chosen.scoring_id, in_range).isEmpty()
            if judge and (is_due or judge.has_new_url):
                judge.prepare()
            remember_url(job)
            task = Backfill(scoring_id=chosen.scoring_id, start=start, end=end, run_id=job.id)
            _begin(job, task, chosen)
        # Planned without the lock. Each chunk looks again, under it, at what is due.
        with progress.stage("Finding what is due", spark):
            due = to_arrow(score.due_for(store, task.scoring_id, in_range).groupBy("date").count())
        due_by_day = dict(zip(due["date"].to_pylist(), due["count"].to_pylist(), strict=True))
        planned = chunks.plan(due_by_day, store.settings.chunk_reviews)
        for number, chunk in enumerate(planned, 1):
            with turn(job), progress.stage(f"Chunk {number} of {len(planned)}: {chunk}", spark):
                _score_chunk(job, task, chosen, chunk)
        # The judge is asked last, when it is known which passages are the likeliest of all.
        with turn(job):
            catch_up(job)
            summarise(job, MIN_REVIEWS)
            store.manifest.backfills = [x for x in store.manifest.backfills if x.aim != task.aim]
            return {**job.finish(), **dates, "chunks": len(planned)}


def _begin(job: Job, task: Backfill, model: Model) -> None:
    """The later wish wins: backfills of the same days to other scores are called off."""
    lake, job.scoring_id = job.lake, model.scoring_id
    models.adopt(lake, model, as_current=not (task.start or task.end))
    others = [x for x in lake.manifest.backfills if x.aim != task.aim and not _clash(x, task)]
    lake.manifest.backfills = [*others, task]
    lake.save()


def _clash(one: Backfill, other: Backfill) -> bool:
    first = max(one.start or date.min, other.start or date.min)
    last = min(one.end or date.max, other.end or date.max)
    return first <= last and one.scoring_id != other.scoring_id


def _score_chunk(job: Job, task: Backfill, model: Model, chunk: chunks.Chunk) -> None:
    lake = job.lake
    with cached(
        score.due_for(lake, task.scoring_id, chunk.holds()).select(*KEY, "is_changed")
    ) as due:
        count, changed = due.selectExpr("count(*)", "count_if(is_changed)").collect()[0]
        if count and task.aim not in [each.aim for each in lake.manifest.backfills]:
            raise BusyError(
                "A later job has chosen another model for these reviews, so this backfill stops. "
                "`sasi status` shows where the lake stands."
            )
        keys = broadcast_if_few(due.select(*KEY), count)
        reviews = join_on_key(lake.reviews.read().where(chunk.holds()), keys, "semi")
        # Scores of other content may have another date than their review.
        within = "true" if changed or erase.is_due(job) else chunk.on_its_days("stored.date")
        score.write(job, model, reviews, count, replaces=True, within=within)


def _preview(lake: Lake, model: Model, in_range: Column) -> tuple[int, dict[str, int]]:
    """How much is due, and what the model makes of a sample that is the same each time."""
    with progress.stage("Scoring a sample", lake.spark):
        due = score.due_for(lake, model.scoring_id, in_range).select(*KEY, "was_sarcastic")
        with cached(due):
            count = due.count()
            sample = due.orderBy(F.xxhash64(*KEY)).limit(SAMPLE_REVIEWS)
            size = min(count, SAMPLE_REVIEWS)
            sample = broadcast_if_few(sample, size)
            reviews = join_on_key(lake.reviews.read().where(in_range), sample, "semi")
            scored = score.scored(lake, reviews, size, model).select(*KEY, "is_sarcastic")
            before, after = F.coalesce("was_sarcastic", F.lit(False)), F.col("is_sarcastic")
            changes = join_on_key(scored, sample, "inner").select(
                F.count("*").alias("reviews"),
                F.count_if(before).alias("flagged_before"),
                F.count_if(after).alias("flagged_after"),
                F.count_if(after & ~before).alias("newly_flagged"),
                F.count_if(before & ~after).alias("no_longer_flagged"),
            )
            return count, changes.collect()[0].asDict()
