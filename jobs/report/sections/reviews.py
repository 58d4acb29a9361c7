"""The share by a review's stars, month and length."""

from typing import Any

import pandas as pd

from sasi_jobs.counts.usual import LENGTH_BANDS
from sasi_jobs.report import charts
from sasi_jobs.report.charts import Chart
from sasi_jobs.report.corpus import Corpus
from sasi_jobs.report.page import Page

_OF_REVIEWS = ("reviews", "sarcastic_reviews", "expected_sarcastic_reviews")
_OF_SENTENCES = ("sentences", "sarcastic_sentences", "expected_sarcastic_sentences")


def figures(corpus: Corpus) -> dict[str, Any]:
    cells = corpus.cells
    return {
        "by_rating": _sums(cells, "stars", *_OF_REVIEWS, "text_flagged", "text_expected_reviews"),
        "by_month": _sums(cells, "month", *_OF_REVIEWS, *_OF_SENTENCES),
        "by_length": [
            {"sentences": _band_name(row.pop("band"))} | row
            for row in _sums(cells, "band", *_OF_REVIEWS)
        ],
    }


def view(page: Page) -> dict[str, Any]:
    stars, months, lengths = (page.document[f"by_{x}"] for x in ("rating", "month", "length"))
    factor = page.corpus.correction.factor["value"]

    def shares(rows: list[dict[str, Any]]) -> list[float]:
        return [min(factor * row["expected_sarcastic_reviews"] / row["reviews"], 1) for row in rows]

    by_stars = Chart("By stars", "No review has a rating.")
    if stars:
        svg = charts.shares(
            "Stars of the review", [f"{x['stars']:g}" for x in stars], shares(stars)
        )
        by_stars = Chart(by_stars.title, "", svg)
    by_month = Chart("By month", "No review has a date.")
    if months:
        caption = f"A dot is a month, and the line pools {charts.MONTHS_POOLED}."
        by_month = Chart(by_month.title, caption, charts.by_month(months, shares(months)))
    svg = charts.shares(
        "Sentences in the review", [x["sentences"] for x in lengths], shares(lengths)
    )
    return {"charts": [by_stars, by_month, Chart("By length", "", svg)]}


def _sums(cells: pd.DataFrame, key: str, *names: str) -> list[dict[str, Any]]:
    return cells.groupby(key)[list(names)].sum().reset_index().to_dict("records")


def _band_name(band: int) -> str:
    if band == len(LENGTH_BANDS):
        return f"{LENGTH_BANDS[-1] + 1}+"
    low, high = LENGTH_BANDS[band - 1] + 1 if band else 1, LENGTH_BANDS[band]
    return f"{low}-{high}" if low < high else str(high)
