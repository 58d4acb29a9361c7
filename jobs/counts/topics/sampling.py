"""The bounded samples of text that topics are found in. Chance is a hash, so a draw repeats."""

import math
from collections.abc import Sequence

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_jobs.counts.topics.complaints import from_complaints
from sasi_jobs.counts.topics.discovery import MIN_PASSAGES, discover
from sasi_jobs.counts.topics.terms import Topic, singular
from sasi_jobs.runtime.versions import to_arrow

MAX_PASSAGES, MAX_SENTENCES, MAX_LENGTH = 10_000, 40_000, 1000
# With fewer sentences of bad reviews than this, all reviews stand for the ordinary.
_ENOUGH_BAD = 2000


def find_topics(
    flagged: DataFrame, scores: DataFrame, cells: pd.DataFrame, names: Sequence[str]
) -> list[Topic]:
    """`scores` are nested or flat, and `cells` count their sentences by `stars`."""
    if not (total := cells["sarcastic_sentences"].sum()):
        return []
    said = flagged.dropna(subset="about").groupBy("about").count().orderBy(F.desc("count"), "about")
    complaints = {row[0]: row[1] for row in said.take(MAX_PASSAGES)}
    judged = from_complaints(complaints, names)
    if total - sum(complaints.values()) < max(MIN_PASSAGES, total / 2):
        return judged
    flagged = flagged.where("about IS NULL")
    size = cells["sentences"][cells["stars"] <= 2].sum()
    if size >= _ENOUGH_BAD:
        scores = scores.where(F.round("rating") <= 2)
    else:
        size = cells["sentences"].sum()
    drawn = scores.where(F.pmod(F.xxhash64("review_id"), math.ceil(size / MAX_SENTENCES)) == 0)
    text = F.explode("sentences.text") if "sentences" in scores.columns else F.col("text")
    passages = _sample(flagged.select(F.col("passage").alias("text")), MAX_PASSAGES)
    found = discover(passages, _sample(drawn.select(text.alias("text")), MAX_SENTENCES), names)
    known = {singular(term) for topic in judged for term in topic.terms}
    return judged + [topic for topic in found if topic.terms[0] not in known]


def _sample(texts: DataFrame, most: int) -> list[str]:
    distinct = texts.select(F.substring("text", 1, MAX_LENGTH).alias("text")).distinct()
    return to_arrow(distinct.orderBy(F.xxhash64("text")).limit(most))["text"].to_pylist()
