"""Each family's most sarcastic sentences."""

from collections import defaultdict
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

QUOTES_PER_FAMILY = 3
MAX_QUOTE_LENGTH = 300


def with_quotes(families: pa.Table, scores: DataFrame) -> list[dict[str, Any]]:
    """The rows of `families`, each with `quotes` from nested or flat scores with a `family_id`."""
    if not families.num_rows:
        return []
    wanted = F.broadcast(scores.sparkSession.createDataFrame(families.select(["family_id"])))
    if "sentences" in scores.columns:
        flagged = F.filter("sentences", lambda sentence: sentence["is_sarcastic"])
        scores = scores.select("family_id", "rating", "date", F.inline(flagged))
    sentences = scores.where("is_sarcastic").join(wanted, "family_id", "left_semi")
    # Variants repeat a review, and so do people. The first field of the struct picks the copy.
    best = F.max(F.struct("probability", "rating", "date", "literal")).alias("best")
    distinct = (
        sentences.groupBy("family_id", "text").agg(best).select("family_id", "text", "best.*")
    )
    place = F.row_number().over(
        Window.partitionBy("family_id").orderBy(F.desc("probability"), "text")
    )
    leading = distinct.withColumn("place", place).where(F.col("place") <= QUOTES_PER_FAMILY)
    cut = {name: F.substring(name, 1, MAX_QUOTE_LENGTH + 1) for name in ("text", "literal")}
    quotes = defaultdict(list)
    for quote in leading.withColumns(cut).toArrow().sort_by("place").drop(["place"]).to_pylist():
        for name in cut:
            if len(quote[name] or "") > MAX_QUOTE_LENGTH:
                quote[name] = quote[name][: MAX_QUOTE_LENGTH - 1] + "…"
        quotes[quote.pop("family_id")].append(quote)
    return [row | {"quotes": quotes[row["family_id"]]} for row in families.to_pylist()]
