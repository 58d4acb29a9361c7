"""One short row per scored review, from nested or flat scores. All counting starts here."""

from collections.abc import Mapping

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_core.models.base.chance import review_chance
from sasi_jobs.counts.families import may_be_counter, review_link

KEY = ("review_id", "product_id", "date", "rating", "scoring_id")
COUNTS = ("sentences", "sarcastic_sentences", "text_sarcastic_sentences")
SENTIMENTS = ("sentiment_written", "sentiment_meant")
# A review's summed probabilities, and the chance that any of its sentences is sarcastic, with and
# without sight of the rating.
_CHANCE_FROM = {"chance": "probability", "text_chance": "text_probability"}
CHANCES = ("expected_sarcastic_sentences", *_CHANCE_FROM)
# An unknown language is taken for English. Only the judge scores the others.
IS_SCORED = "(coalesce(language = 'en', true) OR probability IS NOT NULL)"


def is_scored() -> Column:
    return F.expr(IS_SCORED)


def scored_only(scores: DataFrame) -> DataFrame:
    return scores.where(is_scored()) if "language" in scores.columns else scores


def summaries(scores: DataFrame, thresholds: Mapping[str, float]) -> DataFrame:
    """KEY, COUNTS, SENTIMENTS, CHANCES, `link`, `probability` and `language` of each review.

    `thresholds` is by scoring id.
    """
    if "language" not in scores.columns:
        scores = scores.withColumn("language", F.lit(None).cast("string"))
    if "sentences" not in scores.columns:
        return _of_flat(scores, thresholds)
    if "summary" in scores.columns:  # The lake keeps them.
        return scores.select(*KEY, "summary.*", *_chances(), "probability", "language")
    has_reading = F.exists("sentences.markers", lambda markers: markers.isNotNull()) | F.exists(
        "sentences.literal", lambda literal: literal.isNotNull()
    )
    counters, interpreted = _need_for_text(scores, has_reading)
    counted = summary_columns(thresholds, interpreted, counters)
    return scores.select(*KEY, *counted, *_chances(), "probability", "language")


def _chances() -> list[Column]:
    found = [F.expr("aggregate(sentences.probability, 0D, (sum, p) -> sum + p)").alias(CHANCES[0])]
    for name, column in _CHANCE_FROM.items():
        highest = F.expr(f"coalesce(array_max(sentences.{column}), 0D)")
        none = F.expr(f"aggregate(sentences.{column}, 1D, (none, p) -> none * (1 - p))")
        found.append(review_chance(highest, none).alias(name))
    return found


def summary_columns(
    thresholds: Mapping[str, float], interpreted: list[str], counters: bool = True
) -> list[Column]:
    """COUNTS, SENTIMENTS and `link`, given the scoring ids that were interpreted.

    The lake stores these, so a change to any of them is a change to its format.
    """
    threshold = _threshold(thresholds)
    texts = F.col("sentences.text")
    content = F.array_join(texts, " ") if counters else F.lit("")
    sentiments = [F.lit(None).cast("double")] * 2
    if interpreted:
        from sasi_jobs.counts.sentiment import of_reviews

        both = of_reviews(texts, F.col("sentences.literal"), F.col("sentences.is_sarcastic"))
        sentiments = [_if_scored_by(interpreted, both[side]) for side in ("written", "meant")]
    counts = [
        F.size(F.array_compact("sentences.probability")),
        F.size(F.filter("sentences.is_sarcastic", lambda flagged: flagged)),
        F.size(F.filter("sentences.text_probability", lambda value: value >= threshold)),
    ]
    return [
        *(count.cast("long").alias(name) for count, name in zip(counts, COUNTS, strict=True)),
        *(value.alias(name) for value, name in zip(sentiments, SENTIMENTS, strict=True)),
        review_link(F.xxhash64(content), F.length(content)).alias("link"),
    ]


def _of_flat(flat: DataFrame, thresholds: Mapping[str, float]) -> DataFrame:
    has_reading = F.col("markers").isNotNull() | F.col("literal").isNotNull()
    # Every review has its title or its first sentence here; the others would repeat its id.
    telling = flat.where((F.col("position") <= 1) | F.col("is_sarcastic"))
    counters, interpreted = _need_for_text(telling, has_reading)
    text = F.col("text") if counters else F.lit("")
    sentiments = [F.lit(None).cast("double")] * 2
    if interpreted:
        from sasi_jobs.counts.sentiment import of_sentences

        both = of_sentences(F.col("text"), F.col("literal"), F.col("is_sarcastic"))
        flat = flat.withColumn("sentiment", both)
        sentiments = [
            _if_scored_by(interpreted, F.avg(f"sentiment.{side}")) for side in ("written", "meant")
        ]
    reviews = flat.groupBy(*KEY, "language").agg(
        F.count("probability").alias("sentences"),
        F.count_if("is_sarcastic").alias("sarcastic_sentences"),
        F.count_if(F.col("text_probability") >= _threshold(thresholds)).alias(COUNTS[2]),
        *(value.alias(name) for value, name in zip(sentiments, SENTIMENTS, strict=True)),
        F.sum("probability").alias(CHANCES[0]),
        F.max("probability").alias("probability"),
        *(
            review_chance(F.max(column), F.product(1 - F.col(column))).alias(name)
            for name, column in _CHANCE_FROM.items()
        ),
        F.bit_xor(F.xxhash64("position", text)).alias("content_hash"),
        F.sum(F.length(text)).alias("content_length"),
    )
    link = review_link(F.col("content_hash"), F.col("content_length"))
    return reviews.select(
        *KEY, *COUNTS, *SENTIMENTS, link.alias("link"), *CHANCES, "probability", "language"
    )


def _need_for_text(scores: DataFrame, has_reading: Column) -> tuple[bool, list[str]]:
    """Whether any id may be a counter, and the scoring ids that were interpreted.

    Text is most of the bytes on disk, and only these two cases need it.
    """
    found = scores.select(
        may_be_counter().alias("counter"), F.when(has_reading, F.col("scoring_id")).alias("read")
    )
    cases = found.where(F.col("counter") | F.col("read").isNotNull()).distinct().collect()
    return any(case.counter for case in cases), sorted({case.read for case in cases} - {None})


def _threshold(thresholds: Mapping[str, float]) -> Column:
    threshold = F.lit(None).cast("double")
    for scoring_id, value in thresholds.items():
        threshold = F.when(F.col("scoring_id") == scoring_id, float(value)).otherwise(threshold)
    return threshold


def _if_scored_by(scoring_ids: list[str], value: Column) -> Column:
    return F.when(F.col("scoring_id").isin(scoring_ids), value)
