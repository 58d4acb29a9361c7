"""A report's figures as plain data. `--json` prints this, and the page is drawn from it."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from sasi_jobs.counts.products import LENGTH_BANDS, RATES
from sasi_jobs.counts.reviews import SENTIMENTS
from sasi_jobs.report import study
from sasi_jobs.report.aggregation import Corpus
from sasi_jobs.report.findings import findings, too_little
from sasi_jobs.report.predictors import by_currency
from sasi_jobs.report.selection import Selection
from sasi_jobs.report.wording import plural

TOP_PRODUCTS = 20
FAMILY_KEYS = (
    *("family_id", "product_ids", "product_title", "category", "price", "currency", "price_date"),
    *("reviews", "mean_rating", "sentences", "sarcastic_sentences", "sarcastic_reviews"),
    *RATES,
    *SENTIMENTS,
    "quotes",
)


def build_document(
    corpus: Corpus, selection: Selection, covariate: str | None, audit: dict[str, Any] | None
) -> dict[str, Any]:
    """`audit` is an estimate from the user's labels, with a `precision`."""
    cells, families = corpus.cells, corpus.studied
    effects = study.effects(families, covariate)
    not_fitted = too_little(families)
    correlations = [] if not_fitted else study.correlations(families, covariate)
    totals = _totals(corpus)
    return {
        "selection": {
            "categories": list(selection.categories),
            "from": selection.days.start,
            "to": selection.days.end,
        },
        "totals": totals,
        "audit": audit,
        "scoring_ids": corpus.scoring_ids,
        "warnings": _warnings(corpus),
        "left_out": _left_out(corpus, totals),
        "not_fitted": not_fitted,
        "findings": [asdict(finding) for finding in findings(families, effects, covariate)],
        "coefficients": [asdict(effect) for effect in effects],
        "correlations": [asdict(correlation) for correlation in correlations],
        "by_price": _by_price(families),
        "by_rating": _sums(cells, "stars", "reviews", "text_flagged"),
        "by_month": _sums(cells, "month", "sentences", "sarcastic_sentences"),
        "by_length": [
            {"sentences": _band_name(row.pop("band"))} | row
            for row in _sums(cells, "band", "reviews", "sarcastic_reviews")
        ],
        "top_products": [
            {key: row[key] for key in FAMILY_KEYS} for row in corpus.listed[:TOP_PRODUCTS]
        ],
        "distorted": corpus.distorted,
    }


def _totals(corpus: Corpus) -> dict[str, Any]:
    names = ["reviews", "sarcastic_reviews", "text_flagged", "sentences", "sarcastic_sentences"]
    sums = {name: int(corpus.cells[name].sum()) for name in names}
    return sums | {"rate": sums["sarcastic_reviews"] / sums["reviews"]} | corpus.totals


def _sums(cells: pd.DataFrame, key: str, *names: str) -> list[dict[str, Any]]:
    return cells.groupby(key)[list(names)].sum().reset_index().to_dict("records")


def _band_name(band: int) -> str:
    if band == len(LENGTH_BANDS):
        return f"{LENGTH_BANDS[-1] + 1}+"
    low, high = LENGTH_BANDS[band - 1] + 1 if band else 1, LENGTH_BANDS[band]
    return f"{low}-{high}" if low < high else str(high)


def _by_price(families: pd.DataFrame) -> list[dict[str, Any]]:
    """A group for each currency, and one for the families with no price."""
    groups = [*by_currency(families), ("", families["price"].isna())]
    return [
        {
            "priced": bool(families["price"][members].count()),
            "currency": currency or None,
            "families": int(members.sum()),
            "reviews": int(families["reviews"][members].sum()),
            "text_flagged": int(families["text_flagged"][members].sum()),
            "text_expected": float(families["text_expected"][members].sum()),
        }
        for currency, members in groups
        if members.any()
    ]


def _warnings(corpus: Corpus) -> list[str]:
    if len(corpus.scoring_ids) < 2:
        return []
    return [
        f"These scores come from {len(corpus.scoring_ids)} different models or scoring settings, "
        "so a difference between products or months may be the models'. "
        "Run sasi backfill to score them all alike."
    ]


def _left_out(corpus: Corpus, totals: dict[str, Any]) -> list[str]:
    notes = []
    if len(corpus.studied) < totals["families"]:
        notes.append(
            "The statistics and the charts of price and hype rest on a random sample of "
            f"{len(corpus.studied):,} of the {totals['families']:,} families."
        )
    cells = corpus.cells
    lacking = {
        "product": (totals["reviews_without_product"], "the table or the statistics"),
        "date": (cells["reviews"][cells["month"].isna()].sum(), "the chart by month"),
        "rating": (cells["reviews"][cells["stars"].isna()].sum(), "the chart by stars"),
    }
    if totals["interpreted_reviews"]:
        rest = totals["reviews"] - totals["interpreted_reviews"]
        lacking["interpretation"] = (rest, "the sentiment")
    for what, (count, place) in lacking.items():
        if count:
            subject = plural(int(count), "review has", "reviews have")
            notes.append(f"{subject} no {what}: counted in the totals, but not in {place}.")
    return notes
