import numpy as np
import pytest
from statsmodels.stats import inter_rater

from sasi_core.evaluation.agreement import fleiss_kappa


@pytest.fixture
def labels():
    random = np.random.default_rng(1)
    return np.clip(random.integers(1, 6, (60, 1)) + random.integers(-2, 3, (60, 3)), 1, 5) * 1.0


def test_kappa_equals_statsmodels_on_the_binary_scale(labels):
    counts, _ = inter_rater.aggregate_raters((labels >= 3).astype(int))
    assert fleiss_kappa(labels) == pytest.approx(inter_rater.fleiss_kappa(counts))


def test_annotators_may_each_see_part_of_the_rows(labels):
    batches = np.full((61, 6), np.nan)
    batches[:30, :3], batches[30:60, 3:], batches[60, 0] = labels[:30], labels[30:], 5
    assert fleiss_kappa(batches) == pytest.approx(fleiss_kappa(labels))


@pytest.mark.parametrize("rows", [[[1, 2], [2, 1]], [[1, np.nan], [np.nan, 5]]])
def test_kappa_is_undefined_with_one_class_or_no_overlap(rows):
    assert np.isnan(fleiss_kappa(np.array(rows, dtype=float)))
