"""Fits a small correction to the linear weights of `hybrid`.

Three things hold the result near the model it starts from: a penalty on the correction, sentences
of the user's corpus that must keep their scores, and a trial on seed rows that were held back.
"""

import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import optimize, sparse
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from sasi_core.examples import TARGETS, Examples
from sasi_core.models.base.signals import PLEASED, SARCASTIC, logistic, text_logits
from sasi_core.models.hybrid import ngrams
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.patterns.phrases import PatternIndex
from sasi_core.patterns.word_classes import WordClasses
from sasi_core.text.sentences import Sentences, split_reviews

_PENALTY = 1.0
_PATTERN_SCALE = 0.3  # a matched pattern may move about as far as an n-gram
_ACQUIRED_IMPORTANCE = 0.05  # an inherited label is often wrong
_ANCHOR_IMPORTANCE = 0.3
_SENTIMENT_IMPORTANCE = 0.1
_FOLDS = 3
_MIN_ROWS_FOR_TRIAL = 30
_BUCKETS = 1 << ngrams.BITS


@dataclass(frozen=True)
class CorpusFindings:
    """What the corpus passes found. With no seed of the user's own, nothing is labelled."""

    classes: WordClasses
    patterns: list[str]
    reviews: pa.Table
    seed: Examples | None = None
    acquired: Examples | None = None


@dataclass(frozen=True)
class _Rows:
    features: sparse.csr_array
    logits: np.ndarray
    targets: np.ndarray
    importance: np.ndarray

    def take(self, rows: np.ndarray) -> "_Rows":
        return _Rows(*(part[rows] for part in vars(self).values()))


def adapt_hybrid(
    shipped: HybridModel, findings: CorpusFindings, provenance: dict[str, Any]
) -> HybridModel:
    model = _with_patterns(shipped, findings)
    corpus = split_reviews(findings.reviews)
    features, before, after = (
        _features(model, corpus),
        *(m.signals(corpus) for m in (shipped, model)),
    )
    anchors = [
        _Rows(
            features, after[:, n], logistic(before[:, n]), np.full(len(corpus), _ANCHOR_IMPORTANCE)
        )
        for n in range(3)
    ]
    stars = findings.reviews["rating"].to_numpy()[corpus.row_of]
    sentiment = _Rows(features, after[:, PLEASED], stars > 3, _balanced(stars))
    taught: list[list[_Rows]] = [[], [], [sentiment]]
    with threadpool_limits(1):  # threads would change the order of sums, and so the model_id
        if findings.seed is not None and findings.acquired is not None:
            seed = _labelled(model, findings.seed, 1.0)
            trial = _trial(model, findings.seed, seed, anchors[SARCASTIC])
            provenance = provenance | {"trial": trial}
            if trial["seed_used"]:
                taught[SARCASTIC] = [
                    seed,
                    _labelled(model, findings.acquired, _ACQUIRED_IMPORTANCE),
                ]
        change = np.column_stack([_fit([anchors[n], *taught[n]]) for n in range(3)])
    arrays = dict(model.contents.arrays)
    steps = arrays["ngram_weights"] + np.rint(change[:_BUCKETS] / ngrams.STEP)
    arrays["ngram_weights"] = steps.clip(-32767, 32767).astype(np.int16)
    moved = arrays["pattern_weights"] + (_PATTERN_SCALE * change[_BUCKETS:]).round(4)
    arrays["pattern_weights"] = moved.astype(np.float32)
    return HybridModel(replace(model.contents, arrays=arrays, provenance=provenance))


def _with_patterns(model: HybridModel, findings: CorpusFindings) -> HybridModel:
    """The corpus's word classes; the shipped patterns that still stand in them; and new ones."""
    weights = dict.fromkeys(findings.patterns, np.zeros(3))
    for pattern, own in zip(model.patterns, model.contents.arrays["pattern_weights"], strict=True):
        if all(
            part == "CW" or "HFW" in findings.classes.describe(part) for part in pattern.split()
        ):
            weights[pattern] = own
    fitted = {"patterns": list(weights), "word_classes": findings.classes.to_json()}
    arrays = {"pattern_weights": np.array(list(weights.values()), np.float32).reshape(-1, 3)}
    contents = model.contents
    return HybridModel(
        replace(contents, fitted=contents.fitted | fitted, arrays=contents.arrays | arrays)
    )


def _features(model: HybridModel, sentences: Sentences) -> sparse.csr_array:
    buckets, offsets = ngrams.buckets(sentences.tokens)
    values = np.repeat(ngrams.scales(sentences.tokens), np.diff(offsets))
    grams = sparse.csr_array((values, buckets, offsets), (len(sentences), _BUCKETS))
    pairs = PatternIndex(model.patterns, model.classes).find(sentences.tokens)
    shape = len(sentences), len(model.patterns)
    matches = sparse.csr_array((np.full(len(pairs[0]), _PATTERN_SCALE), pairs), shape)
    return sparse.hstack([grams, matches], "csr")


def _balanced(stars: np.ndarray) -> np.ndarray:
    """Pleased and displeased reviews count alike, however many of each there are."""
    sides = [stars > 3, stars < 3]
    fewer = min(side.sum() for side in sides)
    return np.sum([side * _SENTIMENT_IMPORTANCE * fewer / max(side.sum(), 1) for side in sides], 0)


def _labelled(model: HybridModel, examples: Examples, importance: float) -> _Rows:
    return _Rows(
        _features(model, examples.sentences),
        model.signals(examples.sentences)[:, SARCASTIC],
        TARGETS[examples.labels],
        np.full(len(examples), importance),
    )


def folds(seed: Examples) -> np.ndarray:
    """By family, or by text where a row names none or the seed has too few."""
    enough = len(set(seed.families)) >= 3 * _FOLDS
    texts = seed.table["text"].to_pylist()
    keys = [(enough and family) or text for family, text in zip(seed.families, texts, strict=True)]
    return np.array([zlib.crc32(key.encode()) % _FOLDS for key in keys])


def verdict(labels: np.ndarray, before: np.ndarray, after: np.ndarray) -> dict[str, Any]:
    """Whether learning from the seed ranked its held-back rows at least as well as before."""
    if len(labels) < _MIN_ROWS_FOR_TRIAL or len(set(labels >= 3)) < 2:
        return {"auc_before": None, "auc_after": None, "seed_used": True}
    old, new = (round(float(roc_auc_score(labels >= 3, scores)), 4) for scores in (before, after))
    return {"auc_before": old, "auc_after": new, "seed_used": new >= old}


def _trial(model: HybridModel, examples: Examples, seed: _Rows, anchor: _Rows) -> dict[str, Any]:
    fold, before = folds(examples), model.signals(examples.sentences)
    after = before.copy()
    for held_back in (fold == number for number in range(_FOLDS)):
        change = _fit([anchor, seed.take(~held_back)])
        after[held_back, SARCASTIC] += seed.features[held_back] @ change
    logits = (text_logits(model.calibration, s, examples.sentences) for s in (before, after))
    return verdict(examples.labels, *logits)


def _fit(parts: list[_Rows]) -> np.ndarray:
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
