"""Turns logits into probabilities for real traffic, and chooses thresholds."""

import corpora
import numpy as np
import pandas as pd
from held_out import TWINS, Sample
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from sasi_core.models.base.chance import review_chance
from sasi_core.models.base.signals import Terms

_BY_RATING = ("displeasure", "clash", "judged_by_rating")
# Most of the sample is bad reviews. Without a rating, a text is taken to come from a corpus where
# they have a third of the sentences.
_BAD_REVIEW_WEIGHT = 0.2
# A few products draw hundreds of parodies. None counts for more sarcastic sentences than this.
_MOST_PER_FAMILY = {True: 60, False: 8}  # by whether the reviews are bad
# A stranger's corpus is like the trades that no weight has seen, and those are few.
_EMPHASIS = dict.fromkeys(corpora.CALIBRATING_CORPORA, 3.0)
_LEAST_FOR_A_TRADE = 15  # sarcastic reviews
_OF_A_REVIEW = ("corpus", "weight", "emphasis")


def _weights(rows: pd.DataFrame) -> pd.Series:
    found = (rows.truth * rows.weight).groupby([rows.family_id, rows.is_bad]).transform("sum")
    capped = (rows.is_bad.map(_MOST_PER_FAMILY) / found).clip(upper=1)
    return rows.weight * capped * rows.corpus.map(_EMPHASIS).fillna(1)


def _fit(terms: pd.DataFrame, truth: pd.Series, weights: pd.Series) -> dict[str, float]:
    centre, spread = terms.mean(), terms.std()
    regression = LogisticRegression(C=0.1, max_iter=1000)
    regression.fit((terms - centre) / spread, truth, weights)
    slopes = regression.coef_[0] / spread
    found = {**slopes, "intercept": regression.intercept_[0] - slopes @ centre}
    return {name: round(float(value), 4) for name, value in found.items()}


def for_text(terms: Terms, sample: Sample, among: np.ndarray) -> dict[str, float]:
    table = pd.DataFrame(terms).astype(float).drop(columns=list(_BY_RATING), errors="ignore")
    weights = _weights(sample.rows) * np.where(sample.rows.is_bad, _BAD_REVIEW_WEIGHT, 1)
    return _fit(table[among], sample.rows.truth[among], weights[among])


def for_rated(terms: Terms, sample: Sample, among: np.ndarray) -> dict[str, float]:
    among = among & sample.rows.rating.notna().to_numpy()
    rows = sample.rows[among]
    return _fit(pd.DataFrame(terms).astype(float)[among], rows.truth, _weights(sample.rows)[among])


def precision_and_recall(rows: pd.DataFrame, flagged: np.ndarray) -> tuple[float, float]:
    found = rows.weight[flagged & rows.truth].sum()
    flags, sarcastic = (max(rows.weight[each].sum(), 1e-9) for each in (flagged, rows.truth))
    return found / flags, found / sarcastic


def threshold(sample: Sample, probability: np.ndarray, least_precision: float) -> float:
    """That of the best F1 in bad reviews, of those at which this share of the flags are right."""
    bad = sample.rows.is_bad.to_numpy()

    def merit(candidate: float) -> tuple[float, float]:
        precision, recall = precision_and_recall(sample.rows[bad], probability[bad] >= candidate)
        return min(precision, least_precision), precision * recall / (precision + recall + 1e-9)

    return float(max(np.arange(10, 81) / 100, key=merit))


def by_review(rows: pd.DataFrame) -> pd.DataFrame:
    """Of sentences with their `probability`. Families are capped as in a fit, by `emphasis`."""
    rows = rows.assign(none=1 - rows.probability, emphasis=_weights(rows))[rows.corpus != TWINS]
    ways = {"probability": "max", "none": "prod", "truth": "any"}
    reviews = rows.groupby("review_key").agg(ways | dict.fromkeys(_OF_A_REVIEW, "first"))
    return reviews.assign(chance=review_chance(reviews.probability, reviews.none))


def independence(rows: pd.DataFrame) -> float:
    """The `INDEPENDENCE` under which the reviews' labels are likeliest."""
    reviews = by_review(rows)

    def loss(candidate: float) -> float:
        chances = review_chance(reviews.probability, reviews.none, candidate)
        return log_loss(reviews.truth, chances, sample_weight=reviews.emphasis)

    return float(min(np.arange(21) / 20, key=loss))


def error_between_trades(rows: pd.DataFrame) -> float:
    """The root mean square of log(sarcastic reviews / summed chances) over the trades, less what
    sampling explains."""
    reviews = by_review(rows)
    parts = {"true": reviews.truth, "summed": reviews.chance}
    parts["noise"] = reviews.weight * (reviews.truth - reviews.chance) ** 2
    trades = pd.DataFrame(parts).mul(reviews.weight, axis=0).groupby(reviews.corpus).sum()
    trades = trades[trades.true + trades.summed >= 2 * _LEAST_FOR_A_TRADE]
    squares = np.log(trades.true / trades.summed) ** 2 - trades.noise / trades.true / trades.summed
    return round(float(max(squares.mean(), 0)) ** 0.5, 2)
