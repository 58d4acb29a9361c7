import numpy as np
import pytest

from sasi_core.evaluation.bootstrap import estimate, resample
from sasi_core.evaluation.comparison import Gold, Prediction, differences, estimates, measure
from sasi_core.evaluation.groups import Groups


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
