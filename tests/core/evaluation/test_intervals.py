import numpy as np
import pytest

from sasi_core.evaluation.bootstrap import estimate, resample
from sasi_core.evaluation.comparison import Gold, Prediction, differences, estimates, measure
from sasi_core.evaluation.groups import Groups
from sasi_core.evaluation.stratified import Stratum, estimate_corpus


def width(found):
    return found["high"] - found["low"]


def test_the_interval_is_that_of_the_groups_not_of_their_rows():
    values = np.random.default_rng(0).normal(size=100)
    rows = np.repeat(values, 25)
    means = resample(lambda w: {"mean": np.average(rows, weights=w)}, np.arange(2500) // 25)
    found = estimate(means["mean"])
    assert found["value"] == pytest.approx(values.mean())
    assert width(found) == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)


def test_a_paired_difference_is_tighter_than_either_interval():
    random = np.random.default_rng(0)
    truth = random.random(400) < 0.4
    gold = Gold(truth, np.arange(400) < 200, np.ones(400), Groups(np.arange(400) // 4, "families"))
    noise = random.normal(size=400)
    weak, strong = (
        measure(gold, Prediction("m", scores > 1, scores, scores), 200)
        for scores in (noise + 0.8 * truth, noise + 0.9 * truth)
    )
    gain = differences(strong, weak)["auc"]
    assert gain["low"] > 0
    assert width(gain) < width(estimates(weak)["auc"]) / 4


def test_the_low_rated_auc_sees_only_low_rated_rows():
    truth, low = np.array([1, 0, 1, 0], dtype=bool), np.array([1, 1, 0, 0], dtype=bool)
    gold = Gold(truth, low, np.ones(4), Groups(np.arange(4), "texts"))
    prediction = Prediction("m", truth, truth * 1.0, np.array([0.6, 0.5, 0.1, 0.9]))
    found = {name: values[0] for name, values in measure(gold, prediction, 1).items()}
    assert (found["auc"], found["text_auc"], found["text_auc_low_rated"]) == (1, 0.25, 1)


def test_strata_are_weighted_by_their_size():
    found = estimate_corpus([Stratum(True, 1000, 100, 60), Stratum(False, 90_000, 100, 2)])
    assert found["precision"]["value"] == pytest.approx(0.6)
    assert found["recall"]["value"] == pytest.approx(600 / (600 + 1800))


def test_finding_no_miss_in_a_sample_does_not_prove_full_recall():
    recall = estimate_corpus([Stratum(True, 1000, 100, 60), Stratum(False, 90_000, 100, 0)])[
        "recall"
    ]
    assert recall["value"] == 1
    assert recall["low"] < 0.3


def test_a_census_has_no_sampling_error():
    found = estimate_corpus([Stratum(True, 10, 10, 6), Stratum(False, 50, 50, 2)])
    assert found["recall"] == {"value": 0.75, "low": 0.75, "high": 0.75}


def test_nothing_flagged_leaves_precision_undefined():
    found = estimate_corpus([Stratum(False, 500, 50, 2)])
    assert (found["precision"]["value"], found["recall"]["value"]) == (None, 0)


def test_audit_intervals_cover_the_truth():
    random = np.random.default_rng(0)
    corpus = [(True, 2000, 1200), (False, 20_000, 600), (False, 180_000, 360)]
    truth = {"precision": 0.6, "recall": 1200 / 2160}
    covered = dict.fromkeys(truth, 0)
    for _ in range(100):
        strata = [
            Stratum(flagged, size, 100, random.hypergeometric(sarcastic, size - sarcastic, 100))
            for flagged, size, sarcastic in corpus
        ]
        for name, found in estimate_corpus(strata).items():
            covered[name] += found["low"] <= truth[name] <= found["high"]
    assert min(covered.values()) >= 90
