"""The stages of scoring that follow the local model: the judge, and then people's corrections."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.tables.joins import broadcast_if_few, join_on_key
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.schema import KEY
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.versions import checkpointed
from sasi_jobs.scoring.judge import asking, deciding
from sasi_jobs.scoring.judge.judge import Judge
from sasi_jobs.scoring.judge.pending import IS_PENDING, passages


def open_judge(lake: Lake, name: str | None) -> Judge | None:
    if not name:
        if lake.settings.judge_url and lake.settings.judge is None:
            raise InputError("--judge-url needs --judge, the name of the model.")
        return None
    known, call = lake.manifest.judge_url, asking.on_an_executor(lake.spark)
    return Judge(name, lake.settings, lake.exams, known_url=known, call=call)


def remember_url(job: Job) -> None:
    if job.judge:
        job.lake.manifest.judge_url = job.judge.url


def waiting(lake: Lake, judge: str) -> DataFrame:
    """The scores that wait for this judge. An erased or edited review's do not."""
    ids = [name for name, scoring in lake.manifest.scorings.items() if scoring.judge == judge]
    scores = lake.scores.read().where(IS_PENDING).where(F.col("scoring_id").isin(ids))
    return _of_stored_reviews(lake, scores)


@contextmanager
def decided(
    job: Job, fresh: DataFrame | None, due: DataFrame | None, *, catch_up: bool
) -> Iterator[tuple[DataFrame | None, DataFrame | None, int]]:
    """Applies the verdicts to `fresh` scores of the reviews that are `due`. To `catch_up` is to ask
    the judge, and to add the stored scores that a verdict has overtaken.

    Yields the rows, the keys of those that were added, and their number.
    """
    lake, judge = job.lake, job.judge
    scorings = {name: each.model_dump() for name, each in lake.manifest.scorings.items()}
    is_judged = judge or lake.manifest.judge
    with ExitStack() as kept:
        if fresh is not None and is_judged:
            fresh = kept.enter_context(cached(fresh, on_disk=True))
        if judge and catch_up:
            sources = [fresh, _but(waiting(lake, judge.model), due)]
            asking.ask(
                judge, _union([passages(x) for x in sources if x is not None]), lake.verdicts
            )
        elif judge and fresh is not None:
            asking.reuse(judge, passages(fresh), lake.verdicts)
        rows, keys, count = fresh, None, 0
        if catch_up and (found := _overtaken(job, due)) is not None and (count := found.count()):
            keys, stored = (
                found,
                join_on_key(lake.scores.read(), broadcast_if_few(found, count), "semi"),
            )
            rows = _union(
                [x for x in (fresh, stored.drop("summary", "written_by")) if x is not None]
            )
        if rows is not None and lake.verdicts.exists():
            if is_judged:
                rows = deciding.with_answers(rows, lake.verdicts.read(), scorings)
            if not lake.verdicts.read().where("written_by IS NOT NULL").isEmpty():
                rows = deciding.with_corrected(rows, lake.verdicts.read(), scorings)
        yield rows, keys, count


def _overtaken(job: Job, due: DataFrame | None) -> DataFrame | None:
    lake, last, verdicts = job.lake, job.history.last, job.lake.verdicts
    found = []
    if job.judge and verdicts.exists():
        answered = verdicts.read().select("passage")
        own = waiting(lake, job.judge.model).withColumn("passage", F.col("pending.passage"))
        found.append(own.join(answered, "passage", "semi"))
    if verdicts.version() != last.versions.get(verdicts.name, -1):
        corrected = verdicts.read().where(F.col("written_by") > last.stamp).select(*KEY)
        found.append(_of_stored_reviews(lake, join_on_key(lake.scores.read(), corrected, "semi")))
    if not found or not lake.scores.exists():
        return None
    return checkpointed(_but(_union([each.select(*KEY) for each in found]), due).distinct())


def _of_stored_reviews(lake: Lake, scores: DataFrame) -> DataFrame:
    key = (*KEY, "content_hash")
    return join_on_key(scores, lake.reviews.read().select(*key), "semi", key)


def _but(rows: DataFrame, due: DataFrame | None) -> DataFrame:
    return rows if due is None else join_on_key(rows, due.select(*KEY), "anti")


def _union(frames: list[DataFrame]) -> DataFrame:
    return reduce(DataFrame.unionByName, frames)
