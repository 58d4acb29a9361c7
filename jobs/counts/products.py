"""Product counts: how often reviews are sarcastic, against what their length and stars explain."""

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_core.schema import PRODUCT
from sasi_jobs.counts import tallies as tallying
from sasi_jobs.counts.families import family_names, with_family
from sasi_jobs.counts.reviews import COUNTS, SENTIMENTS
from sasi_jobs.counts.shrinkage import shrunk, with_priors
from sasi_jobs.counts.usual import USUAL, Usual
from sasi_jobs.runtime.versions import to_arrow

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
# These come from probabilities, not flags. They were added later, so a table has them last.
ESTIMATES = pa.schema(
    (name, pa.float64())
    for name in (
        *("expected_sarcastic_sentences", "expected_sarcastic_reviews"),
        *("usual_sarcastic_reviews", "estimated_excess"),
    )
)

Z_95 = 1.959964
_OF_CELLS = ("reviews", "sarcastic_reviews", "expected_sarcastic_reviews")
# By how much a review exceeds what is usual: in flags, for its length, and in its chance, for its
# length and stars. Of like reviews: how many have the value, its sum, the sum of its squares, and
# what is usual.
_EXCESSES = {
    "flags": ("reviews", "sarcastic_reviews", "sarcastic_reviews", "usual_flagged"),
    "wording": ("chances", "expected_sarcastic_reviews", "squares", "usual_for_stars"),
}


def product_counts(reviews: DataFrame, products: DataFrame) -> DataFrame:
    """`from_tallies` for summaries, which are read several times."""
    return from_tallies(tallying.tally(reviews), products)


def from_tallies(tallies: DataFrame, products: DataFrame) -> DataFrame:
    """PRODUCT_COUNTS, any further columns of `products`, and ESTIMATES, of each reviewed product.

    Reviews that name no product share one row with a null id, so that the rows add up.
    """
    sums = (F.sum(name).alias(name) for name in _OF_CELLS)
    cells = to_arrow(tallies.where("is_first").groupBy("band", "stars").agg(*sums)).to_pandas()
    compared = Usual(cells).added_to_tallies(tallies)
    counted = with_rates(_totals(compared, "product_id"), "product_id")
    named = with_family(counted, family_names(tallies, products))
    further = [name for name in products.columns if name not in PRODUCT_COUNTS.names]
    described = named.join(products, "product_id", "left")
    return described.select(*PRODUCT_COUNTS.names, *further, *ESTIMATES.names)


def count_by(reviews: DataFrame, key: str, **further: Column) -> DataFrame:
    """The sums, means and scoring ids of each `key`. `reviews` are summaries with `Usual`'s."""
    own = (value.alias(name) for name, value in further.items())
    like = reviews.groupBy(key, "scoring_id", *USUAL).agg(*tallying.sums(), *own)
    return _totals(like, key, *further)


def _totals(like: DataFrame, key: str, *further: str) -> DataFrame:
    """A row of `like` sums reviews of which the same is usual."""
    sums = {name: name for name in (*tallying.SUMS, *further)}
    sums["usual_sarcastic_reviews"] = "chances * usual_for_stars"
    sums["usual_flagged"] = "reviews * usual_flagged"
    for name, (count, total, squares, usual) in _EXCESSES.items():
        sums[f"{name}_sum"] = f"{total} - {count} * {usual}"
        sums[f"{name}_squares"] = f"{squares} - 2 * {usual} * {total} + {count} * pow({usual}, 2)"
    # In two steps: an aggregate that collects a set is not compiled, and sorts all of its rows.
    parts = like.groupBy(key, "scoring_id").agg(
        *(F.expr(f"sum({sql}) AS {name}") for name, sql in sums.items())
    )
    means = tallying.MEANS.items()
    totals = (
        *(f"sum({name}) AS {name}" for name in sums),
        *(f"try_divide(sum({name}_sum), sum({name}_count)) AS {mean}" for name, mean in means),
        "sort_array(collect_set(scoring_id)) AS scoring_ids",
    )
    return parts.groupBy(key).agg(*map(F.expr, totals))


def with_rates(counted: DataFrame, key: str) -> DataFrame:
    """Adds RATES, `estimated_excess` and the priors to the result of `count_by`. Reads it twice."""
    flagged, count = F.col("sarcastic_reviews"), F.col("reviews")
    expected = F.col("usual_flagged") / count
    low, high = wilson_interval(flagged, count)
    return with_priors(counted, key, list(_EXCESSES)).withColumns(
        {
            "rate": flagged / count,
            "rate_low": low,
            "rate_high": high,
            "rate_shrunk": expected + shrunk("flags"),
            "expected_rate": expected,
            "excess": shrunk("flags"),
            "estimated_excess": shrunk("wording"),
        }
    )


def wilson_interval(flagged: Column, count: Column) -> tuple[Column, Column]:
    """The 95% score interval of a share."""
    square = Z_95**2
    centre = (flagged + square / 2) / (count + square)
    half = Z_95 * F.sqrt(flagged * (1 - flagged / count) + square / 4) / (count + square)
    # Exact at the ends, where rounding would leave the share a hair outside its interval.
    low = F.when(flagged == 0, 0.0).otherwise(centre - half)
    return low, F.when(flagged == count, 1.0).otherwise(centre + half)
