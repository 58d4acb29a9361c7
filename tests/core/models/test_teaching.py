import numpy as np
import pyarrow as pa
import pytest
from samples import REVIEWS

from sasi_core.examples import bundled_seed
from sasi_core.models.base.model import Options
from sasi_core.models.loading import from_files
from sasi_core.models.teaching import LABEL, teach

TEXTS = list(dict.fromkeys(REVIEWS["title"].to_pylist()))
NO_REVIEWS, NO_LINES = pa.table({"text": pa.array([], pa.string())}), pa.table({})


def from_lines(model, texts, targets):
    lines = pa.table({"text": texts, "target": np.array(targets, float)})
    return teach(model, NO_REVIEWS, lines, REVIEWS, {})


def from_reviews(model, sentences, targets, is_fair):
    labels = {review_id: [] for review_id in REVIEWS["review_id"].to_pylist()}
    for row, target in zip(sentences, targets, strict=True):
        labels[row["review_id"]].append({"text": row["text"], "target": target, "is_fair": is_fair})
    labelled = REVIEWS.append_column("labels", pa.array(labels.values(), pa.list_(LABEL)))
    return teach(model, labelled, NO_LINES, REVIEWS, {})


def chances(model, texts=None):
    scores = model.score_flat(REVIEWS) if texts is None else model.score_sentences(texts)
    return scores["probability"].to_numpy()


@pytest.mark.parametrize("name", ["hybrid", "cascade"])
def test_a_seed_teaches_a_house_idiom_that_carries_to_unseen_sentences(shipped, name):
    model, idiom = shipped(name), [f"{text}, per the brochure" for text in TEXTS[:80]]
    taught = from_lines(model, idiom[:60] + TEXTS[80:140], [1] * 60 + [0] * 60)
    trial = taught.contents.provenance["trial"]
    assert trial["average_precision_after"] > trial["average_precision_before"]
    stored = from_files(taught.files, "its folder", Options())
    assert (chances(stored, idiom[60:]) > 1.3 * chances(model, idiom[60:])).all()


def test_a_seed_that_is_rich_in_sarcasm_does_not_raise_the_base_rate(shipped):
    model, seed = shipped("hybrid"), bundled_seed()[::4]
    taught = from_lines(model, seed["text"], seed["label"].to_numpy() >= 3)
    assert taught.model_id != model.model_id
    assert chances(taught).sum() == pytest.approx(chances(model).sum(), rel=0.1)


def test_a_seed_of_wrong_flags_alone_takes_them_away(shipped):
    model = shipped("hybrid")
    rows = model.score_flat(REVIEWS).to_pylist()
    wrong = [n for n, row in enumerate(rows) if 0.27 < row["probability"] < 0.5][:20]
    after = chances(from_reviews(model, [rows[n] for n in wrong], [0.0] * len(wrong), False))
    assert (after[wrong] >= model.threshold).mean() < 0.5
    others = np.delete(after, wrong).sum()
    assert others == pytest.approx(np.delete(chances(model), wrong).sum(), rel=0.1)


def test_the_judges_verdicts_set_the_level(shipped):
    model = shipped("hybrid")
    read = [row for row in model.score_flat(REVIEWS).to_pylist() if row["probability"] > 0.03]
    taught = from_reviews(model, read, [min(2 * row["probability"], 1) for row in read], True)
    assert chances(taught).sum() > 1.4 * chances(model).sum()


def test_a_seed_that_does_harm_leaves_the_old_model(shipped):
    # Each text comes twice, once with a tail and the other label: held back, it is always misled.
    model, texts, targets = shipped("hybrid"), TEXTS[:90], [1, 0] * 45
    taught = from_lines(model, texts + [f"{text} then" for text in texts], targets + targets[::-1])
    assert not taught.contents.provenance["trial"]["seed_used"]
    assert taught.model_id == model.model_id
