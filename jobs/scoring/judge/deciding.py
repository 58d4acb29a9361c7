"""Lays stored verdicts over scores: the judge's over the model's, and a person's over both."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_core.judge.verdicts import Review, with_corrections, with_verdicts
from sasi_jobs.scoring.judge.verdicts import ANSWER, verdicts_in

# By scoring id, a model's `options`.
Scorings = Mapping[str, Mapping[str, Any]]


def with_answers(scores: DataFrame, verdicts: DataFrame, scorings: Scorings) -> DataFrame:
    """`scores` are nested, have `pending`, and are read twice. An answer clears `pending`."""
    wanted = scores.selectExpr("pending.passage AS passage")
    answers = verdicts.join(wanted, "passage", "semi").groupBy("passage").agg(F.expr(ANSWER))
    joined = scores.join(answers, F.expr("pending.passage = passage"), "left").drop("passage")

    def judged(review: Review) -> Review:
        options, positions = scorings[review["scoring_id"]], review["pending"]["positions"]
        if (found := verdicts_in(review["answer"])) is not None:
            review = with_verdicts(review, positions, found, options["threshold"])
        return _described(review, options) | {"pending": None}

    return _changed(joined, "answer", judged)


def with_corrected(scores: DataFrame, verdicts: DataFrame, scorings: Scorings) -> DataFrame:
    own = verdicts.where("decided_by = 'person'").groupBy(
        F.col("product_id").alias("product"), F.col("review_id").alias("id")
    )
    grades = own.agg(F.expr("collect_list(struct(text, grade)) AS grades"))
    same = F.expr("product_id <=> product AND review_id = id")
    joined = scores.join(grades, same, "left").drop("product", "id")

    def corrected(review: Review) -> Review:
        by_text = {each["text"]: each["grade"] for each in review["grades"]}
        return _described(with_corrections(review, by_text), scorings[review["scoring_id"]])

    return _changed(joined, "grades", corrected)


def _changed(rows: DataFrame, column: str, change: Callable[[Review], Review]) -> DataFrame:
    """Only the few rows that have a value in `column` become Python objects."""

    def work(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            has_one, kept = batch[column].is_valid(), batch.select(batch.schema.names[:-1])
            yield kept.filter(pc.invert(has_one))
            changed = [*map(change, batch.filter(has_one).to_pylist())]
            yield pa.RecordBatch.from_pylist(changed, kept.schema)

    return rows.mapInArrow(work, rows.drop(column).schema)


def _described(review: Review, options: Mapping[str, Any]) -> Review:
    if not options["interpret"]:
        return review
    from sasi_core.irony.annotation import described

    sentences = [
        each | described([each["text"]], [each["literal"]])[0]
        if each["is_sarcastic"] and each["markers"] is None
        else each
        for each in review["sentences"]
    ]
    return review | {"sentences": sentences}
