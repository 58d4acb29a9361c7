"""A product's or a group's share, and how it stands against reviews with the same stars."""

import math
from typing import Any

from scipy import special

from sasi_jobs.counts.products import Z_95
from sasi_jobs.report import accuracy
from sasi_jobs.report.corpus import Corpus

Row = dict[str, Any]

# A trend takes this many flags in the period that has more, and this one-sided p-value.
_LEAST_FOR_A_TREND, _TREND_P = 3, 0.025
COMPARED = (
    *("sarcastic_share", "usual_share", "against_same_stars", "is_like_the_first"),
    *("corrected_sarcastic_sentences", "corrected_sentence_rate"),
)
_SIDES = {"value": 0, "low": -1, "high": 1}


def compared(rows: list[Row], corpus: Corpus) -> list[Row]:
    """Of rows in their order, from `with_rates`. Those that are not ranked have no `rank`."""
    correction, cells = corpus.correction, corpus.cells.groupby(["band", "stars"], dropna=False)
    sums = cells[["reviews", "expected_sarcastic_reviews", "squares"]].sum()
    total = sums["expected_sarcastic_reviews"]
    # A review's variance, over what is usual for it.
    scale = max((sums["squares"] - total**2 / sums["reviews"]).sum() / max(total.sum(), 1e-9), 0)
    factor, found = correction.factor["value"], []
    for row in rows:
        reviews, usual = row["reviews"], row["usual_sarcastic_reviews"]
        level = max(usual, row["expected_sarcastic_reviews"]) / reviews
        margin = Z_95 * math.sqrt(scale * level / (reviews + row["wording_prior"]))
        gap = {name: row["estimated_excess"] + side * margin for name, side in _SIDES.items()}
        own = {
            "sarcastic_share": correction.share(row["expected_sarcastic_reviews"], reviews),
            "usual_share": min(factor * usual / reviews, 1.0),
            "against_same_stars": None if row["rank"] is None else accuracy.times(gap, factor),
        }
        found.append(with_corrected(row, corpus) | own)
    return [row | {"is_like_the_first": _is_alike(row, found[0])} for row in found]


def with_corrected(row: Row, corpus: Corpus) -> Row:
    count = rate = None
    if corpus.correction.basis == "audit":
        count = accuracy.times(corpus.correction.factor, row["expected_sarcastic_sentences"])
        rate = accuracy.times(count, 1 / max(row["sentences"], 1))
    return row | {"corrected_sarcastic_sentences": count, "corrected_sentence_rate": rate}


def trend(recent: int, dated: int, recent_part: float) -> str | None:
    """`rising`, `falling` or `steady`, of `dated` flags, given the recent part of all reviews."""
    if not 0 < recent_part < 1 or dated < _LEAST_FOR_A_TREND:
        return None
    for name, count, part in (
        ("rising", recent, recent_part),
        ("falling", dated - recent, 1 - recent_part),
    ):
        if (
            count >= _LEAST_FOR_A_TREND
            and special.betainc(count, dated - count + 1, part) < _TREND_P
        ):
            return name
    return "steady"


def _is_alike(row: Row, first: Row) -> bool:
    """Whether the difference of their gaps is within chance."""
    gaps = [each["against_same_stars"] for each in (first, row)]
    if None in gaps:
        return False
    return gaps[0]["value"] - gaps[1]["value"] <= math.hypot(
        *(x["high"] - x["value"] for x in gaps)
    )
