import numpy as np
import pytest
from sklearn import metrics as reference

from sasi_core.evaluation.metrics import Ranking, flag_metrics


@pytest.mark.parametrize("seed", range(5))
def test_weighted_metrics_with_ties_equal_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.random(200) < 0.3
    scores = np.round(random.random(200) + 0.4 * truth, 1)
    weights = random.integers(0, 4, 200).astype(float)
    flagged = scores > 0.7

    found = flag_metrics(truth, flagged, weights)
    for name in ("precision", "recall", "f1", "accuracy"):
        expected = getattr(reference, f"{name}_score")(truth, flagged, sample_weight=weights)
        assert found[name] == pytest.approx(expected)

    ranking = Ranking(truth, scores)
    auc = reference.roc_auc_score(truth, scores, sample_weight=weights)
    assert ranking.auc(weights) == pytest.approx(auc)
    precision, recall, _ = reference.precision_recall_curve(truth, scores, sample_weight=weights)
    np.testing.assert_allclose(
        ranking.precision_recall(weights), [precision[-2::-1], recall[-2::-1]]
    )


def test_error_shares_are_of_all_rows():
    found = flag_metrics(np.array([1, 1, 1, 0, 0]), np.array([1, 0, 0, 1, 0]))
    assert (found["false_positive_share"], found["false_negative_share"]) == (0.2, 0.4)


def test_f1_at_true_count_flags_as_many_as_are_sarcastic():
    ranking = Ranking(np.array([1, 0, 1, 0, 1]), np.array([0.9, 0.8, 0.7, 0.6, 0.5]))
    assert ranking.f1_at_true_count() == pytest.approx(2 / 3)


def test_a_constant_score_gets_chance_whatever_the_row_order():
    for truth in ([1, 0, 0, 0], [0, 0, 0, 1]):
        ranking = Ranking(np.array(truth), np.zeros(4))
        assert (ranking.auc(), ranking.f1_at_true_count()) == (0.5, 0.25)


def test_undefined_metrics_are_nan():
    plain = np.zeros(3, dtype=bool)
    found = flag_metrics(plain, plain)
    assert np.isnan([found["precision"], found["recall"], Ranking(plain, np.arange(3)).auc()]).all()
    assert found["accuracy"] == 1
