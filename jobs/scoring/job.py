"""The stateless job: reviews in, a folder of plain Parquet out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from sasi_core.models.base.model import Model
from sasi_jobs.counts.products import from_tallies
from sasi_jobs.counts.reviews import IS_SCORED, summaries
from sasi_jobs.counts.tallies import SUMS, tally
from sasi_jobs.ingest.reading import Inputs, read_inputs
from sasi_jobs.io import storage
from sasi_jobs.results import Scored, ScoreResult
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.caching import cached
from sasi_jobs.scoring.folder import PRODUCTS, REJECTED, VERDICTS, read_sentences, write_marker
from sasi_jobs.scoring.judge import asking
from sasi_jobs.scoring.judge.deciding import with_answers
from sasi_jobs.scoring.judge.judge import Judge, require_url
from sasi_jobs.scoring.judge.pending import passages
from sasi_jobs.scoring.judge.verdicts import VerdictFolder
from sasi_jobs.scoring.transform import flatten, score_flat, score_nested, with_names
from sasi_jobs.settings import Settings

_TOTALS = ("reviews", "sentences", "sarcastic_reviews", "sarcastic_sentences")


def score(
    spark: SparkSession,
    reviews: Sequence[str] | DataFrame,
    products: str | DataFrame | None,
    model: Model,
    folder: str,
    settings: Settings,
    out: str | None = None,
) -> ScoreResult:
    """Fills an empty folder, such as `replacing_folder` gives. A judge's answers stay in `out`."""
    judge, verdicts = open_judge(spark, out or folder, settings)
    model = model.judged_by(settings.judge or None)
    if judge and not verdicts.exists():
        judge.prepare()
    with read_inputs(spark, reviews, products, settings) as inputs:
        named = with_names(inputs.reviews, inputs.products)
        with (
            progress.stage(f"Scoring {inputs.counts.kept:,} reviews", spark),
            _sentences(named, model, judge, verdicts) as sentences,
        ):
            # Spark's own writer, which reaches every store and commits one attempt of each task.
            sentences.write.parquet(storage.spark_uri(folder), mode="overwrite")
        with progress.stage("Counting per product", spark):
            thresholds = {model.scoring_id: model.threshold}
            summarised = summaries(read_sentences(spark, folder), thresholds)
            scored = _write_products(summarised, inputs.products, folder)
        _write_rejected(inputs, folder)
    result: ScoreResult = {
        **inputs.summary(),
        "scored": scored,
        "model": {
            "method": model.method,
            "model_id": model.model_id,
            "scoring_id": model.scoring_id,
            "threshold": model.threshold,
            "screen": model.screen,
            "judge": model.judge,
        },
    }
    if judge:
        result["judge"] = judge.counts
    write_marker(folder, result)
    return result


def open_judge(
    spark: SparkSession, folder: str, settings: Settings
) -> tuple[Judge | None, VerdictFolder]:
    """For the scores in this folder."""
    require_url(settings)
    place, call = storage.join(folder, VERDICTS), asking.on_an_executor(spark)
    judge = Judge(settings.judge, settings, place, call=call) if settings.judge else None
    return judge, VerdictFolder(spark, place)


@contextmanager
def _sentences(
    reviews: DataFrame, model: Model, judge: Judge | None, verdicts: VerdictFolder
) -> Iterator[DataFrame]:
    if not judge:
        yield score_flat(reviews, model)
        return
    with cached(score_nested(reviews, model, ()), on_disk=True) as scores:
        asking.ask(judge, passages(scores), verdicts)
        yield flatten(with_answers(scores, verdicts.read(), {model.scoring_id: model.options}))


def _write_products(reviews: DataFrame, products: DataFrame, folder: str) -> Scored:
    with cached(reviews, on_disk=True), cached(tally(reviews)) as tallies:
        counts = from_tallies(tallies, products)
        counts.write.parquet(storage.spark_uri(storage.join(folder, PRODUCTS)))
        totals = reviews.select(
            *(
                F.expr(f"coalesce(sum({SUMS[name]}) FILTER (WHERE {IS_SCORED}), 0) AS {name}")
                for name in _TOTALS
            ),
            F.expr(f"count_if(NOT {IS_SCORED}) AS other_language_reviews"),
        )
        return cast(Scored, totals.collect()[0].asDict())


def _write_rejected(inputs: Inputs, folder: str) -> None:
    uri, rejected = storage.join(folder, REJECTED), inputs.rejected.drop("product_id", "review_id")
    if inputs.counts.rejected or inputs.product_totals.rejected:
        rejected.hint("rebalance").sortWithinPartitions("source", "line").write.parquet(
            storage.spark_uri(uri)
        )
        return
    # An empty table needs no Spark job.
    empty = pa.BufferOutputStream()
    pq.write_table(to_arrow_schema(rejected.schema).empty_table(), empty)
    storage.write_bytes(storage.join(uri, "part-00000.parquet"), empty.getvalue().to_pybytes())
