"""Labelled sentences in their reviews, since a sentence is scored in its company."""

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_core.evaluation.groups import text_key
from sasi_core.examples import TARGETS
from sasi_core.judge.verdicts import LEAST_SARCASTIC_GRADE, PROBABILITIES
from sasi_core.models.teaching import LABEL
from sasi_core.schema import NAME_COLUMNS
from sasi_core.text.sentences import split_reviews
from sasi_jobs.runtime.versions import from_arrow, to_arrow
from sasi_jobs.scoring.transform import with_names

_READ = ("review_id", "title", "text", "rating", "recommended", *NAME_COLUMNS)
# The driver scores them. People's corrections come first.
_MOST_REVIEWS = 20_000


def of_seed(seed: pa.Table, reviews: DataFrame, products: DataFrame) -> tuple[pa.Table, pa.Table]:
    """The reviews that the seed's `review_id`s lead to, and the sentences that are in none."""
    seed = seed.append_column("target", pa.array(TARGETS[seed["label"].to_numpy()]))
    seed = seed.sort_by([("text", "ascending"), ("label", "ascending")])
    ids = from_arrow(reviews.sparkSession, seed.select(["review_id"]).drop_null())
    named = with_names(reviews.join(F.broadcast(ids), "review_id", "semi"), products)
    found = _collected(named.select(*(name for name in _READ if name in named.columns)))
    sentences, owners = split_reviews(found), found["review_id"].to_pylist()
    texts = sentences.texts.to_arrow().to_pylist()
    row_of = {(owners[n], text_key(x)): n for n, x in zip(sentences.row_of, texts, strict=True)}
    labels: list[list[dict]] = [[] for _ in owners]
    lone = []
    for number, row in enumerate(seed.to_pylist()):
        if (place := row_of.get((row["review_id"], text_key(row["text"])))) is None:
            lone.append(number)
        else:
            labels[place].append({"text": row["text"], "target": row["target"], "is_fair": False})
    found = found.append_column("labels", pa.array(labels, pa.list_(LABEL)))
    wanted = pa.array([bool(own) for own in labels], pa.bool_())
    return found.filter(wanted), seed.take(pa.array(lone, pa.int64())).drop_columns("title")


def of_verdicts(verdicts: DataFrame, reviews: DataFrame, products: DataFrame) -> pa.Table:
    """Each English review with a verdict, once."""
    chances = ", ".join(f"{chance}D" for _, chance in sorted(PROBABILITIES.items()))
    is_fair = "decided_by = 'judge'"
    target = (
        f"if({is_fair}, get(array({chances}), grade - 1), double(grade >= {LEAST_SARCASTIC_GRADE}))"
    )
    label = f"struct(text, {target} AS target, {is_fair} AS is_fair)"
    own = F.col("product_id").alias("product"), F.col("review_id").alias("id")
    graded = verdicts.dropna(subset="grade").groupBy(*own)
    labels = graded.agg(F.expr(f"sort_array(collect_set({label})) AS labels"))
    english = with_names(reviews.where("coalesce(language = 'en', true)"), products)
    read = english.join(labels, F.expr("product_id <=> product AND review_id = id"), "inner")
    copies = read.select(*_READ, "labels").groupBy("title", "text")
    distinct = copies.agg(F.max(F.struct(_is_corrected(), *_READ, "labels")).alias("one"))
    return _collected(distinct.select("one.*"), F.desc("is_corrected")).drop_columns("is_corrected")


def _is_corrected() -> Column:
    return F.expr("exists(labels, each -> NOT each.is_fair) AS is_corrected")


def _collected(reviews: DataFrame, *first: Column) -> pa.Table:
    order = *first, F.xxhash64("review_id", "text", *NAME_COLUMNS)
    return to_arrow(reviews.orderBy(*order).limit(_MOST_REVIEWS))
