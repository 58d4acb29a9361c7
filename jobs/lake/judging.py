"""`sasi judge`: has the passages that wait answered, by the lake's URL or through files."""

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_core.judge import wire
from sasi_core.judge.passages import batches, likely_tokens
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.night.catching_up import catch_up
from sasi_jobs.lake.night.judge import open_judge, remember_url, waiting
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.turns import turn
from sasi_jobs.results import LakeResult, RequestsResult
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.versions import from_arrow, to_arrow
from sasi_jobs.scoring.judge import asking, batch_files
from sasi_jobs.scoring.judge.judge import Judge
from sasi_jobs.scoring.judge.pending import passages
from sasi_jobs.settings import Settings

# A batch takes 50,000 requests and 200 MB.
_MOST_PASSAGES = 100_000


def write_requests(spark: SparkSession, uri: str, path: str, settings: Settings) -> RequestsResult:
    """The likeliest passages within the budget, after the exam if that is due."""
    lake = Lake(spark, uri, settings)
    judge = _required(lake)
    pending = _passages(lake, judge)
    rows = to_arrow(asking.unanswered(pending, lake.verdicts).limit(_MOST_PASSAGES)).to_pylist()
    wanted = map(asking.passage_of, asking.by_key(rows, judge.model).values())
    requests = list(batches(judge.exam_questions() if rows else ()))
    tokens, count = sum(map(likely_tokens, requests)), 0
    for request in batches(wanted):
        if tokens + likely_tokens(request) > settings.judge_budget:
            break
        requests.append(request)
        tokens, count = tokens + likely_tokens(request), count + len(request)
    batch_files.write_requests(path, judge.model, requests)
    judge.counts["pending"] = asking.needed(pending, lake.verdicts)["pending"]
    return RequestsResult(
        lake=uri,
        out=path,
        requests=len(requests),
        passages=count,
        tokens=tokens,
        judge=judge.counts,
    )


def answer(spark: SparkSession, uri: str, replies: str | None, settings: Settings) -> LakeResult:
    """From a file of `replies`, or else by asking."""
    read = batch_files.read_replies(replies) if replies else None
    lake = Lake(spark, uri, settings)
    job = Job(lake, "judge", [replies] if replies else [])
    with turn(job):
        judge = job.judge = _required(lake)
        remember_url(job)
        taken = 0
        if read:
            judge.url, taken = None, _take(lake, judge, read[0], str(replies))
        catch_up(job)
        if read:
            judge.counts["reused"] -= taken
            judge.counts["asked"], judge.counts["tokens"] = taken, read[1]
        return job.finish()


def _take(lake: Lake, judge: Judge, listed: dict[str, list[wire.Verdict]], path: str) -> int:
    if not listed:
        raise InputError(f"{path}: no line holds an answer in the form that was asked for.")
    ids = from_arrow(lake.spark, pa.table({"id": list(listed)}))
    named = F.expr(f"left(passage, {wire.ID_LENGTH}) = id")
    pending = _passages(lake, judge).join(ids, named, "semi")
    rows = to_arrow(asking.unanswered(pending, lake.verdicts)).to_pylist()
    if questions := judge.exam_questions():
        if not (given := wire.answers_for(judge.model, questions, listed)):
            raise InputError(
                f"{path}: it has no answer of {judge.model} to the exam, which was in the first "
                "requests. Add those replies, or skip the exam with --no-judge-exam."
            )
        judge.mark(given)
    asked = asking.by_key(rows, judge.model)
    if answers := wire.answers_for(judge.model, map(asking.passage_of, asked.values()), listed):
        asking.store(lake.spark, answers, asked, judge.model, lake.verdicts)
    else:
        progress.note(f"{path} answers no passage that waits.")
    return len(answers)


def _passages(lake: Lake, judge: Judge) -> DataFrame:
    return passages(waiting(lake, judge.model))


def _required(lake: Lake) -> Judge:
    if not (judge := open_judge(lake, lake.manifest.judge)):
        raise InputError(
            f"{lake.uri}: the lake has no judge. `sasi backfill --judge MODEL` gives it one."
        )
    return judge
