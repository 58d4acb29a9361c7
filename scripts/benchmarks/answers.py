"""How steady the ranking is, and how often shuffled dates name a mover: answers.py LAKE..."""

import sys

import numpy as np
import pandas as pd
from pyspark.sql import SparkSession

from sasi_jobs import Settings
from sasi_jobs.counts import usual
from sasi_jobs.counts.families import family_names, with_family, with_leaders
from sasi_jobs.counts.products import count_by, with_rates
from sasi_jobs.counts.ranking import MIN_REVIEWS
from sasi_jobs.counts.reviews import scored_only, summaries
from sasi_jobs.lake.reading import read_for_report
from sasi_jobs.report.movers import movers
from sasi_jobs.runtime.session import spark_session

SPLITS, SHUFFLES, MIN_FAMILIES = 10, 200, 30
COMPARED = ["estimated_excess", "rate", "expected_sarcastic_sentences", "mean_rating"]


def distinct_reviews(spark: SparkSession, lake: str) -> pd.DataFrame:
    scores, products, _ = read_for_report(spark, lake)
    reviews = scored_only(summaries(scores, {}))
    named = with_family(reviews, family_names(with_leaders(reviews), products))
    table = named.select("*", *usual.cell_keys()).toArrow().to_pandas()
    table = table.sort_values(["product_id", "review_id"])
    return table.drop_duplicates(["family_id", "review_id"]).reset_index(drop=True)


def split_halves(spark: SparkSession, reviews: pd.DataFrame, size: int) -> str:
    """Each half is counted as a product of its own, by the code that counts products."""
    sums = {"sarcastic_reviews": reviews.sarcastic_sentences > 0, "reviews": 1}
    cells = reviews.assign(expected_sarcastic_reviews=reviews.chance, **sums)
    large = reviews[reviews.groupby("family_id").chance.transform("size") >= 2 * size]
    if large.family_id.nunique() < MIN_FAMILIES:
        return f"only {large.family_id.nunique()} families"
    halves = []
    for split in range(SPLITS):
        drawn = large.groupby("family_id").sample(2 * size, random_state=split)
        half = (drawn.groupby("family_id").cumcount() // size).astype(str)
        halves.append(drawn.assign(key=f"{split} " + half + " " + drawn.family_id))
    unused = ["review_id", "product_id", "date", "language", "band", "stars"]
    rows = usual.Usual(cells).added_to(
        spark.createDataFrame(pd.concat(halves).drop(columns=unused))
    )
    table = with_rates(count_by(rows, "key"), "key").toArrow().to_pandas()
    table.index = pd.MultiIndex.from_frame(table.key.str.split(" ", n=2, expand=True))
    table = table[COMPARED].sort_index()
    found = {
        method: pd.DataFrame(
            table.loc[str(n), "0"].corrwith(table.loc[str(n), "1"], method=method)
            for n in range(SPLITS)
        )
        for method in ("pearson", "spearman")
    }
    shown = pd.DataFrame({method: each.mean() for method, each in found.items()})
    shown["sd"] = found["pearson"].std()
    shown["with_rating"] = table.corrwith(table.mean_rating)
    return f"{large.family_id.nunique()} families\n{shown.round(3)}"


def false_movers(reviews: pd.DataFrame) -> int:
    """Of SHUFFLES reports on the latest quarter of the reviews against the quarter before."""
    family, _ = pd.factorize(reviews.family_id)
    chance, random = reviews.chance.to_numpy(), np.random.default_rng(0)
    values = {
        "reviews": 1,
        "usual": reviews.groupby("band").chance.transform("mean").to_numpy(),
        "expected_sarcastic_reviews": chance,
    }
    named = 0
    for _ in range(SHUFFLES):
        quarter = random.integers(4, size=len(reviews))
        sums = pd.DataFrame(
            {
                f"{side}_{name}": np.bincount(family, (quarter == number) * value)
                for number, side in enumerate(("before", "after"))
                for name, value in values.items()
            }
        ).assign(squares=np.bincount(family, (quarter < 2) * chance**2), key=0)
        enough = (
            f"before_reviews * after_reviews > 0 & before_reviews + after_reviews >= {MIN_REVIEWS}"
        )
        named += len(movers(sums.query(enough))) > 0
    return named


def main(lakes: list[str]) -> None:
    with spark_session(Settings(), delta=True) as spark:
        for lake in lakes:
            reviews = distinct_reviews(spark, lake)
            print(f"\n{lake}: {false_movers(reviews)} of {SHUFFLES} shuffles name a mover")
            print("Halves of 30:", split_halves(spark, reviews, 30))
            for size in (30, 10):
                bad = reviews[reviews.rating <= 2]
                print(f"Halves of {size}, 1-2 stars:", split_halves(spark, bad, size))


if __name__ == "__main__":
    main(sys.argv[1:])
