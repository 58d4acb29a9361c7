"""Asks the judge about the passages that have no stored answer, and stores each as it comes.

The driver picks the passages and keeps the budget. So no call is part of a plan that Spark might
run again.
"""

import pickle
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sasi_core.judge.passages import Passage
from sasi_core.judge.wire import Answers
from sasi_jobs.results import JudgeCounts
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.versions import from_arrow, to_arrow
from sasi_jobs.scoring.judge.judge import Caller, Judge
from sasi_jobs.scoring.judge.verdicts import Verdicts, rows_of

Row = dict[str, Any]

# Passages that the driver holds at a time.
PAGE = 20_000


def on_an_executor(spark: SparkSession) -> Caller:
    """One task makes all calls, as threads, which keeps them under one limit. The judge's key
    travels in that task's function, which no plan, setting or file shows."""

    def call(function: Callable[[Any], Any], argument: Any) -> Any:
        def work(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for given in (cell for batch in batches for cell in batch["value"].to_pylist()):
                try:
                    result = function(pickle.loads(given))
                except Exception as error:  # Spark would try a failed task again.
                    result = error
                yield pa.record_batch({"value": [pickle.dumps(result)]})

        given = from_arrow(spark, pa.table({"value": [pickle.dumps(argument)]})).coalesce(1)
        result = pickle.loads(given.mapInArrow(work, "value binary").collect()[0][0])
        if isinstance(result, Exception):
            raise result
        return result

    return call


def ask(judge: Judge, passages: DataFrame, verdicts: Verdicts) -> None:
    """`passages` are rows of `pending.passages`, and are read several times."""
    waiting, before = reuse(judge, passages, verdicts), judge.counts["asked"]
    if waiting:
        judge.prepare()
    if waiting and judge.url:
        with progress.stage(f"Asking {judge.model} about {waiting:,} passages"):
            while _ask_a_page(judge, passages, verdicts):
                pass
    judge.counts["pending"] = waiting - (judge.counts["asked"] - before)
    if judge.counts["pending"]:
        progress.note(f"Some passages wait for the judge: {judge.why_waiting()}.")


def reuse(judge: Judge, passages: DataFrame, verdicts: Verdicts) -> int:
    """Counts those that have an answer, and returns how many have none."""
    need = needed(passages, verdicts)
    judge.counts["reused"] += need["reused"]
    return need["pending"]


def needed(passages: DataFrame, verdicts: Verdicts) -> JudgeCounts:
    """What asking about them all would take."""
    held = verdicts.read().where("sentence = 0").selectExpr("passage", "true AS is_held")
    distinct = passages.select("passage", "tokens").join(held, "passage", "left").distinct()
    reused, pending, tokens = distinct.selectExpr(
        "count(is_held)", "count_if(is_held IS NULL)", "sum(tokens) FILTER (WHERE is_held IS NULL)"
    ).collect()[0]
    return JudgeCounts(asked=0, reused=reused, refused=0, pending=pending, tokens=tokens or 0)


def unanswered(passages: DataFrame, verdicts: Verdicts) -> DataFrame:
    """The likeliest first."""
    held = verdicts.read().where("sentence = 0").select("passage")
    order = F.desc("priority"), "passage", "product_id", "review_id"
    return passages.join(held, "passage", "anti").orderBy(*order)


def passage_of(row: Row) -> Passage:
    return Passage(row["product"], row["rating"], row["texts"])


def by_key(rows: list[Row], model: str) -> dict[str, Row]:
    """Each passage once, in their order."""
    found: dict[str, Row] = {}
    for row in rows:
        found.setdefault(passage_of(row).key(model), row)
    return found


def store(
    spark: SparkSession, answers: Answers, asked: dict[str, Row], model: str, verdicts: Verdicts
) -> None:
    verdicts.append(from_arrow(spark, rows_of(answers, asked, model)).coalesce(1))


def _ask_a_page(judge: Judge, passages: DataFrame, verdicts: Verdicts) -> bool:
    """Whether there may be more to do."""
    rows = to_arrow(unanswered(passages, verdicts).limit(PAGE)).to_pylist()
    asked, is_moving = by_key(rows, judge.model), False
    for answers in judge.answers([*map(passage_of, asked.values())]):
        store(passages.sparkSession, answers, asked, judge.model, verdicts)
        is_moving = True
    return is_moving and len(rows) == PAGE
