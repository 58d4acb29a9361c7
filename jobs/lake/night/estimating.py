"""What a job would ask of the judge, for a dry run."""

import math

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_core.models.base.model import Model
from sasi_jobs.lake.night.judge import waiting
from sasi_jobs.lake.night.score import scored
from sasi_jobs.lake.tables.joins import join_on_key
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.schema import KEY
from sasi_jobs.results import JudgeCounts
from sasi_jobs.runtime import progress
from sasi_jobs.scoring.judge.asking import needed
from sasi_jobs.scoring.judge.pending import passages

# Of more reviews than this, a sample is screened.
_MOST_SCREENED = 20_000


def judges_work(
    lake: Lake, model: Model, due: DataFrame | None, products: DataFrame | None = None
) -> JudgeCounts:
    """For the reviews that are `due` and those that wait. `products` are the changed ones."""
    earlier = waiting(lake, str(model.judge))
    if due is None or not (count := due.count()):
        return needed(passages(earlier), lake.verdicts)
    known = lake.products.read()
    if products is not None:
        unchanged = known.join(products, "product_id", "anti")
        known = products.unionByName(unchanged, allowMissingColumns=True)
    step = math.ceil(count / _MOST_SCREENED)
    # By the text, so that the copies of a review stay together.
    sample = due.where(F.pmod(F.xxhash64("title", "text"), step) == 0)
    with progress.stage("Screening for the judge", lake.spark):
        new = needed(passages(scored(lake, sample, count // step, model, known)), lake.verdicts)
        total = needed(passages(join_on_key(earlier, due.select(*KEY), "anti")), lake.verdicts)
    total["reused"] += step * new["reused"]
    total["pending"] += step * new["pending"]
    total["tokens"] += step * new["tokens"]
    return total
