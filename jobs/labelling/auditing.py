"""Draws whole reviews for an audit, and has the judge read them if there is one."""

from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_core.evaluation.audits import LEAST_CHANCE, priority_weights
from sasi_core.judge.passages import excerpt, likely_share
from sasi_jobs.counts.families import with_leaders
from sasi_jobs.counts.reviews import scored_only, summaries
from sasi_jobs.labelling.context import with_products
from sasi_jobs.labelling.sheet import LONGEST_CELL, shuffled, write_audit
from sasi_jobs.results import LabelResult
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.versions import from_arrow, to_arrow
from sasi_jobs.scoring.judge import asking
from sasi_jobs.scoring.judge.judge import Judge
from sasi_jobs.scoring.judge.verdicts import Verdicts
from sasi_jobs.scoring.transform import flatten

Row = dict[str, Any]

_DRAWN = pa.schema([("row", pa.int64()), ("product", pa.string()), ("id", pa.string())])
_PASSAGE = pa.schema(
    [
        *((name, pa.string()) for name in ("product_id", "review_id", "passage", "product")),
        *((name, pa.float64()) for name in ("rating", "priority")),
        ("tokens", pa.int32()),
        ("texts", pa.list_(pa.string())),
    ]
)


def audit(
    source: str,
    scores: DataFrame,
    products: DataFrame,
    out: str,
    *,
    size: int,
    salt: str = "",
    judge: tuple[Judge, Verdicts] | None = None,
) -> LabelResult:
    """`scores` are nested or flat."""
    with progress.stage("Drawing reviews", scores.sparkSession):
        if not (rows := shuffled(draw(scores, size, salt))):
            raise InputError(f"{source}: there is no scored review.")
        rows = with_products(_with_sentences(rows, scores), products)
    if judge:
        rows = _judged(rows, products, *judge)
    write_audit([row | _wording(row["sentences"]) for row in rows], out)
    flagged = sum(row["flags"] > 0 for row in rows)
    result: LabelResult = {"out": out, "draw": "audit", "reviews": len(rows), "flagged": flagged}
    if judge:
        result["judge"] = judge[0].counts
    return result


def draw(scores: DataFrame, size: int, salt: str) -> list[Row]:
    """Distinct reviews, in proportion to the root of their chance: Neyman's allocation."""
    distinct = with_leaders(scored_only(summaries(scores, {}))).where("is_first")
    lot = F.xxhash64(F.lit(salt), "product_id", "review_id")
    sized = distinct.select(
        *("product_id", "review_id", "rating", "scoring_id", "chance", "probability"),
        F.col("sarcastic_sentences").alias("flags"),
        F.sqrt(F.greatest("chance", F.lit(LEAST_CHANCE))).alias("size"),
        lot.alias("lot"),
    ).withColumn("place", (F.shiftrightunsigned("lot", 11) + 1) / 2**53 / F.col("size"))
    with cached(sized, on_disk=True):
        population, mean = sized.selectExpr("count(*)", "avg(chance)").collect()[0]
        rows = to_arrow(sized.orderBy("place").limit(size + 1)).to_pylist()
    next_lot = rows.pop()["place"] if len(rows) > size else np.inf
    weights = priority_weights(np.array([row["size"] for row in rows]), next_lot)
    return [
        row
        | {"population": population, "drawn": len(rows), "mean_per_million": round(1e6 * mean)}
        | {"weight_per_thousand": round(1000 * weight)}
        | {"per_million": round(1e6 * (row["chance"] or 0))}
        | {"highest_per_million": round(1e6 * (row["probability"] or 0))}
        for row, weight in zip(rows, weights, strict=True)
    ]


def _with_sentences(rows: list[Row], scores: DataFrame) -> list[Row]:
    keys = [[row[name] for row in rows] for name in ("product_id", "review_id")]
    drawn = from_arrow(scores.sparkSession, pa.table([range(len(rows)), *keys], _DRAWN))
    flat = flatten(scores) if "sentences" in scores.columns else scores
    found = flat.join(
        F.broadcast(drawn), F.expr("product_id <=> product AND review_id = id"), "inner"
    )
    table = to_arrow(found.select("row", "position", "text", "probability", "text_probability"))
    rows = [row | {"sentences": []} for row in rows]
    for sentence in table.sort_by("position").to_pylist():
        rows[sentence["row"]]["sentences"].append(sentence)
    return rows


def _wording(sentences: list[Row]) -> Row:
    title, text = (
        " ".join(each["text"] for each in sentences if (each["position"] == 0) == is_title)
        for is_title in (True, False)
    )
    return {"title": title[:LONGEST_CELL], "text": text[:LONGEST_CELL] or "-" * (not title)}


def _judged(rows: list[Row], products: DataFrame, judge: Judge, verdicts: Verdicts) -> list[Row]:
    """From the top, so that those which a budget reaches are still a sample."""
    keys, passages = [], []
    for number, row in enumerate(rows):
        part = excerpt({"product_title": None} | row, screen=0)
        keys.append(part.passage.key(judge.model) if part else None)
        if part:
            own = {"passage": keys[-1], "product": part.passage.product, "priority": -number}
            passages.append(
                row | own | {"tokens": likely_share(part.passage), "texts": part.passage.sentences}
            )
    asked = from_arrow(products.sparkSession, pa.Table.from_pylist(passages, _PASSAGE))
    asking.ask(judge, asked, verdicts)
    answered = verdicts.read().join(asked.select("passage"), "passage", "semi")
    grades = {x[0]: x[1] for x in answered.groupBy("passage").agg(F.max("grade")).collect()}
    return [
        row | ({"label": str(grades[key]), "read_by": judge.model} if grades.get(key) else {})
        for row, key in zip(rows, keys, strict=True)
    ]
