"""A drawn sentence in its review, since sarcasm often shows only beside what was really meant."""

from collections import defaultdict

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_core.schema import NAME_COLUMNS
from sasi_jobs.runtime.versions import from_arrow, to_arrow

# Sentences on either side, and characters of each: a spreadsheet's cell holds 32,767.
_REACH, _LONGEST = 20, 700
_DRAWN = pa.schema(
    [("row", pa.int64()), ("product", pa.string()), ("review", pa.string()), ("at", pa.int32())]
)


def with_reviews(rows: list[dict], sentences: DataFrame) -> list[dict]:
    """Adds `in_review`: the title on a line of its own, then the text, with ⟦the sentence⟧."""
    keys = [[row[name] for row in rows] for name in ("product_id", "review_id", "position")]
    drawn = from_arrow(sentences.sparkSession, pa.table([range(len(rows)), *keys], _DRAWN))
    position = F.col("position")
    is_near = (
        F.col("product_id").eqNullSafe(F.col("product"))
        & (F.col("review_id") == F.col("review"))
        # One more than is shown, to know whether the review goes on.
        & ((F.abs(position - F.col("at")) <= _REACH + 1) | (position == 0))
    )
    near = sentences.join(F.broadcast(drawn), is_near, "inner")
    found = to_arrow(near.select("row", "position", F.substring("text", 1, _LONGEST + 1)))
    texts: dict[int, dict[int, str]] = defaultdict(dict)
    for row, place, text in zip(*found.to_pydict().values(), strict=True):
        texts[row][place] = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
    return [row | {"in_review": _marked(texts[n], row["position"])} for n, row in enumerate(rows)]


def _marked(texts: dict[int, str], at: int) -> str:
    def shown(place: int) -> str:
        if place == at:
            return f"⟦{texts[place]}⟧"
        return texts[place] if place == 0 or abs(place - at) <= _REACH else "…"

    body = " ".join(shown(place) for place in sorted(texts) if place)
    return f"{shown(0)}\n{body}".rstrip() if 0 in texts else body


def with_products(rows: list[dict], products: DataFrame) -> list[dict]:
    """The names help whoever labels, and let training tag the sentence as scoring did."""
    wanted = pa.array({row["product_id"] for row in rows}, pa.string())
    ids = from_arrow(products.sparkSession, pa.table({"product_id": wanted}))
    found = products.join(F.broadcast(ids), "product_id", "left_semi")
    named = to_arrow(found.select("product_id", "parent_id", *NAME_COLUMNS)).to_pylist()
    product_of = {product["product_id"]: product for product in named}
    return [row | product_of.get(row["product_id"], {}) for row in rows]
