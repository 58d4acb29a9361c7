"""Logistic regression on named binary features, kept as a table of weights."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from sasi_core.irony.classifiers import BIAS, probability


def fit_weights(
    examples: Sequence[Collection[str]], labels: Sequence[bool], *, c: float, min_count: int
) -> dict[str, float]:
    counts = Counter(feature for features in examples for feature in features)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        [{f: 1 for f in features if counts[f] >= min_count} for features in examples]
    )
    model = LogisticRegression(C=c, max_iter=1000).fit(matrix, labels)
    weights = dict(zip(vectorizer.feature_names_, model.coef_[0].round(3).tolist(), strict=True))
    return {**weights, BIAS: round(float(model.intercept_[0]), 3)}


def cross_validated(
    examples: Sequence[Collection[str]],
    labels: Sequence[bool],
    folds: Sequence[int],
    *,
    c: float,
    min_count: int,
) -> np.ndarray:
    """Each example's probability from a model fitted on the other folds."""
    predicted = np.zeros(len(examples))
    for fold in set(folds):
        train = [i for i, own in enumerate(folds) if own != fold]
        weights = fit_weights(
            [examples[i] for i in train], [labels[i] for i in train], c=c, min_count=min_count
        )
        for i in np.flatnonzero(np.asarray(folds) == fold):
            predicted[i] = probability(weights, examples[i])
    return predicted
