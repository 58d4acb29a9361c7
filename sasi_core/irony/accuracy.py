"""Detected strategies against gold labels: the paper's Table 3."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from sasi_core.evaluation.bootstrap import estimate, resample
from sasi_core.evaluation.metrics import ratio
from sasi_core.irony.names import STRATEGIES
from sasi_core.irony.pairs import wording

_METRICS = ("precision", "recall", "f1")


def strategy_matrix(labels: Sequence[Collection[str]]) -> np.ndarray:
    """A row per pair and a column per strategy."""
    cells = [[name in used for name in STRATEGIES] for used in labels]
    return np.array(cells, dtype=bool).reshape(len(labels), len(STRATEGIES))


def accuracy(
    messages: Sequence[str], gold: Sequence[Collection[str]], found: Sequence[Collection[str]]
) -> dict[str, Any]:
    """Each strategy and their micro-average, with 95% intervals from resampling messages."""
    truth, guess = strategy_matrix(gold), strategy_matrix(found)
    columns = {name: [i] for i, name in enumerate(STRATEGIES)} | {
        "micro": [*range(len(STRATEGIES))]
    }

    def measure(drawn: np.ndarray) -> dict[str, float]:
        totals = np.array([drawn @ (truth & guess), drawn @ truth, drawn @ guess])
        values = {}
        for name, chosen in columns.items():
            right, due, given = totals[:, chosen].sum(axis=1)
            values[f"{name} precision"] = ratio(right, given)
            values[f"{name} recall"] = ratio(right, due)
            values[f"{name} f1"] = ratio(2 * right, due + given)
        return values

    draws = resample(measure, np.array([wording(message) for message in messages]))
    return {
        name: {
            "gold": int(truth[:, chosen].sum()),
            **{metric: estimate(draws[f"{name} {metric}"]) for metric in _METRICS},
        }
        for name, chosen in columns.items()
    }
