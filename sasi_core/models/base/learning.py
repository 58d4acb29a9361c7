"""How a shipped model learns from a user's seed without forgetting what it knows.

Three things hold the result near the model it starts from: a penalty on the correction, sentences
of the user's corpus that must keep their scores, and a trial on seed rows that were held back.
"""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import optimize, sparse
from sklearn.metrics import roc_auc_score

from sasi_core.examples import Examples
from sasi_core.models.base.signals import logistic
from sasi_core.patterns.word_classes import WordClasses

ANCHOR_IMPORTANCE = 0.3
FOLDS = 3
_PENALTY = 1.0
_MIN_ROWS_FOR_TRIAL = 30


@dataclass(frozen=True)
class CorpusFindings:
    """What the corpus passes found. With no seed of the user's own, nothing is labelled."""

    classes: WordClasses
    patterns: list[str]
    reviews: pa.Table
    seed: Examples | None = None
    acquired: Examples | None = None


@dataclass(frozen=True)
class Rows:
    features: sparse.csr_array
    logits: np.ndarray
    targets: np.ndarray
    importance: np.ndarray

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(*(part[rows] for part in vars(self).values()))


def folds(seed: Examples) -> np.ndarray:
    """By family, or by text where a row names none or the seed has too few."""
    enough = len(set(seed.families)) >= 3 * FOLDS
    texts = seed.table["text"].to_pylist()
    keys = [(enough and family) or text for family, text in zip(seed.families, texts, strict=True)]
    return np.array([zlib.crc32(key.encode()) % FOLDS for key in keys])


def verdict(labels: np.ndarray, before: np.ndarray, after: np.ndarray) -> dict[str, Any]:
    """Whether learning from the seed ranked its held-back rows at least as well as before."""
    if len(labels) < _MIN_ROWS_FOR_TRIAL or len(set(labels >= 3)) < 2:
        return {"auc_before": None, "auc_after": None, "seed_used": True}
    old, new = (round(float(roc_auc_score(labels >= 3, scores)), 4) for scores in (before, after))
    return {"auc_before": old, "auc_after": new, "seed_used": new >= old}


def fit_correction(parts: list[Rows]) -> np.ndarray:
    """Ridge logistic regression on top of fixed logits, which scikit-learn does not offer."""
    features = sparse.vstack([part.features for part in parts], "csr")
    logits, targets, importance = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("logits", "targets", "importance")
    )
    used = np.flatnonzero(np.bincount(features.indices))
    change, features = np.zeros(features.shape[1]), features[:, used]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        moved = logits + features @ weights
        value = importance @ (np.logaddexp(0, moved) - targets * moved)
        slope = features.T @ (importance * (logistic(moved) - targets))
        return value + _PENALTY * weights @ weights / 2, slope + _PENALTY * weights

    if len(used):
        limits = {"maxiter": 25, "maxcor": 5}
        change[used] = optimize.minimize(
            loss, change[used], jac=True, method="L-BFGS-B", options=limits
        ).x
    return change
