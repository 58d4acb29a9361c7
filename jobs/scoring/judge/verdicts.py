"""The table of verdicts: a row for each sentence that the judge or a person has read."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from sasi_core.judge.wire import Answers, Verdict
from sasi_core.schema import REVIEW
from sasi_jobs.io import storage
from sasi_jobs.runtime.session import spark_schema
from sasi_jobs.runtime.versions import from_arrow

VERDICT = pa.schema(
    [
        *(REVIEW.field(name) for name in ("product_id", "review_id")),
        ("text", pa.string()),
        ("decided_by", pa.string()),
        # From 1, not sarcastic, to 5. Null where the judge would not answer.
        ("grade", pa.int32()),
        *((name, pa.string()) for name in ("kind", "literal", "about")),
        # Only of the judge: its model, the key of the passage, and the sentence's place in that.
        ("judge", pa.string()),
        ("passage", pa.string()),
        ("sentence", pa.int32()),
        # The stamp of the job. An undo takes back only rows that have one, and so no paid answer.
        ("written_by", pa.string()),
    ]
)
ANSWER = "collect_list(struct(sentence, grade, kind, literal, about)) AS answer"


class Verdicts(Protocol):
    def read(self) -> DataFrame: ...

    def append(self, rows: DataFrame) -> None: ...


class VerdictFolder:
    """Plain Parquet, for scores that have no lake."""

    def __init__(self, spark: SparkSession, uri: str) -> None:
        self._spark, self._uri = spark, uri

    def exists(self) -> bool:
        return any(name.endswith(".parquet") for name in storage.list_names(self._uri))

    def read(self) -> DataFrame:
        if not self.exists():
            return from_arrow(self._spark, VERDICT.empty_table())
        reader = self._spark.read.schema(spark_schema(VERDICT)).option(
            "pathGlobFilter", "*.parquet"
        )
        return reader.parquet(storage.spark_read_uri(self._uri))

    def append(self, rows: DataFrame) -> None:
        rows.write.parquet(storage.spark_uri(self._uri), mode="append")


def rows_of(answers: Answers, asked: Mapping[str, Mapping[str, Any]], judge: str) -> pa.Table:
    """`asked` has, by the same keys, rows of `pending.passages`."""

    def rows(passage: Mapping[str, Any], verdicts: list[Verdict] | None) -> Iterator[dict]:
        listed = {verdict.sentence: verdict.model_dump() for verdict in verdicts or ()}
        unlisted = {"grade": None if verdicts is None else 1}
        for number, text in enumerate(passage["texts"]):
            own = {"text": text, "decided_by": "judge", "judge": judge, "sentence": number}
            yield {**passage, **own, **listed.get(number, unlisted)}

    found = [row for key, verdicts in answers.items() for row in rows(asked[key], verdicts)]
    return pa.Table.from_pylist(found, VERDICT)


def verdicts_in(answer: Sequence[Mapping[str, Any]]) -> list[Verdict] | None:
    """Of a passage's `ANSWER`. None if it was refused."""
    if any(row["grade"] is None for row in answer):
        return None
    return [Verdict(**row) for row in answer if row["grade"] > 1]
