"""What a weighted sample of labels says of a whole corpus.

The share is prediction-powered (Angelopoulos and others 2023), in its ratio form: the model's own
share, times the sarcasm that the sample holds over what the model expected of it.
"""

from dataclasses import dataclass

import numpy as np

from sasi_core.evaluation.bootstrap import Estimate, estimate

_DRAWS = 4000
_JEFFREYS = 0.5
# Even the plainest review is drawn as if it had this chance, or one miss would stand for too many.
LEAST_CHANCE = 0.005


@dataclass(frozen=True)
class Sample:
    """Each labelled row stands for `weights` rows of the corpus."""

    weights: np.ndarray
    flagged: np.ndarray
    truth: np.ndarray
    # The model's chance for each row, and its mean over the corpus. Not every sheet has them.
    chances: np.ndarray | None = None
    mean_chance: float | None = None


def priority_weights(sizes: np.ndarray, next_lot: float) -> np.ndarray:
    """Of the rows with the lowest lots, where a lot is a uniform number over the row's size and
    `next_lot` is the first that lost (Duffield, Lund and Thorup 2007)."""
    return 1 / np.minimum(1, sizes * next_lot)


def estimates(sample: Sample) -> dict[str, Estimate | None]:
    """`precision`, `recall` and `sarcastic_share`, with 95% intervals from a Bayesian bootstrap.

    A sample often holds no miss at all, and a plain bootstrap would then be sure that there is
    none. So the draws add half a row of each outcome.
    """
    random, flagged, truth = np.random.default_rng(0), sample.flagged, sample.truth
    chances = np.ones(len(truth)) if sample.chances is None else sample.chances
    # Like rows are drawn as one, so that the work does not grow with the sheet.
    alike = np.column_stack([flagged, truth, np.log(sample.weights).round(1)])
    cells, cell, counts = np.unique(alike, axis=0, return_inverse=True, return_counts=True)
    weights, expected = (np.bincount(cell.ravel(), sample.weights * x) for x in (1, chances))
    # A labelled row is certain. Only the others that it stands for vary.
    shares = np.vstack(
        [np.ones(len(counts)), random.gamma(counts, 1 / counts, (_DRAWS, len(counts)))]
    )
    drawn = counts + (weights - counts) * shares

    def total(is_flagged: bool, is_sarcastic: bool) -> np.ndarray:
        like, found = (
            flagged == is_flagged,
            drawn[:, (cells[:, :2] == (is_flagged, is_sarcastic)).all(1)],
        )
        unseen = (
            np.average(sample.weights[like] - 1, weights=chances[like] + 1e-9) if like.any() else 0
        )
        return found.sum(1) + unseen * np.append(0, random.gamma(_JEFFREYS, size=_DRAWS))

    right, wrong, missed = total(True, True), total(True, False), total(False, True)
    with np.errstate(invalid="ignore", divide="ignore"):
        factor = (right + missed) / (drawn @ (expected / weights))
        return {
            "precision": estimate(right / (right + wrong)),
            "recall": estimate(right / (right + missed)),
            "sarcastic_share": estimate(np.minimum(factor * sample.mean_chance, 1))
            if sample.mean_chance
            else None,
        }
