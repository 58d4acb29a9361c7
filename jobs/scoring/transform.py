"""Scoring on Spark: one `mapInArrow` over reviews, with no shuffle of sentences."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from sasi_core import schema
from sasi_core.models.base.model import Model
from sasi_core.models.loading import load_model
from sasi_core.text.sentences import chunks
from sasi_jobs.errors import SetupError, root_cause
from sasi_jobs.ingest.dataframes import with_roles
from sasi_jobs.runtime.session import spark_schema
from sasi_jobs.runtime.versions import SPARK_ERRORS
from sasi_jobs.scoring.judge.pending import PENDING, pending_of
from sasi_jobs.scoring.shipping import ship

_READ = (
    *("review_id", "product_id", "date", "rating", "recommended", "language", "title", "text"),
    *schema.NAME_COLUMNS,
)


def with_names(reviews: DataFrame, products: DataFrame) -> DataFrame:
    """Adds the columns that name tags are made from. The product's title beats the review's."""
    names = products.select("product_id", F.struct(*schema.NAME_COLUMNS).alias("names"))
    own = {name: F.col(name) for name in schema.NAME_COLUMNS if name in reviews.columns}
    return reviews.join(names, "product_id", "left").select(
        *(name for name in reviews.columns if name not in own),
        *(
            F.coalesce(F.col("names")[name], own.get(name, F.lit(None))).alias(name)
            for name in schema.NAME_COLUMNS
        ),
    )


def score_reviews(
    dataframe: DataFrame,
    model: Model | str | Path,
    *,
    keep: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
) -> DataFrame:
    """A row per review with its scored sentences, and the input columns named in `keep`.

    Columns are found as the command line finds them, and `columns` is its `--column`.
    """
    reviews = with_roles(dataframe, _READ, columns or {}, keep)
    local = model.judged_by(None) if isinstance(model, Model) else load_model(model)
    return score_nested(reviews, local, keep)


def score_nested(dataframe: DataFrame, model: Model, keep: Sequence[str]) -> DataFrame:
    """The same for reviews that have our columns. A model with a judge adds `pending`."""
    handle, judge = ship(dataframe.sparkSession, model), model.judge
    inputs = worker_columns(dataframe, keep)
    keep = [name for name in keep if name not in schema.SCORED_REVIEW.names]

    def score(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for reviews in in_chunks(batches):
            scored = handle.open().score_reviews(reviews)
            for name in keep:
                scored = scored.append_column(reviews.field(name), reviews[name])
            if judge:
                scored = scored.append_column(PENDING, pending_of(scored, reviews, judge))
            yield from scored.to_batches()

    fields = [*spark_schema(schema.SCORED_REVIEW), *(inputs.schema[name] for name in keep)]
    fields += spark_schema(pa.schema([PENDING] if judge else []))
    return inputs.mapInArrow(score, StructType(fields))


def score_flat(dataframe: DataFrame, model: Model) -> DataFrame:
    """A row per sentence, straight from the workers."""
    handle = ship(dataframe.sparkSession, model)
    # Constant columns are added in the JVM, where they cost nothing to pass along.
    constants = {"model_id": F.lit(model.model_id), "scoring_id": F.lit(model.scoring_id)}
    fields = {field.name: field for field in spark_schema(schema.FLAT_SENTENCE)}
    empty = ["about", *(() if model.interpret else schema.INTERPRETATION.names)]
    constants |= {name: F.lit(None).cast(fields[name].dataType) for name in empty}
    constants["decided_by"] = _by_the_model()
    sent = [name for name in fields if name not in constants]

    def score(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for reviews in in_chunks(batches):
            yield from handle.open().score_flat(reviews).select(sent).to_batches()

    scored = worker_columns(dataframe).mapInArrow(
        score, StructType([fields[name] for name in sent])
    )
    return scored.withColumns(constants).select(*fields)


def require_workers(spark: SparkSession, model: Model) -> None:
    """Scores one sentence, so that a job which could not finish stops before any change."""
    probe = spark.range(1, numPartitions=1).selectExpr(
        "'Oh great, it broke.' AS text", "1D AS rating", "'Kettle' AS product_title"
    )
    try:
        score_nested(probe, model, ()).select("model_id").collect()
    except SPARK_ERRORS as error:
        raise SetupError(
            f"Spark's workers cannot score, so nothing was changed: {root_cause(error)}\n"
            "They need the driver's Python and its packages. `sasi doctor` checks them."
        ) from error


def flatten(scored: DataFrame) -> DataFrame:
    """From a row per review to a row per sentence."""
    own = [name for name in schema.FLAT_SENTENCE.names if name not in schema.SCORED_SENTENCE.names]
    return with_decider(scored.select(*own, F.inline("sentences"))).select(
        *schema.FLAT_SENTENCE.names
    )


def with_decider(sentences: DataFrame) -> DataFrame:
    """Scores of earlier formats do not say who decided."""
    return sentences.withColumn("decided_by", F.coalesce("decided_by", _by_the_model()))


def _by_the_model() -> Column:
    return F.when(F.col("probability").isNotNull(), "model")


def in_chunks(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    for batch in batches:
        if batch.num_rows:
            yield from chunks(pa.Table.from_batches([batch]))


def worker_columns(reviews: DataFrame, keep: Sequence[str] = ()) -> DataFrame:
    """Only what the workers read, in the types that they expect."""
    types = {field.name: field.dataType.simpleString() for field in spark_schema(schema.REVIEW)}
    given = dict(reviews.dtypes)
    return reviews.select(
        *(
            # Spark would cut a timestamp to the session's day; the worker takes the UTC day.
            F.col(name)
            if (name, given[name]) == ("date", "timestamp")
            else F.expr(f"try_cast({name} AS {types.get(name, 'string')}) AS {name}")
            for name in _READ
            if name in given
        ),
        *(name for name in keep if name not in _READ),
    )
