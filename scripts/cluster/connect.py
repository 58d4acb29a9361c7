"""Check that `score_reviews` on a Spark Connect server gives what the model gives in process."""

import argparse
import sys
from pathlib import Path

import harness
import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
from harness import LOOPBACK, SAMPLE, SPARK_HOME
from pyspark.sql import SparkSession

from sasi_core import load_model
from sasi_core.models.loading import DEFAULT_MODEL
from sasi_jobs import score_reviews

COLUMNS = ["review_id", "product_id", "rating", "title", "text"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", nargs="?", help="a Parquet file; default: the bundled sample")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    given = parser.parse_args()
    reviews = pq.read_table(given.reviews) if given.reviews else read_sample()
    reviews = reviews.select(COLUMNS)
    model = load_model(given.model)
    with harness.workspace() as folder:
        pq.write_table(reviews, folder / "reviews.parquet")
        (port,) = harness.free_ports(1)
        log = folder / "server.log"
        with harness.running(server_command(port), log, PYSPARK_PYTHON=sys.executable) as server:
            harness.wait_until(lambda: harness.listening(port), "the Connect server", server)
            spark = SparkSession.builder.remote(f"sc://{LOOPBACK}:{port}").create()
            try:
                frame = spark.read.parquet(str(folder / "reviews.parquet")).repartition(3)
                scored = score_reviews(frame, model).toArrow()
            finally:
                spark.stop()
        harness.require_same(scored, model.score_reviews(reviews))


def read_sample() -> pa.Table:
    return pyarrow.json.read_json(SAMPLE / "reviews.jsonl")


def server_command(port: int) -> list[str | Path]:
    return [
        SPARK_HOME / "bin" / "spark-submit",
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *("--master", "local[2]", "--driver-memory", "2g"),
        *("--conf", f"spark.connect.grpc.binding.address={LOOPBACK}"),
        *("--conf", f"spark.connect.grpc.binding.port={port}"),
        *("--conf", "spark.ui.enabled=false"),
        "spark-internal",
    ]


if __name__ == "__main__":
    main()
