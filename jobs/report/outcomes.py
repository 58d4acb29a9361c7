"""What the study explains: the summed chances of all reviews, or of the bad ones alone."""

from dataclasses import dataclass

import pandas as pd
from pyspark.sql import Column
from pyspark.sql import functions as F

from sasi_jobs.counts.usual import Usual

# Whether a review counts. The chances are `text_chance`, since the rating is a predictor.
_AMONG = {
    "text": "text_chance IS NOT NULL",
    "bad": "text_chance IS NOT NULL AND round(rating) <= 2",
}
SUMS = tuple(f"{name}_{part}" for name in _AMONG for part in ("observed", "usual"))


@dataclass(frozen=True)
class Outcome:
    """`families` have `observed`, `usual` and `hype`, beside their other predictors."""

    families: pd.DataFrame
    # A review's variance over its mean. Sums of chances vary less than counts of that size do.
    scale: float
    # The column of the products file that `hype` is from, or None for the reviews counted.
    hype_column: str | None


def cell_sums() -> list[Column]:
    return [
        F.count("text_chance").alias("text_reviews"),
        F.expr("coalesce(sum(text_chance), 0) AS text_expected_reviews"),
        F.expr("coalesce(sum(text_chance * text_chance), 0) AS text_squares"),
    ]


def family_sums(cells: pd.DataFrame) -> dict[str, Column]:
    sums = {}
    for name, counts in _AMONG.items():
        usual = Usual(_own(cells, name)).by_length("text_expected_reviews")
        for part, value in (("observed", F.col("text_chance")), ("usual", usual)):
            sums[f"{name}_{part}"] = F.sum(F.when(F.expr(counts), value).otherwise(0.0))
    return sums


def outcome(studied: pd.DataFrame, cells: pd.DataFrame, name: str) -> Outcome:
    """`name` is `text` or `bad`. A family with no such review is left out."""
    columns = studied["hype_column"].value_counts().sort_index()
    column = columns.idxmax() if len(studied) and 2 * columns.max() >= len(studied) else None
    hype = studied["hype"].where(studied["hype_column"] == column) if column else studied["reviews"]
    families = studied.assign(
        observed=studied[f"{name}_observed"], usual=studied[f"{name}_usual"], hype=hype
    )
    bands = _own(cells, name).groupby("band")[["reviews", "text_expected_reviews", "text_squares"]]
    reviews, total, squares = (values for _, values in bands.sum().items())
    spread = float((squares - total**2 / reviews).sum())
    scale = spread / total.sum() if spread > 1e-9 else 1.0
    return Outcome(families[families["usual"] > 0], scale, column)


def _own(cells: pd.DataFrame, name: str) -> pd.DataFrame:
    """A review that only the judge could read has no `text_chance`."""
    cells = cells[cells["text_reviews"] > 0].assign(reviews=lambda own: own["text_reviews"])
    return cells[cells["stars"] <= 2] if name == "bad" else cells
