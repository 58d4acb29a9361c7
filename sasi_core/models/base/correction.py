"""The last local stage: what a user's labels add to any model's logits, as weights of n-grams."""

import numpy as np
from scipy import sparse, special

from sasi_core.models.base import ngrams
from sasi_core.text.tokens import Tokens

ARRAY = "correction"


def shifts(weights: np.ndarray, intercept: float, tokens: Tokens) -> np.ndarray:
    buckets, offsets = ngrams.buckets(tokens)
    sums = np.diff(np.append(0, np.cumsum(weights[buckets], dtype=np.int64))[offsets])
    return intercept + sums * ngrams.STEP * ngrams.scales(tokens)


def shifted(probabilities: np.ndarray, by: np.ndarray) -> np.ndarray:
    return special.expit(special.logit(probabilities) + by)


def features(tokens: Tokens) -> sparse.csr_array:
    """A row for each sentence, which a vector of weights turns into its shift."""
    buckets, offsets = ngrams.buckets(tokens)
    values = np.repeat(ngrams.scales(tokens), np.diff(offsets))
    return sparse.csr_array((values, buckets, offsets), (len(offsets) - 1, 1 << ngrams.BITS))
