"""Ridge logistic regression on top of fixed logits, which scikit-learn does not offer."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from sasi_core.models.base.signals import logistic


@dataclass(frozen=True)
class Rows:
    features: sparse.csr_array
    logits: np.ndarray
    targets: np.ndarray
    importance: np.ndarray

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(*(part[rows] for part in vars(self).values()))


def stacked(parts: list[Rows]) -> Rows:
    names = ("logits", "targets", "importance")
    columns = (np.concatenate([getattr(part, name) for part in parts]) for name in names)
    return Rows(sparse.vstack([part.features for part in parts], "csr"), *columns)


def fit_correction(parts: list[Rows], spreads: np.ndarray | None = None) -> np.ndarray:
    """`spreads` are the weights' prior standard deviations, which are otherwise 1."""
    rows = stacked(parts)
    used = np.flatnonzero(np.bincount(rows.features.indices))
    change, features = np.zeros(rows.features.shape[1]), rows.features[:, used]
    spread = 1.0 if spreads is None else spreads[used]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        moved = rows.logits + features @ (spread * weights)
        value = rows.importance @ (np.logaddexp(0, moved) - rows.targets * moved)
        slope = spread * (features.T @ (rows.importance * (logistic(moved) - rows.targets)))
        return value + weights @ weights / 2, slope + weights

    if len(used):
        limits = {"maxiter": 25, "maxcor": 5}
        found = optimize.minimize(loss, change[used], jac=True, method="L-BFGS-B", options=limits)
        change[used] = spread * found.x
    return change
