"""The `key` of a sheet's row. It leads back to a sentence, whatever a spreadsheet does to the ids
and the text."""

import hashlib
import re

from pyspark.sql import Column
from pyspark.sql import functions as F

# `r` marks a row that stands for its whole review, and `s` one that is only its sentence.
KEY_FORM = re.compile(r"([rs])([0-9a-f]{12})x([0-9a-f]{6})")


def review_key() -> Column:
    ids = F.concat_ws("\x1f", F.coalesce("product_id", F.lit("")), "review_id")
    return F.substring(F.sha2(ids, 256), 1, 12)


def sheet_key(kind: str, text: Column) -> Column:
    own = F.substring(F.sha2(text, 256), 1, 6)
    return F.concat(F.lit(kind), review_key(), F.lit("x"), own).alias("key")


def sentence_key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]
