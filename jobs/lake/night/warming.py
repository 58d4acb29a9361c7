"""Gets Delta and the workers ready on the side, while the night's files are being read."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from sasi_core.models.base.model import Model
from sasi_jobs.lake import models
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.table import Table
from sasi_jobs.scoring.transform import require_workers


@contextmanager
def warming(lake: Lake, chosen: Model | None) -> Iterator[Callable[[], None]]:
    """Yields the check that the workers can score.

    A first query of a table replays its log, on one core, and Delta keeps the result. Whatever
    fails there is left for the job itself to meet and report.
    """
    pool = ThreadPoolExecutor(2)
    probe = pool.submit(lambda: require_workers(lake.spark, chosen or models.resolve(lake, None)))
    for table in (lake.runs, lake.reviews, lake.products, lake.scores, lake.product_counts):
        pool.submit(_open, table)
    try:
        yield probe.result
    finally:
        pool.shutdown(cancel_futures=True)


def _open(table: Table) -> None:
    if table.exists():
        table.read().selectExpr("1").take(1)
