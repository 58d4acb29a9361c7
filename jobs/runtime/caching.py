"""Keeps a frame that is read more than once, for as long as a block runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from sasi_jobs.runtime.session import with_options
from sasi_jobs.runtime.versions import is_connect

# Unless these hold, Spark clones the session for each cached plan. Over Connect, each clone keeps
# a copy of our models' files on the server's disk.
_IN_THE_SAME_SESSION = {
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",
    "spark.sql.sources.bucketing.autoBucketedScan.enabled": "false",
}


@contextmanager
def cached(frame: DataFrame, *, on_disk: bool = False) -> Iterator[DataFrame]:
    """Not a checkpoint: what a lost executor held must be computable again.

    `on_disk` is for frames that grow with the corpus, so that the heap does not.
    """
    is_kept = persist(frame, on_disk=on_disk)
    try:
        yield frame
    finally:
        if is_kept:
            frame.unpersist()


def persist(frame: DataFrame, *, on_disk: bool = False) -> bool:
    """False where there is no cache, as on Databricks' serverless. Each use then computes it."""
    spark = frame.sparkSession
    try:
        with with_options(spark, _IN_THE_SAME_SESSION if is_connect(spark) else {}):
            frame.persist(StorageLevel.DISK_ONLY if on_disk else StorageLevel.MEMORY_AND_DISK_DESER)
    except PySparkException as error:
        if "NOT_SUPPORTED_WITH_SERVERLESS" not in str(error):
            raise
        return False
    return True
