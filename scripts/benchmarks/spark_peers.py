"""Times `sasi score` beside its floor and its Spark ML peer, warm and in one session.

All read and de-duplicate with the same code, and write a row per sentence to Parquet.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import commands
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.feature import HashingTF, NGram, RegexTokenizer, SQLTransformer
from pyspark.ml.functions import vector_to_array
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sasi_core import load_model
from sasi_core.models.base.model import Model
from sasi_jobs.ingest.reading import read_inputs
from sasi_jobs.ingest.small_tables import read_table
from sasi_jobs.io import storage
from sasi_jobs.runtime.session import spark_session
from sasi_jobs.scoring.job import score
from sasi_jobs.settings import Settings

SAMPLE = files("sasi_core") / "data" / "sample" / "reviews.jsonl"
SENTENCE_END = r"(?<=[.!?])\s+"
COLUMNS = ("review_id", "product_id", "date", "rating", "position", "text")

# Takes the reviews to read and the folder to write.
Job = Callable[[str, str], object]


def compare(reviews: str, products: str) -> dict[str, dict[str, Any]]:
    """The median, and every round. Taking turns spreads a drift in the machine's speed over all."""
    settings = Settings(master="local[2]")
    with spark_session(settings) as spark:
        contenders = jobs(spark, products, settings)
        # The JVM goes on compiling Spark's own code through the first few jobs.
        for name in ("hybrid", "spark_ml", "hybrid"):
            timed(contenders[name], reviews)
        rounds: dict[str, list[float]] = {name: [] for name in contenders}
        for name, job in [*contenders.items()] * commands.ROUNDS:
            timed(job, str(SAMPLE))  # A worker holds one model at a time.
            rounds[name].append(timed(job, reviews))
    return {name: commands.median_of(own) for name, own in rounds.items()}


def jobs(spark: SparkSession, products: str, settings: Settings) -> dict[str, Job]:
    """Loading our model and fitting the peer's are not timed."""

    def peer(transform: Callable[[DataFrame], DataFrame], reviews: str, out: str) -> None:
        with read_inputs(spark, [reviews], products, settings) as inputs:
            transform(regex_split(inputs.reviews)).write.parquet(storage.spark_uri(out))

    def ours(model: Model, reviews: str, out: str) -> None:
        score(spark, [reviews], products, model, out, settings)

    seed = read_table(str(files("sasi_core") / "data/seed/goods.tsv"), {}, [])
    examples = spark.createDataFrame(seed).selectExpr("text", "double(int(label) >= 3) AS label")
    return {name: partial(ours, load_model(name)) for name in ("hybrid", "cascade")} | {
        "interpret": partial(ours, load_model("cascade", interpret=True)),
        "floor": partial(peer, lambda sentences: sentences),
        "spark_ml": partial(peer, partial(classify, fit_spark_ml(examples))),
    }


def timed(job: Job, reviews: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        job(reviews, str(Path(folder, "out")))
        return time.perf_counter() - started


def regex_split(reviews: DataFrame) -> DataFrame:
    body = F.coalesce(F.split("text", SENTENCE_END), F.array())
    sentences = F.posexplode(F.concat(F.array("title"), body)).alias("position", "text")
    return reviews.select(*COLUMNS[:4], sentences).where(F.col("text").isNotNull())


def fit_spark_ml(examples: DataFrame) -> PipelineModel:
    stages = [
        RegexTokenizer(inputCol="text", outputCol="words", pattern=r"\W+"),
        NGram(n=2, inputCol="words", outputCol="bigrams"),
        SQLTransformer(statement="SELECT *, concat(words, bigrams) AS terms FROM __THIS__"),
        HashingTF(inputCol="terms", outputCol="features"),
        LogisticRegression(maxIter=10, regParam=0.01),
    ]
    return Pipeline(stages=stages).fit(examples)


def classify(pipeline: PipelineModel, sentences: DataFrame) -> DataFrame:
    probability = vector_to_array(F.col("probability"))[1].alias("probability")
    return pipeline.transform(sentences).select(*COLUMNS, probability)
