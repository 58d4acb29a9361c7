"""The lake's tables, by name. `product_counts` is defined where it is computed."""

import pyarrow as pa

from sasi_core.schema import PRODUCT, REVIEW, SCORED_REVIEW
from sasi_jobs.counts.products import PRODUCT_COUNTS
from sasi_jobs.counts.reviews import COUNTS, SENTIMENTS

KEY = ("product_id", "review_id")

# read = new + edited + unchanged + duplicate + rejected
ROW_COUNTS = ("read", "new", "edited", "unchanged", "duplicate", "rejected")
STORE_COUNTS = (*ROW_COUNTS, "removed", "products_changed")
RUN_COUNTS = (*STORE_COUNTS, "scored", "sentences", "sarcastic_sentences")

_TIME = pa.timestamp("us", tz="UTC")
_ATTRIBUTES = ("attributes", pa.map_(pa.string(), pa.string()))
_PRICE = pa.struct(
    [
        *(PRODUCT.field(name) for name in ("price", "currency", "price_date")),
        ("recorded_on", pa.date32()),
    ]
)
_SUMMARY = pa.struct(
    [
        *((name, pa.int64()) for name in COUNTS),
        *((name, pa.float64()) for name in SENTIMENTS),
        ("link", pa.int64()),
    ]
)

TABLES = {
    "reviews": pa.schema(
        [
            *REVIEW,
            ("content_hash", pa.string()),
            ("replaced_hashes", pa.list_(pa.string())),
            ("run_id", pa.string()),
        ]
    ),
    "scores": pa.schema(
        [
            *SCORED_REVIEW,
            ("summary", _SUMMARY),
            ("content_hash", pa.string()),
            ("names_hash", pa.int64()),
            ("run_id", pa.string()),
        ]
    ),
    "products": pa.schema([*PRODUCT, _ATTRIBUTES, ("price_history", pa.list_(_PRICE))]),
    "product_counts": pa.schema([*PRODUCT_COUNTS, _ATTRIBUTES, ("scores_version", pa.int64())]),
    "rejected": pa.schema(
        [
            ("source", pa.string()),
            ("line", pa.int64()),
            ("reason", pa.string()),
            ("raw", pa.string()),
            ("run_id", pa.string()),
            *(REVIEW.field(name) for name in KEY),
        ]
    ),
    "erased": pa.schema(
        [
            *(REVIEW.field(name) for name in KEY),
            ("every_product", pa.bool_()),
            # What the review is known by if it comes back under another id.
            ("text_hash", pa.string()),
            REVIEW.field("date"),
        ]
    ),
    "runs": pa.schema(
        [
            ("run_id", pa.string()),
            ("command", pa.string()),
            ("started_at", _TIME),
            ("finished_at", _TIME),
            ("outcome", pa.string()),
            ("error", pa.string()),
            ("inputs", pa.list_(pa.string())),
            ("settings", pa.string()),
            ("model_id", pa.string()),
            ("scoring_id", pa.string()),
            *((name, pa.int64()) for name in RUN_COUNTS),
            # A `Checkpoint` as JSON, which is what `sasi undo` goes back to.
            ("before", pa.string()),
        ]
    ),
}
