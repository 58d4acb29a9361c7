"""The public records and their types. Spark's schemas are derived from these."""

import pyarrow as pa

REVIEW = pa.schema(
    [
        ("review_id", pa.string()),
        ("product_id", pa.string()),
        ("rating", pa.float64()),
        ("date", pa.date32()),
        ("title", pa.string()),
        ("text", pa.string()),
        ("product_title", pa.string()),
        ("reviewer_id", pa.string()),
        ("updated_at", pa.timestamp("us", tz="UTC")),
        # A thumb up or down, which is not a rating.
        ("recommended", pa.bool_()),
        # ISO 639-1. Unknown is scored as English; any other language is not scored.
        ("language", pa.string()),
        ("attributes", pa.map_(pa.string(), pa.string())),
    ]
)

PRODUCT = pa.schema(
    [
        ("product_id", pa.string()),
        ("parent_id", pa.string()),
        ("product_title", pa.string()),
        ("brand", pa.string()),
        ("author", pa.string()),
        ("category", pa.string()),
        ("price", pa.float64()),
        ("currency", pa.string()),
        ("price_date", pa.date32()),
    ]
)

# The product's columns that name tags are made from, and so the only ones that change a score.
NAME_COLUMNS = ("product_title", "brand", "author", "category")

# Null unless the sentence was flagged and interpreted.
INTERPRETATION = pa.schema(
    [
        ("literal", pa.string()),
        ("strategy", pa.string()),
        ("markers", pa.list_(pa.string())),
        ("incongruity", pa.string()),
    ]
)

SCORED_SENTENCE = pa.schema(
    [
        ("position", pa.int32()),
        ("text", pa.string()),
        ("score", pa.float64()),
        ("probability", pa.float64()),
        ("text_probability", pa.float64()),
        ("is_sarcastic", pa.bool_()),
        *INTERPRETATION,
        # `irony` or `snark`. Null unless the sentence was flagged by a model that can tell.
        ("kind", pa.string()),
        # `model`, `judge` or `person`. Null if the sentence was not scored.
        ("decided_by", pa.string()),
        # The complaint, in a few words. Only the judge gives it.
        ("about", pa.string()),
    ]
)

SCORED_REVIEW = pa.schema(
    [
        *(REVIEW.field(name) for name in ("review_id", "product_id", "date", "rating")),
        ("probability", pa.float64()),
        ("is_sarcastic", pa.bool_()),
        ("model_id", pa.string()),
        ("scoring_id", pa.string()),
        ("sentences", pa.list_(pa.struct(list(SCORED_SENTENCE)))),
        REVIEW.field("language"),
    ]
)

FLAT_SENTENCE = pa.schema(
    [
        *(REVIEW.field(name) for name in ("review_id", "product_id", "date", "rating")),
        *list(SCORED_SENTENCE)[:-3],
        *(SCORED_REVIEW.field(name) for name in ("model_id", "scoring_id")),
        # Last, for programs that read the other columns by their places.
        SCORED_SENTENCE.field("kind"),
        REVIEW.field("language"),
        *(SCORED_SENTENCE.field(name) for name in ("decided_by", "about")),
    ]
)
