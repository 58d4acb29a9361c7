"""Scores reviews into Parquet files that the Python workers write themselves.

Handing a row per sentence back to the JVM for it to write costs more than scoring does. Here only
a short row per review goes back.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_core import schema
from sasi_core.models.model import Model
from sasi_jobs.analytics.families import review_link
from sasi_jobs.analytics.reviews import COUNTS, SENTIMENTS
from sasi_jobs.scoring import in_chunks, worker_columns
from sasi_jobs.session import spark_schema
from sasi_jobs.shipping import ship

_OWN = ("product_id", "rating")
_SUMMARY = pa.schema(
    [
        *(schema.REVIEW.field(name) for name in _OWN),
        *((name, pa.int64()) for name in (*COUNTS, "link")),
    ]
)
_CHUNKS_PER_ROW_GROUP = 8
# Looking for repeats, or for the least and greatest, among texts and scores only costs time.
_REPEATING = [*schema.FLAT_SENTENCE.names[:4], "position", "model_id", "scoring_id"]


@contextmanager
def written_by_workers(reviews: DataFrame, model: Model, folder: str) -> Iterator[DataFrame]:
    """Yields what products are counted from. Computing it writes the sentences to `folder`.

    The executors must share that path. A task that runs again replaces its own file, so retries and
    speculation double nothing.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    yield _summaries_of_writing(reviews, model, folder)
    for partial in Path(folder).glob(".part-*.partial"):  # left by killed tasks
        partial.unlink(missing_ok=True)
    if not any(Path(folder).glob("part-*")):
        pq.write_table(schema.FLAT_SENTENCE.empty_table(), Path(folder, "part-00000.parquet"))


def _summaries_of_writing(reviews: DataFrame, model: Model, folder: str) -> DataFrame:
    parcel = ship(reviews.sparkSession, model)

    def score(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        chunks = in_chunks(batches)
        if (first := next(chunks, None)) is None:
            return
        opened = parcel.open()
        with _Part(Path(folder, f"part-{first['part'][0].as_py():05}.parquet")) as part:
            for chunk in chain([first], chunks):
                sentences, review_of = opened.score_chunk(chunk)
                part.add(sentences)
                yield from _summaries(chunk, sentences, review_of, opened.threshold).to_batches()

    length = F.length(F.concat_ws(" ", "title", "text"))
    # Not the task's number, which may differ when a later stage computes a lost partition again.
    further = {"part": F.spark_partition_id(), "link": review_link(F.col("content_hash"), length)}
    given = worker_columns(reviews.withColumns(further), list(further))
    summaries = given.mapInArrow(score, spark_schema(_SUMMARY))
    unknown = {name: F.lit(None).cast("double") for name in SENTIMENTS}
    return summaries.withColumns({"scoring_id": F.lit(model.scoring_id), **unknown})


def _summaries(
    reviews: pa.Table, sentences: pa.Table, review_of: np.ndarray, threshold: float
) -> pa.Table:
    """Of the reviews that have a sentence, as only those are in the files."""
    counted = (
        slice(None),
        sentences["is_sarcastic"].to_numpy(),
        sentences["text_probability"].to_numpy() >= threshold,
    )
    counts = [np.bincount(review_of[rows], minlength=len(reviews)) for rows in counted]
    columns = [*reviews.select(_OWN).columns, *counts, reviews["link"]]
    return pa.table(columns, _SUMMARY).filter(counts[0] > 0)


class _Part:
    """One task's file. It is hidden until it is whole."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
        self._waiting: list[pa.Table] = []
        self._writer = pq.ParquetWriter(
            self._partial,
            schema.FLAT_SENTENCE,
            use_dictionary=_REPEATING,
            write_statistics=[*_REPEATING, "probability", "is_sarcastic"],
        )

    def add(self, sentences: pa.Table) -> None:
        self._waiting.append(sentences)
        if len(self._waiting) == _CHUNKS_PER_ROW_GROUP:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            self._writer.write_table(pa.concat_tables(self._waiting))
            self._waiting.clear()

    def __enter__(self) -> "_Part":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            with self._writer:
                if failure is None:
                    self._flush()
            if failure is None:
                self._partial.replace(self._path)
        finally:
            self._partial.unlink(missing_ok=True)
