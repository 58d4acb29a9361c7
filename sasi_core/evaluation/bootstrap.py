"""Percentile intervals from a cluster bootstrap.

Sentences about one product resemble each other, so whole groups are resampled, not rows.
"""

from collections.abc import Callable
from typing import TypedDict

import numpy as np

RESAMPLES = 1000
PERCENTILES = (2.5, 97.5)


class Estimate(TypedDict):
    """A value and its 95% interval. None where undefined."""

    value: float | None
    low: float | None
    high: float | None


def resample(
    measure: Callable[[np.ndarray], dict[str, float]],
    groups: np.ndarray,
    resamples: int = RESAMPLES,
) -> dict[str, np.ndarray]:
    """Each metric on the rows as they are (element 0), then on every resample.

    `measure` is told how many times each row was drawn. The draws depend on `groups` alone, so
    results repeat, and two models' arrays can be subtracted for a paired comparison.
    """
    names, group_of_row = np.unique(groups, return_inverse=True)
    random = np.random.default_rng(0)
    results = [measure(np.ones(len(groups)))]
    for _ in range(resamples):
        drawn = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))
        results.append(measure(drawn[group_of_row].astype(float)))
    return {name: np.array([result[name] for result in results]) for name in results[0]}


def estimate(values: np.ndarray) -> Estimate:
    """Element 0, with the interval of the rest. Draws that leave it undefined are left out."""
    value, draws = float(values[0]), values[1:][~np.isnan(values[1:])]
    if np.isnan(value):
        return Estimate(value=None, low=None, high=None)
    if not len(draws):
        return Estimate(value=value, low=None, high=None)
    low, high = np.percentile(draws, PERCENTILES)
    return Estimate(value=value, low=min(float(low), value), high=max(float(high), value))
