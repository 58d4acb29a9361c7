"""One HTML file that needs nothing else. Jinja escapes all but our own SVG."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from sasi_jobs.counts.products import PRIOR_REVIEWS
from sasi_jobs.report import charts, wording
from sasi_jobs.report.aggregation import Corpus
from sasi_jobs.report.predictors import by_currency
from sasi_jobs.report.selection import Selection

MAX_BYTES = 9_000_000
MAX_DOTS = 400
MAX_CURRENCIES = 3
FEATURED = 3


@dataclass(frozen=True)
class Chart:
    """`svg` is empty when there is nothing to draw, and the caption then says so."""

    title: str
    caption: str
    svg: str = ""


def render_page(
    document: dict[str, Any], corpus: Corpus, selection: Selection
) -> tuple[bytes, list[str]]:
    """The page, and its notes on what it leaves out."""
    template = _environment().get_template("report.html")
    rows: list[dict[str, Any]] = [
        row | {"anchor": f"p{rank}"} for rank, row in enumerate(corpus.listed, start=1)
    ]
    while True:
        left_out = document["left_out"] + _left_out(len(rows), document["totals"]["families"])
        page = template.render(
            document | {"left_out": left_out},
            rows=rows,
            featured=[row for row in rows[:FEATURED] if row["quotes"] and row["excess"] > 0],
            scope=selection.describe(),
            family_charts=_family_charts(corpus.studied, rows),
            review_charts=_review_charts(document),
            prior_reviews=PRIOR_REVIEWS,
        ).encode()
        # Lengths are capped, but escapes and wide characters can multiply them.
        if len(page) <= MAX_BYTES or not rows:
            return page, left_out
        rows = rows[: len(rows) * 2 // 3]


def _left_out(listed: int, families: int) -> list[str]:
    notes = []
    if listed < families:
        notes.append(
            f"The table leaves out {families - listed:,} of the {families:,} families: it keeps "
            "those with the most excess, then those with the most reviews. All products are in "
            "sasi export --table products, or in the _products folder of sasi score."
        )
    if families > MAX_DOTS:
        notes.append(f"Charts have a dot for only the table's {MAX_DOTS} most reviewed families.")
    return notes


def _family_charts(studied: pd.DataFrame, rows: list[dict[str, Any]]) -> list[Chart]:
    studied = studied[studied["text_expected"] > 0]
    if studied.empty:
        return []
    popular = sorted(rows, key=lambda row: -row["reviews"])[:MAX_DOTS]
    dots = pd.DataFrame(popular, columns=[*studied.columns, "anchor"])
    dots = dots.astype({"price": float, "mean_rating": float})
    rating = Chart("Against hype: mean rating", "No review has a rating.")
    if studied["mean_rating"].count():
        svg = charts.against("mean_rating", studied, dots)
        rating = Chart(rating.title, "A family's mean number of stars.", svg)
    reviews = charts.against("reviews", studied, dots)
    return [
        *_price_charts(studied, dots),
        Chart("Against hype: popularity", "A family's number of reviews.", reviews),
        rating,
    ]


def _price_charts(studied: pd.DataFrame, dots: pd.DataFrame) -> list[Chart]:
    unpriced = studied[studied["price"].isna()]
    currencies = by_currency(studied)
    found = []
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


def _review_charts(document: dict[str, Any]) -> list[Chart]:
    by_rating = Chart("By the review's stars", "No review has a rating.")
    if rows := document["by_rating"]:
        labels = [f"{row['stars']:g}" for row in rows]
        svg = charts.shares("stars", labels, [row["text_flagged"] / row["reviews"] for row in rows])
        by_rating = Chart(by_rating.title, "Reviews flagged on their text alone.", svg)
    by_month = Chart("By month", "No review has a date.")
    if rows := [row for row in document["by_month"] if row["sentences"]]:
        caption = f"Sentences flagged. The line pools {charts.MONTHS_POOLED} months."
        by_month = Chart(by_month.title, caption, charts.by_month(rows))
    rows = document["by_length"]
    shares = [row["sarcastic_reviews"] / row["reviews"] for row in rows]
    svg = charts.shares("length", [row["sentences"] for row in rows], shares)
    caption = "Reviews flagged, by number of sentences: the rates behind “expected”."
    return [by_rating, by_month, Chart("By the review's length", caption, svg)]


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("sasi_jobs.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        money=wording.money,
        plural=wording.plural,
        one_line=wording.one_line,
        number=lambda value, form=",": "-" if value is None else format(value, form),
        log=math.log,
    )
    return environment
