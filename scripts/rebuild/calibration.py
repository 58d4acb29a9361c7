"""Turns signals into probabilities for real traffic, and chooses the threshold."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from sasi_core.models.base.signals import Terms, combine, logistic

# `text_probability` weighs its two signals by this, not by a fit: the fit would drop the second,
# which is what finds parodies and ironic passages.
PASSAGE_SHARE = 0.6
# The labelled reviews are one third ironic. Real ones are taken to be about one in twenty.
REAL_REVIEW_SHARE = 0.05
MIN_FLAGGED = 0.0006


def _fit(terms: Terms, truth: np.ndarray, weights: np.ndarray | None, c: float) -> dict[str, float]:
    table = pd.DataFrame(terms).astype(float)
    centre, spread = table.mean(), table.std()
    fitted = LogisticRegression(C=c, max_iter=1000).fit((table - centre) / spread, truth, weights)
    slopes = fitted.coef_[0] / spread
    found = {**slopes, "intercept": fitted.intercept_[0] - slopes @ centre}
    return {name: round(float(value), 4) for name, value in found.items()}


def for_sentences(terms: Terms, truth: np.ndarray, weights: np.ndarray) -> dict:
    """From a stratified sample; `weights` is how many corpus sentences each row stands for."""
    shares = {"sarcastic": 1 - PASSAGE_SHARE, "ironic_passage": PASSAGE_SHARE}
    blend = combine({"intercept": 0, **shares}, terms)
    text = _fit({"blend": blend, "title": terms["title"]}, truth, weights, 0.1)
    slope = text.pop("blend")
    text |= {name: round(slope * share, 4) for name, share in shares.items()}
    return {"text": text, "rated": _fit(terms, truth, weights, 0.1)}


def for_reviews(terms: Terms, truth: np.ndarray) -> dict:
    unrated = {name: values for name, values in terms.items() if name != "displeasure"}
    fits = {
        "review_text": _fit(unrated, truth, None, 0.3),
        "review_rated": _fit(terms, truth, None, 0.3),
    }
    odds = REAL_REVIEW_SHARE / (1 - REAL_REVIEW_SHARE) * (1 - truth.mean()) / truth.mean()
    return {n: w | {"intercept": round(w["intercept"] + np.log(odds), 4)} for n, w in fits.items()}


def threshold(
    rated: dict[str, float], terms: Terms, truth: np.ndarray, weights: np.ndarray, precision: float
) -> float:
    """The lowest that reaches `precision` on the sample, yet flags at least `MIN_FLAGGED`."""
    probability = logistic(combine(rated, terms))
    for candidate in np.arange(10, 96) / 100:
        flagged = probability >= candidate
        share = weights[probability >= candidate + 0.01].sum() / weights.sum()
        if share < MIN_FLAGGED or np.average(truth[flagged], weights=weights[flagged]) >= precision:
            break
    return float(candidate)
