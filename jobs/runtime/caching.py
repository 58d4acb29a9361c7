"""Keeps a frame that is read more than once, for as long as a block runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from pyspark import StorageLevel
from pyspark.sql import DataFrame


@contextmanager
def cached(frame: DataFrame, *, on_disk: bool = False) -> Iterator[DataFrame]:
    """Not a checkpoint: what a lost executor held must be computable again.

    `on_disk` is for frames that grow with the corpus, so that the heap does not.
    """
    try:
        yield frame.persist(StorageLevel.DISK_ONLY) if on_disk else frame.persist()
    finally:
        frame.unpersist()
