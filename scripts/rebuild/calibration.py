"""Turns logits into probabilities for real traffic, and chooses thresholds and the screen."""

import numpy as np
import pandas as pd
from held_out import Sample
from sklearn.linear_model import LogisticRegression

from sasi_core.models.base.signals import Terms

_BY_RATING = ("displeasure", "clash", "judged_by_rating")
# Half of the sample is bad reviews. Without a rating, a text is taken to come from a corpus where
# they are this much rarer.
_BAD_REVIEW_WEIGHT = 0.4
# A few products draw hundreds of parodies. None counts for more sarcastic sentences than this.
_MOST_PER_FAMILY = {True: 60, False: 8}  # by whether the reviews are bad


def _weights(rows: pd.DataFrame) -> pd.Series:
    found = (rows.truth * rows.weight).groupby([rows.family_id, rows.is_bad]).transform("sum")
    return rows.weight * (rows.is_bad.map(_MOST_PER_FAMILY) / found).clip(upper=1)


def _fit(terms: pd.DataFrame, truth: pd.Series, weights: pd.Series) -> dict[str, float]:
    centre, spread = terms.mean(), terms.std()
    regression = LogisticRegression(C=0.1, max_iter=1000)
    regression.fit((terms - centre) / spread, truth, weights)
    slopes = regression.coef_[0] / spread
    found = {**slopes, "intercept": regression.intercept_[0] - slopes @ centre}
    return {name: round(float(value), 4) for name, value in found.items()}


def for_text(terms: Terms, sample: Sample, among: np.ndarray) -> dict[str, float]:
    table = pd.DataFrame(terms).astype(float).drop(columns=list(_BY_RATING), errors="ignore")
    rows = sample.rows[among]
    return _fit(
        table[among],
        rows.truth,
        _weights(sample.rows)[among] * np.where(rows.is_bad, _BAD_REVIEW_WEIGHT, 1),
    )


def for_rated(terms: Terms, sample: Sample, among: np.ndarray) -> dict[str, float]:
    among = among & sample.rows.rating.notna().to_numpy()
    rows = sample.rows[among]
    return _fit(pd.DataFrame(terms).astype(float)[among], rows.truth, _weights(sample.rows)[among])


def precision_and_recall(rows: pd.DataFrame, flagged: np.ndarray) -> tuple[float, float]:
    found = rows.weight[flagged & rows.truth].sum()
    return found / max(rows.weight[flagged].sum(), 1e-9), found / max(
        rows.weight[rows.truth].sum(), 1e-9
    )


def threshold(sample: Sample, probability: np.ndarray, precision: float) -> float:
    """The lowest from which this share of the flags in bad reviews are right."""
    bad = sample.rows.is_bad.to_numpy()
    for candidate in np.arange(10, 96) / 100:
        if precision_and_recall(sample.rows[bad], probability[bad] >= candidate)[0] >= precision:
            break
    return float(candidate)
