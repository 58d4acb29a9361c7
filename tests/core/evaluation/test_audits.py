import numpy as np
import pytest

from sasi_core.evaluation.audits import Sample, estimates, priority_weights
from sasi_core.evaluation.thresholds import suggest_threshold


@pytest.mark.parametrize("factor", [0.4, 1, 2])
def test_intervals_cover_the_truth_of_a_model_that_is_off(factor):
    random = np.random.default_rng(0)
    chances = 1 / (1 + np.exp(-random.normal(-4, 1.7, 50_000)))
    truth, flagged, sizes = random.random(50_000) < factor * chances, chances > 0.3, chances**0.5
    wanted = {"sarcastic_share": truth.mean(), "precision": truth[flagged].mean()}
    wanted["recall"], found = flagged[truth].mean(), []
    for lots in random.random((100, 50_000)) / sizes:
        *rows, lost = np.argpartition(lots, 500)[:501]
        weights = priority_weights(sizes[rows], lots[lost])
        own = flagged[rows], truth[rows], chances[rows], chances.mean()
        found.append(estimates(Sample(weights, *own)))
    for name, value in wanted.items():
        assert np.mean([x[name]["low"] <= value <= x[name]["high"] for x in found]) >= 0.88
        assert np.mean([x[name]["value"] for x in found]) == pytest.approx(value, rel=0.1)


def of_strata(*strata):
    """Each is whether it is flagged, its size, and its labelled and sarcastic rows."""
    rows = [(size / n, flag, k < hits) for flag, size, n, hits in strata for k in range(n)]
    return estimates(Sample(*map(np.array, zip(*rows, strict=True))))


def test_rows_count_for_their_weights():
    found = of_strata((True, 1000, 100, 60), (False, 90_000, 100, 2))
    assert found["precision"]["value"] == pytest.approx(0.6)
    assert found["recall"]["value"] == pytest.approx(600 / (600 + 1800))


def test_finding_no_miss_in_a_sample_does_not_prove_full_recall():
    recall = of_strata((True, 1000, 100, 60), (False, 90_000, 100, 0))["recall"]
    assert recall["value"] == 1
    assert recall["low"] < 0.3


def test_a_census_has_no_sampling_error():
    found = of_strata((True, 10, 10, 6), (False, 50, 50, 2))
    assert found["recall"] == {"value": 0.75, "low": 0.75, "high": 0.75}


def test_nothing_flagged_leaves_precision_undefined():
    found = of_strata((False, 500, 50, 2))
    assert (found["precision"]["value"], found["recall"]["value"]) == (None, 0)


def test_the_suggested_threshold_is_the_lowest_that_is_precise_enough():
    probabilities = np.arange(100) / 100
    truth, weights = probabilities >= 0.6, np.where(probabilities < 0.6, 2.0, 1.0)
    found = suggest_threshold(probabilities, truth, weights, 0.8)
    assert (found["threshold"], found["reached"], found["flagged"]) == (0.55, True, 50)
    assert not suggest_threshold(probabilities, ~truth, weights, 0.8)["reached"]
    assert suggest_threshold(probabilities[-10:], truth[-10:], weights[-10:], 0.8) is None
