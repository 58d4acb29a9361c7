"""Whether price and hype go with sarcasm."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from sasi_jobs.report import charts, study, wording
from sasi_jobs.report.charts import Chart
from sasi_jobs.report.corpus import Corpus
from sasi_jobs.report.findings import findings, too_little
from sasi_jobs.report.outcomes import Outcome, outcome
from sasi_jobs.report.page import MAX_DOTS, Page
from sasi_jobs.report.predictors import by_currency

MAX_CURRENCIES = 3


def figures(corpus: Corpus) -> dict[str, Any]:
    studied, covariate = corpus.choice.studied, corpus.questions.covariate
    whole, bad = (outcome(studied, corpus.cells, name) for name in ("text", "bad"))
    return _fitted(whole, covariate) | {
        "among_bad_reviews": _fitted(bad, covariate),
        "hype_column": whole.hype_column,
        "by_price": _by_price(studied),
    }


def view(page: Page) -> dict[str, Any]:
    studied = outcome(page.corpus.choice.studied, page.corpus.cells, "text").families
    if studied.empty:
        return {"charts": []}
    column, popular = (
        page.document["hype_column"],
        sorted(page.rows, key=lambda row: -row["reviews"]),
    )
    dots = pd.DataFrame(popular[:MAX_DOTS], columns=[*studied.columns, "anchor"])
    dots = dots.assign(observed=dots["text_observed"], usual=dots["text_usual"])
    dots["hype"] = dots["hype" if column else "reviews"]
    dots = dots.astype({"price": float, "mean_rating": float, "hype": float})
    rating = Chart("Against mean rating", "No review has a rating.")
    if studied["mean_rating"].count():
        rating = Chart(rating.title, "", charts.against("mean_rating", studied, dots))
    source = f"From “{column}” in the products file." if column else ""
    hype = Chart("Against popularity", source, charts.against("hype", studied, dots))
    return {"charts": [*_price_charts(studied, dots), hype, rating]}


def _fitted(of: Outcome, covariate: str | None) -> dict[str, Any]:
    effects = study.effects(of.families, covariate, of.scale)
    not_fitted = too_little(of.families)
    correlations = [] if not_fitted else study.correlations(of.families, covariate)
    return {
        "not_fitted": not_fitted,
        "findings": [asdict(finding) for finding in findings(of.families, effects, covariate)],
        "coefficients": [asdict(effect) for effect in effects],
        "correlations": [asdict(correlation) for correlation in correlations],
    }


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


def _price_charts(studied: pd.DataFrame, dots: pd.DataFrame) -> list[Chart]:
    unpriced, currencies, found = studied[studied["price"].isna()], by_currency(studied), []
    for currency, priced in currencies[:MAX_CURRENCIES]:
        alike = dots[dots["currency"].fillna("") == currency]
        caption = f"The latest known price{' in ' if currency else ''}{currency}."
        if len(unpriced):
            group = wording.plural(len(unpriced), "family", "families")
            caption += f" Dashed: the {group} with no price."
        if len(currencies) > MAX_CURRENCIES:
            caption += f" Only the {MAX_CURRENCIES} commonest currencies are drawn."
        svg = charts.against("price", studied[priced], alike, unpriced)
        found.append(Chart("Against price", caption, svg))
    return found or [Chart("Against price", "No product has a price.")]
