"""Calibrates a model on the held-out products, and measures it there for the model card."""

from collections.abc import Callable
from pathlib import Path

import calibration
import corpora
import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from sasi_core.models.base.signals import combine, review_terms, sentence_terms, text_logits
from sasi_core.text.sentences import Sentences, prepare, split_reviews

Signals = Callable[[Sentences], np.ndarray]
RESAMPLES = 1000


def _arrow(table: pd.DataFrame, *names: str) -> pa.Table:
    return pa.Table.from_pandas(table[list(names)])


def _f1_at_true_count(truth: np.ndarray, scores: np.ndarray) -> float:
    return truth[np.argsort(-scores)[: truth.sum()]].mean()


def _with_interval(
    measure: Callable, truth: pd.Series, scores: np.ndarray, groups: pd.Series
) -> str:
    """A 95% bootstrap interval that resamples products."""
    members = list(pd.Series(np.arange(len(truth))).groupby(groups.to_numpy()).indices.values())
    random, gold = np.random.default_rng(0), truth.to_numpy(bool)
    draws = (random.integers(len(members), size=len(members)) for _ in range(RESAMPLES))
    rows = (np.concatenate([members[number] for number in draw]) for draw in draws)
    low, high = np.percentile([measure(gold[r], scores[r]) for r in rows], [2.5, 97.5])
    return f"{measure(gold, scores):.3f} ({low:.2f}–{high:.2f})"


class HeldOut:
    def __init__(self, data: Path, sentences: pd.DataFrame) -> None:
        self.marked = corpora.marked(data).query("held_out")
        self.reviews = corpora.labelled_reviews(data).query("held_out")
        self.stand_in = corpora.mined(
            sentences.query("part != 'train' and rating <= 2"), "held_out"
        )
        self.traffic = corpora.mined(sentences.query("part == 'calibrate'"), "calibration")

    def _review_terms(self, signals: Signals) -> dict[str, np.ndarray]:
        found = split_reviews(_arrow(self.reviews, "title", "text", "product_title"))
        return review_terms(signals(found), found, self.reviews.rating.to_numpy(float))

    def calibrate(self, signals: Signals, precision: float) -> tuple[dict, float]:
        rows = self.traffic
        found = prepare(_arrow(rows, "text", "is_title", "product_title", "category"))
        terms = sentence_terms(signals(found), found, rows.rating.to_numpy(float))
        sample = terms, (rows.label >= 3).to_numpy(), rows.weight.to_numpy()
        fitted = calibration.for_sentences(*sample)
        truth = self.reviews.sarcastic.to_numpy(bool)
        fitted |= calibration.for_reviews(self._review_terms(signals), truth)
        return fitted, calibration.threshold(fitted["rated"], *sample, precision)

    def sentence_figures(self, signals: Signals, fitted: dict) -> dict[str, str]:
        def scored(rows: pd.DataFrame) -> pd.DataFrame:
            found = prepare(_arrow(rows, "text"))
            return rows.assign(logit=text_logits(fitted, signals(found), found))

        marked = scored(self.marked).assign(family_id=self.marked.product_id)
        sets = {
            "sentence AUC": marked,
            "within 1-3 stars": marked.query("rating <= 3"),
            "model-labelled AUC": scored(self.stand_in),
        }
        return {
            name: _with_interval(
                roc_auc_score, rows.label >= 3, rows.logit.to_numpy(), rows.family_id
            )
            for name, rows in sets.items()
        }

    def review_figures(self, signals: Signals) -> dict[str, str]:
        """The review's combiner is fitted on these reviews, so it is cross-validated by product."""
        terms, truth = pd.DataFrame(self._review_terms(signals)), self.reviews.sarcastic
        logits = {name: np.empty(len(truth)) for name in ("review_rated", "review_text")}
        for train, test in GroupKFold(10).split(terms, groups=self.reviews.product_id):
            fitted = calibration.for_reviews(
                dict(terms.iloc[train]), truth.iloc[train].to_numpy(bool)
            )
            for name, values in logits.items():
                values[test] = combine(fitted[name], dict(terms.iloc[test]))
        return {
            f"F1, {name}": _with_interval(_f1_at_true_count, truth, values, self.reviews.product_id)
            for name, values in logits.items()
        }
