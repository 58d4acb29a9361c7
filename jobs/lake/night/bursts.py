"""Products whose reviews of one run are far more sarcastic than their earlier ones."""

from typing import Any

import pandas as pd
from pyspark.sql import functions as F

from sasi_jobs.counts import tallies
from sasi_jobs.counts.changes import FIGURES, chances_of_change, sides
from sasi_jobs.counts.reviews import scored_only, summaries
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.night.count import read_tallies
from sasi_jobs.runtime.versions import to_arrow

# Of nights with no burst, the share that may name one. Low, since it is asked every night.
FALSE_ALARMS = 0.01
MIN_FLAGGED = 3
# A shorter history, as a new product has, is filled up with usual reviews.
MIN_HISTORY = 50
_MOST_TESTED, _MOST_NAMED = 5000, 5


def find_bursts(job: Job) -> list[dict[str, Any]]:
    """The clearest first, and one for a family. Needs `product_counts` to be up to date."""
    lake, run_id = job.lake, job.id
    # Another model or threshold is meant to score differently.
    is_alike = F.col("scoring_id") == F.lit(lake.manifest.current)
    new = scored_only(lake.scores.read()).where(is_alike & (F.col("run_id") == run_id))
    after = summaries(new, {}).groupBy("product_id").agg(*tallies.sums())
    held = read_tallies(lake, job.tallies).where(is_alike).groupBy("product_id")
    whole = held.agg(*(F.sum(name).alias(f"all_{name}") for name in (*FIGURES, "squares")))
    sums = after.join(whole, "product_id", "inner").selectExpr(
        "product_id",
        *(f"coalesce({name}, 0) AS after_{name}" for name in FIGURES),
        *(f"greatest(all_{name} - coalesce({name}, 0), 0) AS before_{name}" for name in FIGURES),
        "reviews AS after_usual",
        "all_reviews - reviews AS before_usual",
        "all_squares AS squares",
    )
    counts = lake.product_counts.read()
    # All are comparisons, though only those with enough flags can be bursts.
    tonight = sums.selectExpr(
        "count(*) AS comparisons",
        "sum(after_reviews) AS new",
        "sum(after_expected_sarcastic_reviews) AS of_new",
    )
    in_all = counts.selectExpr("sum(reviews) AS held", "sum(expected_sarcastic_reviews) AS of_held")
    # Without tonight's, or a large burst would be its own measure.
    usual = "greatest(try_divide(of_held - of_new, held - new), 0) AS usual"
    tested = sums.crossJoin(F.broadcast(tonight.crossJoin(in_all).selectExpr("comparisons", usual)))
    names = counts.select("product_id", "family_id", "product_title")
    likely = tested.where(F.col("after_sarcastic_reviews") >= MIN_FLAGGED).join(names, "product_id")
    leading = likely.orderBy(F.desc("after_sarcastic_reviews"), "product_id").limit(_MOST_TESTED)
    return _clear_ones(to_arrow(leading).to_pandas())


def _clear_ones(sums: pd.DataFrame) -> list[dict[str, Any]]:
    lacking = (MIN_HISTORY - sums["before_reviews"]).clip(lower=0)
    filled = sums.copy()
    filled["before_usual"] += lacking
    filled["before_expected_sarcastic_reviews"] += lacking * sums["usual"]
    # They are taken to vary as the product's own reviews do.
    own = sums["before_expected_sarcastic_reviews"] + sums["after_expected_sarcastic_reviews"]
    filled["squares"] *= 1 + lacking * sums["usual"] / own
    sums = sums.assign(p_value=chances_of_change(filled)[0] * sums["comparisons"])
    found = sums[sums["p_value"] < FALSE_ALARMS].sort_values(["p_value", "product_id"])
    return [
        {name: row[name] for name in ("product_id", "family_id", "product_title", "p_value")}
        | sides(row)
        for row in found.drop_duplicates("family_id").head(_MOST_NAMED).to_dict("records")
    ]
