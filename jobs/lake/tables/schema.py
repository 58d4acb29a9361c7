"""The lake's tables, by name. `product_counts` is defined where it is computed."""

import pyarrow as pa

from sasi_core.schema import PRODUCT, REVIEW, SCORED_REVIEW
from sasi_jobs.counts.products import ESTIMATES, PRODUCT_COUNTS
from sasi_jobs.counts.reviews import COUNTS, SENTIMENTS
from sasi_jobs.scoring.judge.pending import PENDING
from sasi_jobs.scoring.judge.verdicts import VERDICT

KEY = ("product_id", "review_id")

# read = new + edited + unchanged + duplicate + rejected + stars_only
ROW_COUNTS = ("read", "new", "edited", "unchanged", "duplicate", "rejected", "stars_only")
STORE_COUNTS = (*ROW_COUNTS, "removed", "products_changed")
RUN_COUNTS = (*STORE_COUNTS, "scored", "sentences", "sarcastic_sentences")

# These follow all the columns of format 1, so that a new table is like a migrated one.
ADDED = ("recommended", "language", "attributes")

_TIME = pa.timestamp("us", tz="UTC")
# The stamp of the job that wrote the row. Null if that was before the lake had format 3.
_WRITTEN_BY = ("written_by", pa.string())
_ATTRIBUTES = REVIEW.field("attributes")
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


def _of_format_1(schema: pa.Schema) -> list[pa.Field]:
    return [field for field in schema if field.name not in ADDED]


TABLES = {
    "reviews": pa.schema(
        [
            *_of_format_1(REVIEW),
            ("content_hash", pa.string()),
            ("replaced_hashes", pa.list_(pa.string())),
            ("run_id", pa.string()),
            *(REVIEW.field(name) for name in ADDED),
            # The id that its file gives it, where an earlier sasi gave it another.
            ("known_as", pa.string()),
            # Of the source that it was read by. Null if it came before lakes kept their sources.
            ("feed", pa.string()),
            _WRITTEN_BY,
        ]
    ),
    "scores": pa.schema(
        [
            *_of_format_1(SCORED_REVIEW),
            ("summary", _SUMMARY),
            ("content_hash", pa.string()),
            ("names_hash", pa.int64()),
            ("run_id", pa.string()),
            REVIEW.field("language"),
            _WRITTEN_BY,
            PENDING,
        ]
    ),
    "verdicts": VERDICT,
    "products": pa.schema(
        [*PRODUCT, _ATTRIBUTES, ("price_history", pa.list_(_PRICE)), _WRITTEN_BY]
    ),
    "product_counts": pa.schema(
        [*PRODUCT_COUNTS, _ATTRIBUTES, ("scores_version", pa.int64()), *ESTIMATES]
    ),
    "rejected": pa.schema(
        [
            ("source", pa.string()),
            ("line", pa.int64()),
            ("reason", pa.string()),
            ("raw", pa.string()),
            ("run_id", pa.string()),
            *(REVIEW.field(name) for name in KEY),
            _WRITTEN_BY,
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
            # The `State` that a job which succeeded has left, as JSON.
            ("state", pa.string()),
        ]
    ),
}
KEYS: dict[str, tuple[str, ...]] = {
    "reviews": KEY,
    "scores": KEY,
    "verdicts": (*KEY, "text", "passage", "sentence"),
    "products": ("product_id",),
    "rejected": ("source", "line", "reason", "raw"),
}
# The rows that jobs have replaced in those tables, each with the stamp that it was `replaced_by`.
PASTS = {name: f"_undo/{name}" for name in KEYS}
for _name, _past in PASTS.items():
    TABLES[_past] = TABLES[_name].append(pa.field("replaced_by", pa.string()))
    KEYS[_past] = (*KEYS[_name], "replaced_by")
KEYS["erased"] = tuple(TABLES["erased"].names)
