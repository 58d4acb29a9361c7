"""Classification metrics. All take row weights, which serve both the bootstrap and audits.

A metric that is undefined on the rows given, such as precision with nothing flagged, is NaN.
"""

import numpy as np

# The paper counts labels 3 to 5 as sarcastic.
SARCASTIC_LABEL = 3


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole > 0 else np.nan


def flag_metrics(
    truth: np.ndarray, flagged: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    """The columns of the paper's Tables 2 and 3. Both error shares are of all rows, as there."""
    cells = np.bincount(2 * truth.astype(int) + flagged.astype(int), weights, minlength=4)
    passed, false_alarms, missed, found = cells
    total = cells.sum()
    return {
        "precision": ratio(found, found + false_alarms),
        "recall": ratio(found, found + missed),
        "f1": ratio(2 * found, 2 * found + false_alarms + missed),
        "accuracy": ratio(found + passed, total),
        "false_positive_share": ratio(false_alarms, total),
        "false_negative_share": ratio(missed, total),
    }


class Ranking:
    """Rows ordered by score, sorted once so that any weighting of them is cheap to measure.

    Rows of equal score form one level, so no metric depends on the order of the rows.
    """

    def __init__(self, truth: np.ndarray, scores: np.ndarray) -> None:
        levels, level_of_row = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)
        self._size = 2 * len(levels)
        self._cell = 2 * level_of_row + np.asarray(truth, dtype=int)

    def _by_level(self, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The weight of sarcastic and of plain rows at each level, highest score first."""
        cells = np.bincount(self._cell, weights, minlength=self._size).astype(float)
        return cells[1::2], cells[0::2]

    def auc(self, weights: np.ndarray | None = None) -> float:
        """The chance that a sarcastic row outscores a plain one, a tie counting half."""
        sarcastic, plain = self._by_level(weights)
        above = np.cumsum(sarcastic) - sarcastic / 2
        return ratio((above * plain).sum(), sarcastic.sum() * plain.sum())

    def f1_at_true_count(self, weights: np.ndarray | None = None) -> float:
        """F1 when as many rows are flagged as are sarcastic; precision and recall equal it.

        A level that straddles the cut is flagged in part, which is the mean over tie orders.
        """
        sarcastic, plain = self._by_level(weights)
        flagged = np.cumsum(np.append(0, sarcastic + plain))
        found = np.cumsum(np.append(0, sarcastic))
        return ratio(np.interp(found[-1], flagged, found), found[-1])

    def precision_recall(self, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Precision and recall at every threshold, from the highest down."""
        sarcastic, plain = self._by_level(weights)
        present = sarcastic + plain > 0
        found = np.cumsum(sarcastic[present])
        return found / np.cumsum((sarcastic + plain)[present]), found / sarcastic.sum()
