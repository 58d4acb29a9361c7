"""The column `pending` of scores: the passage of a review that waits for the judge."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from sasi_core.judge.passages import LONGEST_SENTENCE, SCREEN, excerpt, likely_share

PENDING = pa.field(
    "pending",
    pa.struct(
        [
            ("passage", pa.string()),
            ("product", pa.string()),
            ("positions", pa.list_(pa.int32())),
            ("priority", pa.float64()),
            ("tokens", pa.int32()),
        ]
    ),
)
IS_PENDING = "pending.passage IS NOT NULL"


def pending_of(scored: pa.Table, reviews: pa.Table, judge: str) -> pa.Array:
    """Of the local model's scores for those reviews."""
    sentences = pc.list_flatten(scored["sentences"])
    chances = (pc.struct_field(sentences, name) for name in ("probability", "text_probability"))
    passes = pc.greater_equal(pc.max_element_wise(*chances), SCREEN).fill_null(True)
    rows = np.unique(pc.list_parent_indices(scored["sentences"]).filter(passes))
    passed = scored.select(["rating", "sentences"]).take(rows).to_pylist()
    titles = reviews["product_title"].take(rows).to_pylist()
    found: list[dict[str, Any] | None] = [None] * len(scored)
    for row, review, title in zip(rows, passed, titles, strict=True):
        if part := excerpt(review | {"product_title": title}):
            found[row] = {
                "passage": part.passage.key(judge),
                "product": part.passage.product,
                "positions": part.positions,
                "priority": part.priority,
                "tokens": likely_share(part.passage),
            }
    return pa.array(found, PENDING.type)


def passages(scores: DataFrame) -> DataFrame:
    """Of each review that waits: its key, `pending`'s fields, `rating` and the `texts` to send."""
    sent = "filter(sentences, each -> array_contains(pending.positions, each.position))"
    texts = f"transform({sent}, each -> left(each.text, {LONGEST_SENTENCE})) AS texts"
    waiting = scores.where(IS_PENDING)
    return waiting.selectExpr("product_id", "review_id", "rating", "pending.*", texts)
