"""Weights that prefer the rewrites that people wrote."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

from sasi_core.irony.pairs import wording
from sasi_core.irony.parsing import parse
from sasi_core.irony.rewriting.candidates import Candidate, find_candidates

_PENALTY = 2.0
_MIN_MESSAGES = 3


def references(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    """The wordings of each message's interpretations, less the plain copies."""
    found: dict[str, set[str]] = defaultdict(set)
    for message, interpretation in pairs:
        found[message].update({wording(interpretation)} - {wording(message)})
    return dict(found)


def ranking_weights(pairs: Iterable[tuple[str, str]]) -> dict[str, float]:
    written = references(pairs)
    choices: list[list[Candidate]] = []
    matches: list[bool] = []
    for message, doc in zip(written, parse(written), strict=True):
        candidates = find_candidates(doc, message)
        own = [wording(candidate.text) in written[message] for candidate in candidates]
        # A message on which every candidate fails says nothing about their order.
        if any(own):
            choices.append(candidates)
            matches += own
    return _conditional_logit(choices, np.array(matches, dtype=float))


def _conditional_logit(choices: list[list[Candidate]], chosen: np.ndarray) -> dict[str, float]:
    """A softmax over each message's candidates, in which every match counts as one choice."""
    seen = Counter(f for choice in choices for f in {f for each in choice for f in each.features})
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {f: 1 for f in each.features if seen[f] >= _MIN_MESSAGES}
        for choice in choices
        for each in choice
    )
    group = np.repeat(np.arange(len(choices)), [len(choice) for choice in choices])
    votes = np.bincount(group, chosen)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(matrix @ weights)
        share = odds / np.bincount(group, odds)[group]
        value = -chosen @ np.log(share) + _PENALTY * weights @ weights
        return value, matrix.T @ (votes[group] * share - chosen) + 2 * _PENALTY * weights

    fitted = minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(vectorizer.feature_names_, fitted.round(3).tolist(), strict=True))
