"""Choosing scored sentences to label. Only the chosen few reach the driver.

Chance is a hash of each sentence's key, so a draw repeats under any partitioning.
"""

from collections.abc import Mapping, Sequence

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_jobs.labelling.keys import sheet_key
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.versions import from_arrow, to_arrow

_KEY = ("product_id", "review_id", "position")
# Candidates fetched per place on a teaching sheet, to leave room for spreading over products.
_SPARE = 5
_PRODUCT_SHARE = 0.1


def candidates(sentences: DataFrame, salt: str, skip: Sequence[str] = ()) -> DataFrame:
    """Flat scored sentences with their `lot` in the draw, less repeats of the texts to skip."""
    drawn = sentences.select(
        *_KEY,
        "text",
        "rating",
        "scoring_id",
        sheet_key("s", F.col("text")),
        F.coalesce("probability", F.lit(0.0)).alias("probability"),
        F.coalesce("is_sarcastic", F.lit(False)).alias("is_sarcastic"),
        F.xxhash64(F.lit(salt), *_KEY, "text").alias("lot"),
    )
    if not skip:
        return drawn
    skipped = from_arrow(sentences.sparkSession, pa.table({"skipped": list(skip)}))
    return drawn.join(F.broadcast(skipped), _wording("text") == _wording("skipped"), "left_anti")


def _wording(column: str) -> Column:
    return F.regexp_replace(F.lower(column), r"[^\p{L}\p{N}]+", "")


def draw_for_teaching(sentences: DataFrame, size: int) -> list[dict]:
    """Distinct sentences whose labels would teach a model most.

    A third lie just below the threshold and a third just above, where the model is unsure. The
    rest are any flagged ones, since a confident mistake costs the most precision.
    """
    flagged, probability = F.col("is_sarcastic"), F.col("probability")
    distinct = (
        sentences.where(_wording("text") != "")
        .groupBy(_wording("text"))
        .agg(F.max_by(F.struct(*sentences.columns), F.struct("probability", "lot")).alias("best"))
        .select("best.*")
    )
    with cached(distinct):
        queues = [
            _spread(to_arrow(frame.limit(_SPARE * size)).to_pylist(), size)
            for frame in (
                distinct.where(flagged).orderBy(probability, "lot"),
                distinct.where(~flagged).orderBy(probability.desc(), "lot"),
                distinct.where(flagged).orderBy("lot"),
            )
        ]
    chosen: dict[int, dict] = {}
    waiting = [iter(queue) for queue in queues]
    for _ in range(size):
        for queue in waiting:
            row = next((row for row in queue if row["lot"] not in chosen), None)
            if row and len(chosen) < size:
                chosen[row["lot"]] = row
    return list(chosen.values())


def _spread(rows: list[dict], size: int) -> list[dict]:
    """The same order, but with what one product has beyond its share moved to the back."""
    share = max(1, int(size / 3 * _PRODUCT_SHARE))
    seen: dict[str | None, int] = {}

    def turn(row: dict) -> int:
        seen[row["product_id"]] = seen.get(row["product_id"], -1) + 1
        return seen[row["product_id"]] // share

    return sorted(rows, key=turn)


def draw_as_the_paper(sentences: DataFrame, size: int) -> list[dict]:
    """Half `flagged` and half of the `rest`, or all there are of either."""
    stratum = F.when(F.col("is_sarcastic"), "flagged").otherwise("rest")
    with cached(sentences.withColumn("stratum", stratum)) as eligible:
        sizes = {row[0]: row[1] for row in eligible.groupBy("stratum").count().collect()}
        return _sample(eligible, sizes, {"flagged": size // 2, "rest": size - size // 2})


def _sample(
    sentences: DataFrame, sizes: Mapping[str, int], places: Mapping[str, int]
) -> list[dict]:
    """A simple random sample of each `stratum`, each row with the sizes that weigh it."""
    rows = []
    for stratum in (name for name in sizes if sizes[name]):
        sample = sentences.where(F.col("stratum") == stratum).orderBy("lot").limit(places[stratum])
        weighing = {"stratum_size": sizes[stratum], "population": sum(sizes.values())}
        rows += [row | weighing for row in to_arrow(sample).to_pylist()]
    return rows
