"""Fits a small correction to the linear weights of `hybrid`."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from sasi_core.examples import TARGETS, Examples
from sasi_core.models.base.learning import (
    ANCHOR_IMPORTANCE,
    FOLDS,
    CorpusFindings,
    Rows,
    fit_correction,
    folds,
    verdict,
)
from sasi_core.models.base.signals import IRONY, PLEASED, SARCASTIC, calibrated, logistic
from sasi_core.models.hybrid import ngrams
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.patterns.phrases import PatternIndex
from sasi_core.text.sentences import Sentences, split_reviews

_PATTERN_SCALE = 0.3  # a matched pattern may move about as far as an n-gram
_ACQUIRED_IMPORTANCE = 0.05  # an inherited label is often wrong
_SENTIMENT_IMPORTANCE = 0.1
_BUCKETS = 1 << ngrams.BITS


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
        Rows(features, after[:, n], logistic(before[:, n]), np.full(len(corpus), ANCHOR_IMPORTANCE))
        for n in range(IRONY + 1)
    ]
    stars = findings.reviews["rating"].to_numpy()[corpus.row_of]
    sentiment = Rows(features, after[:, PLEASED], stars > 3, _balanced(stars))
    taught: list[list[Rows]] = [[], [], [sentiment], []]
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
        change = np.column_stack(
            [fit_correction([a, *more]) for a, more in zip(anchors, taught, strict=True)]
        )
    arrays = dict(model.contents.arrays)
    steps = arrays["ngram_weights"] + np.rint(change[:_BUCKETS] / ngrams.STEP)
    arrays["ngram_weights"] = steps.clip(-32767, 32767).astype(np.int16)
    moved = arrays["pattern_weights"] + (_PATTERN_SCALE * change[_BUCKETS:]).round(4)
    arrays["pattern_weights"] = moved.astype(np.float32)
    return HybridModel(replace(model.contents, arrays=arrays, provenance=provenance))


def _with_patterns(model: HybridModel, findings: CorpusFindings) -> HybridModel:
    """The corpus's word classes; the shipped patterns that still stand in them; and new ones."""
    weights = dict.fromkeys(findings.patterns, np.zeros(IRONY + 1))
    for pattern, own in zip(model.patterns, model.contents.arrays["pattern_weights"], strict=True):
        if all(
            part == "CW" or "HFW" in findings.classes.describe(part) for part in pattern.split()
        ):
            weights[pattern] = own
    fitted = {"patterns": list(weights), "word_classes": findings.classes.to_json()}
    arrays = {
        "pattern_weights": np.array(list(weights.values()), np.float32).reshape(-1, IRONY + 1)
    }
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


def _labelled(model: HybridModel, examples: Examples, importance: float) -> Rows:
    return Rows(
        _features(model, examples.sentences),
        model.signals(examples.sentences)[:, SARCASTIC],
        TARGETS[examples.labels],
        np.full(len(examples), importance),
    )


def _trial(model: HybridModel, examples: Examples, seed: Rows, anchor: Rows) -> dict[str, Any]:
    fold, before = folds(examples), model.signals(examples.sentences)
    after = before.copy()
    for held_back in (fold == number for number in range(FOLDS)):
        change = fit_correction([anchor, seed.take(~held_back)])
        after[held_back, SARCASTIC] += seed.features[held_back] @ change
    unrated = np.full(len(examples), np.nan)
    scores = (
        calibrated(model.calibration, s, examples.sentences, unrated) for s in (before, after)
    )
    return verdict(examples.labels, *(each.text_probability for each in scores))
