"""Agreement between annotators, as the paper measures it."""

import numpy as np

from sasi_core.evaluation.metrics import SARCASTIC_LABEL, ratio


def fleiss_kappa(labels: np.ndarray) -> float:
    """Fleiss' kappa on sarcastic (3 to 5) against not, for a rows-by-annotators array.

    NaN marks a row that an annotator did not see: the paper's fifteen saw a fifth each. Rows
    with fewer than two labels say nothing on agreement and are left out. The result is NaN when
    no row remains or all labels fall on one side.
    """
    given = np.count_nonzero(~np.isnan(labels), axis=1)
    yes = np.count_nonzero(labels >= SARCASTIC_LABEL, axis=1)[given >= 2]
    given = given[given >= 2]
    if not len(given):
        return np.nan
    no = given - yes
    observed = np.mean((yes * (yes - 1) + no * (no - 1)) / (given * (given - 1)))
    share = np.mean(yes / given)
    by_chance = share**2 + (1 - share) ** 2
    return ratio(observed - by_chance, 1 - by_chance)
