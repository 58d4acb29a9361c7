import numpy as np
import pyarrow as pa
import pytest

from sasi_core.errors import InputError
from sasi_core.evaluation.comparison import Gold
from sasi_core.evaluation.groups import Groups
from sasi_core.examples import Examples
from sasi_core.models.paper.cross_validation import CrossValidation, assign_folds, require_enough
from sasi_core.patterns.parameters import Parameters
from sasi_core.patterns.word_classes import WordClasses

WORDS = "oh i love how it the was and a of to".split()
CLASSES = WordClasses(dict.fromkeys(WORDS, 5000))


def gold_of(labels, groups):
    truth = np.array(labels) >= 3
    return Gold(truth, truth, np.ones(len(truth)), Groups(np.array(groups), "families"))


def validation(texts, labels, snippets=None):
    groups = np.arange(len(texts)) // 4
    rows = pa.table({"text": texts, "label": labels, "family_id": groups.astype(str)})
    return CrossValidation(rows, gold_of(labels, groups), CLASSES, Parameters(), snippets)


def measured(texts, labels):
    experiment = validation(texts, labels)
    return {row["name"]: row["auc"]["value"] for row in experiment.table([experiment.run(0)])}


def test_folds_keep_groups_whole_share_out_sarcasm_and_differ_by_repeat():
    groups = np.arange(300) // 3
    truth = groups < 10
    folds = assign_folds(truth, groups, 0)
    assert (folds.reshape(-1, 3) == folds[::3, None]).all()
    assert np.bincount(folds, truth).tolist() == [6] * 5
    assert np.bincount(folds).tolist() == [60] * 5
    assert (folds != assign_folds(truth, groups, 1)).mean() > 0.5


def test_each_row_of_the_table_uses_only_its_features():
    forms = ["oh i love w{} how it", "the w{} was a of to"]
    auc = measured([forms[n % 2].format(n) for n in range(60)], [5, 1] * 30)
    assert (auc["punctuation"], auc["patterns"], auc["pat+punct"]) == (
        pytest.approx(0.5, abs=0.1),
        1,
        1,
    )


def test_random_labels_are_not_learnt():
    """Selecting patterns or finding neighbours among the test rows would beat chance here."""
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice([*WORDS, "x", "y", "z"], 8)) for _ in range(400)]
    auc = measured(texts, random.choice([1, 5], 400))
    assert max(auc.values()) < 0.59


def test_enrichment_admits_nothing_of_the_test_fold():
    opening = "Oh I love how it broke"
    seed = Examples(pa.table({"text": [f"{opening} today."], "label": [5], "family_id": ["a"]}))
    test = pa.table({"text": ["This one is held out now.", "WHAT a day"], "family_id": ["b", "b"]})
    snippets = pa.table(
        {
            "text": [f"{opening} twice. What a day!", f"{opening} b.", "This one is held out too."],
            "family_id": ["c", "b", "c"],
        }
    )
    enriched = validation(["Unused."], [1], snippets).enrich(seed, test)
    assert sorted(enriched.table["text"].to_pylist()) == [f"{opening} today.", f"{opening} twice."]


def test_too_little_sarcasm_is_refused():
    with pytest.raises(InputError, match="They are in 2 and 8"):
        require_enough(gold_of([5, 5] + [1] * 8, range(10)), "seed.csv")
