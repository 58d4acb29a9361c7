"""Product counts: how often reviews are sarcastic, against what their length explains."""

from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_core.schema import PRODUCT
from sasi_jobs.counts.families import chained, family_names, parent_links, with_family
from sasi_jobs.counts.reviews import COUNTS, SENTIMENTS

RATES = ("rate", "rate_low", "rate_high", "rate_shrunk", "expected_rate", "excess")

PRODUCT_COUNTS = pa.schema(
    [
        *PRODUCT,
        ("family_id", pa.string()),
        ("reviews", pa.int64()),
        ("mean_rating", pa.float64()),
        *((name, pa.int64()) for name in (*COUNTS, "sarcastic_reviews")),
        *((name, pa.float64()) for name in (*RATES, *SENTIMENTS)),
        ("scoring_ids", pa.list_(pa.string())),
    ]
)

# The most sentences of each band of length; longer reviews are one more band.
LENGTH_BANDS = (1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 100)
# A rate is shrunk as if the product had this many more reviews, sarcastic at the expected rate.
PRIOR_REVIEWS = 50
Z_95 = 1.959964
_MEANS = {"rating": "mean_rating", **{name: name for name in SENTIMENTS}}


@dataclass(frozen=True)
class Baseline:
    """What must be known of the whole corpus before any product can be counted."""

    families: dict[str, str]
    # By band of length, the share of distinct reviews with a flagged sentence.
    rates: dict[int, float]


def product_counts(reviews: DataFrame, products: DataFrame) -> DataFrame:
    """PRODUCT_COUNTS, then any further columns of `products`, for each product with a review.

    `reviews` are summaries, and are read twice. Those that name no product share one row with a
    null id, so that the rows add up.
    """
    baseline = find_baseline(reviews, products)
    counted = count_by(reviews, "product_id", baseline.rates)
    described = with_family(counted, baseline.families).join(products, "product_id", "left")
    further = [name for name in products.columns if name not in PRODUCT_COUNTS.names]
    return described.select(*PRODUCT_COUNTS.names, *further)


def find_baseline(reviews: DataFrame, products: DataFrame) -> Baseline:
    """Families and rates by length both group a review's copies, so one query finds both."""
    copies = reviews.select(
        "link",
        "product_id",
        length_band().alias("band"),
        (F.col("sarcastic_sentences") > 0).alias("flagged"),
    ).unionByName(parent_links(products), allowMissingColumns=True)
    # A review is counted at its first copy, which is a flagged one if there is any.
    cells = chained(copies, F.desc("flagged")).groupBy(
        "previous", "linked", F.when(F.col("is_first"), F.col("band")).alias("band")
    )
    table = cells.agg(F.count("*").alias("reviews"), F.count_if("flagged").alias("hits")).toArrow()
    bands = table.filter(table["band"].is_valid()).to_pylist()
    rates = {band["band"]: band["hits"] / band["reviews"] for band in bands}
    return Baseline(family_names(table), rates)


def count_by(reviews: DataFrame, key: str, rates: dict[int, float], **further: Column) -> DataFrame:
    """The counts, rates, sentiments and scoring ids of each `key`, and any `further` sums."""
    sums = {
        "reviews": "count(*)",
        "sarcastic_reviews": "count_if(sarcastic_sentences > 0)",
        **{name: f"sum({name})" for name in COUNTS},
        **{f"{name}_{part}": f"{part}({name})" for name in _MEANS for part in ("sum", "count")},
    }
    # In two steps: an aggregate that collects a set is not compiled, and sorts all of its rows.
    parts = reviews.groupBy(key, "scoring_id").agg(
        *(F.expr(f"{sql} AS {name}") for name, sql in sums.items()),
        F.sum(by_length(rates)).alias("expected"),
        *(value.alias(name) for name, value in further.items()),
    )
    summed = ("reviews", "sarcastic_reviews", *COUNTS, *further)
    totals = (
        *(f"sum({name}) AS {name}" for name in summed),
        *(f"try_divide(sum({n}_sum), sum({n}_count)) AS {mean}" for n, mean in _MEANS.items()),
        "sum(expected) / sum(reviews) AS expected_rate",
        "sort_array(collect_set(scoring_id)) AS scoring_ids",
    )
    return _with_rates(parts.groupBy(key).agg(*map(F.expr, totals)))


def _with_rates(counted: DataFrame) -> DataFrame:
    flagged, count, expected = map(F.col, ("sarcastic_reviews", "reviews", "expected_rate"))
    shrunk = (flagged + PRIOR_REVIEWS * expected) / (count + PRIOR_REVIEWS)
    low, high = wilson_interval(flagged, count)
    return counted.withColumns(
        {
            "rate": flagged / count,
            "rate_low": low,
            "rate_high": high,
            "rate_shrunk": shrunk,
            "excess": shrunk - expected,
        }
    )


def length_band() -> Column:
    """The index in LENGTH_BANDS of a review's length."""
    # One SQL string: built call by call, this is some hundred round trips to the JVM.
    cases = " ".join(f"WHEN sentences <= {top} THEN {i}" for i, top in enumerate(LENGTH_BANDS))
    return F.expr(f"CASE {cases} ELSE {len(LENGTH_BANDS)} END")


def by_length(rates: dict[int, float]) -> Column:
    """The rate of a review's band of length."""
    values = ", ".join(f"{rates.get(band, 0.0)!r}D" for band in range(len(LENGTH_BANDS) + 1))
    return F.get(F.expr(f"array({values})"), length_band())


def wilson_interval(flagged: Column, count: Column) -> tuple[Column, Column]:
    """The 95% score interval of a share."""
    square = Z_95**2
    centre = (flagged + square / 2) / (count + square)
    half = Z_95 * F.sqrt(flagged * (1 - flagged / count) + square / 4) / (count + square)
    # Exact at the ends, where rounding would leave the share a hair outside its interval.
    low = F.when(flagged == 0, 0.0).otherwise(centre - half)
    return low, F.when(flagged == count, 1.0).otherwise(centre + half)
