"""Gives `hybrid` a corpus's word classes, patterns and tone. Its sentences keep their scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse
from threadpoolctl import threadpool_limits

from sasi_core.models.base import correction, ngrams
from sasi_core.models.base.learning import Rows, fit_correction
from sasi_core.models.base.signals import IRONY, PLEASED, logistic
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.patterns.phrases import PatternIndex
from sasi_core.patterns.word_classes import WordClasses
from sasi_core.text.sentences import Sentences, split_reviews

_PATTERN_SCALE = 0.3  # a matched pattern may move about as far as an n-gram
_ANCHOR_IMPORTANCE = 0.3
_SENTIMENT_IMPORTANCE = 0.1
_BUCKETS = 1 << ngrams.BITS


@dataclass(frozen=True)
class CorpusFindings:
    classes: WordClasses
    patterns: list[str]
    # A sample.
    reviews: pa.Table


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
        Rows(
            features, after[:, n], logistic(before[:, n]), np.full(len(corpus), _ANCHOR_IMPORTANCE)
        )
        for n in range(IRONY + 1)
    ]
    stars = findings.reviews["rating"].to_numpy()[corpus.row_of]
    sentiment = Rows(features, after[:, PLEASED], stars > 3, _balanced(stars))
    taught: list[list[Rows]] = [[], [], [sentiment], []]
    with threadpool_limits(1):  # threads would change the order of sums, and so the model_id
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
    pairs = PatternIndex(model.patterns, model.classes).find(sentences.tokens)
    shape = len(sentences), len(model.patterns)
    matches = sparse.csr_array((np.full(len(pairs[0]), _PATTERN_SCALE), pairs), shape)
    return sparse.hstack([correction.features(sentences.tokens), matches], "csr")


def _balanced(stars: np.ndarray) -> np.ndarray:
    """Pleased and displeased reviews count alike, however many of each there are."""
    sides = [stars > 3, stars < 3]
    fewer = min(side.sum() for side in sides)
    return np.sum([side * _SENTIMENT_IMPORTANCE * fewer / max(side.sum(), 1) for side in sides], 0)
