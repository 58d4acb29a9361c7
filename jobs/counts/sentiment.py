"""Sentiment as written, and as meant: with each flagged sentence taken for what it says."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DoubleType, StructField, StructType

from sasi_core.irony.sentiment import as_meant, polarity

SIDES = ("written", "meant")
BOTH = StructType([StructField(side, DoubleType()) for side in SIDES])
# PySpark's type hints leave out struct results, which it does support.
_pandas_udf: Any = F.pandas_udf
_TYPES = pa.string(), pa.string(), pa.bool_()


def with_sentiment(reviews: DataFrame) -> DataFrame:
    """Adds `sentiment_written` and `sentiment_meant` to rows that have scored `sentences`."""
    both = of_reviews(*(F.col(f"sentences.{x}") for x in ("text", "literal", "is_sarcastic")))
    return reviews.withColumns({f"sentiment_{side}": both[side] for side in SIDES})


def of_sentences(text: Column, literal: Column, flag: Column) -> Column:
    """A struct of `written` and `meant`, each from -1 to 1."""
    return _pandas_udf(_each, BOTH)(text, literal, flag)


def of_reviews(texts: Column, literals: Column, flags: Column) -> Column:
    """The same, averaged over each review's arrays; null for a review with no sentence."""
    return _pandas_udf(_means, BOTH)(texts, literals, flags)


def _each(texts: pd.Series, literals: pd.Series, flags: pd.Series) -> pd.DataFrame:
    return pd.DataFrame(_sides(*map(pa.array, (texts, literals, flags), _TYPES)))


def _means(texts: pd.Series, literals: pd.Series, flags: pd.Series) -> pd.DataFrame:
    lists = [*map(pa.array, (texts, literals, flags), map(pa.list_, _TYPES))]
    lengths = pc.list_value_length(lists[0]).fill_null(0).to_numpy()
    review, sizes = np.repeat(np.arange(len(texts)), lengths), np.where(lengths, lengths, np.nan)
    sides = _sides(*(each.flatten() for each in lists))
    return pd.DataFrame({x: np.bincount(review, sides[x], len(texts)) / sizes for x in SIDES})


def _sides(text: pa.Array, literal: pa.Array, flag: pa.Array) -> dict[str, np.ndarray]:
    written = np.asarray(polarity(text), dtype=np.float64)
    meant = as_meant(written, literal, flag.fill_null(False).to_numpy(zero_copy_only=False))
    return {"written": written, "meant": meant}
