"""Logistic regression on named binary features, kept as a table of weights."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from sasi_core.irony.classifiers import BIAS, probability

_INVERSE_PENALTY = 0.1
_MIN_EXAMPLES = 4


class Example(NamedTuple):
    features: set[str]
    label: bool
    fold: int


def fit_weights(examples: Sequence[Example]) -> dict[str, float]:
    counts = Counter(feature for example in examples for feature in example.features)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {f: 1 for f in example.features if counts[f] >= _MIN_EXAMPLES} for example in examples
    )
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
    model.fit(matrix, [example.label for example in examples])
    weights = dict(zip(vectorizer.feature_names_, model.coef_[0].round(3).tolist(), strict=True))
    return {**weights, BIAS: round(float(model.intercept_[0]), 3)}


def cross_validated(examples: Sequence[Example]) -> list[float]:
    """Each example's probability from a model fitted on the other folds."""
    models = {
        fold: fit_weights([example for example in examples if example.fold != fold])
        for fold in {example.fold for example in examples}
    }
    return [probability(models[example.fold], example.features) for example in examples]
