"""What every model promises."""

import json
import shutil
from datetime import date

import numpy as np
import pyarrow as pa
import pytest
from samples import REVIEWS as SAMPLE_REVIEWS

from sasi_core import load_model, schema
from sasi_core.errors import InputError
from sasi_core.examples import bundled_seed
from sasi_core.models.loading import SHIPPED

TEXTS = bundled_seed()["text"].to_pylist()[::70]
REVIEWS = pa.table(
    {
        "review_id": ["a", "b", "c", None],
        "rating": [1, None, 9, 5],
        "date": ["2024-02-29", None, None, None],
        "title": ["Thanks for nothing", None, "Only a title", None],
        "text": ["It broke. Great job, guys.", "Fine.", None, "<br>"],
    }
)


@pytest.fixture(params=["paper", "hybrid", "cascade", pytest.param("deep", marks=pytest.mark.slow)])
def model(request, shipped):
    return shipped(request.param)


def test_a_row_per_review_in_order(model):
    scored = model.score_reviews(REVIEWS)
    assert scored.schema == schema.SCORED_REVIEW
    rows = scored.to_pylist()
    assert [[s["position"] for s in row["sentences"]] for row in rows] == [[0, 1, 2], [1], [0], []]
    assert [row["probability"] is None for row in rows] == [False, False, False, True]
    assert rows[0]["date"] == date(2024, 2, 29)
    flat = model.score_flat(REVIEWS).select(schema.SCORED_SENTENCE.names)
    assert flat.to_pylist() == [sentence for row in rows for sentence in row["sentences"]]


def test_no_rows_in_no_rows_out(model):
    assert model.score_reviews(REVIEWS[:0]) == schema.SCORED_REVIEW.empty_table()
    assert model.score_sentences([]) == schema.SCORED_SENTENCE.empty_table()


def test_scores_do_not_depend_on_batch_or_order(model):
    together = model.score_sentences(TEXTS).to_pylist()
    assert together == model.score_sentences(TEXTS[::-1]).to_pylist()[::-1]
    assert together == [model.score_sentences([text]).to_pylist()[0] for text in TEXTS]


def test_a_review_scores_the_same_in_any_company(model):
    reviews = SAMPLE_REVIEWS[10:40:4]
    together = model.score_reviews(reviews).to_pylist()
    assert together == [model.score_reviews(reviews[n : n + 1]).to_pylist()[0] for n in range(8)]


def test_a_reviews_flag_agrees_with_its_probability_and_its_sentences(model):
    mocking = {"text": ["It broke in a day. Thanks a lot, great job!"], "rating": [1]}
    reviews = pa.concat_tables([pa.table(mocking), SAMPLE_REVIEWS[:6].select(list(mocking))])
    for row in model.score_reviews(reviews).to_pylist():
        flags = [sentence["is_sarcastic"] for sentence in row["sentences"]]
        assert row["is_sarcastic"] == (row["probability"] >= model.threshold) == any(flags)
        has_kind = [sentence["kind"] is not None for sentence in row["sentences"]]
        assert has_kind == [flag and model.method != "paper" for flag in flags]


def test_text_probability_never_sees_the_rating(model):
    low, high, unknown = (model.score_sentences(TEXTS, [r] * len(TEXTS)) for r in (1, 5, None))
    assert low["text_probability"] == high["text_probability"] == unknown["probability"]
    assert np.allclose(low["score"], 1 + 4 * low["probability"].to_numpy())


def test_any_text_gets_a_probability(model):
    scored = model.score_sentences([None, "", "😀", "\ud800", "word " * 50_000])
    assert all(0 <= p <= 1 for p in scored["probability"].to_pylist())


def test_the_threshold_changes_flags_and_scoring_id_but_not_model_id():
    usual, eager = load_model("hybrid"), load_model("hybrid", threshold=0)
    assert usual.model_id == eager.model_id
    assert usual.scoring_id != eager.scoring_id
    assert all(eager.score_sentences(TEXTS)["is_sarcastic"].to_pylist())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: load_model("nowhere"), "nowhere: no such model"),
        (lambda: load_model("hybrid", screen=0.1), "cascade and deep only"),
        (lambda: load_model("hybrid", threshold=50), "from 0 to 1"),
        (lambda: load_model().score_sentences("text"), "list of texts"),
        (lambda: load_model().score_sentences(["a"], [1, 2]), "1 texts but 2 ratings"),
        (lambda: load_model().score_reviews(pa.table({"body": ["a"]})), "no text column"),
    ],
)
def test_misuse_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def _edit(**changes):
    return lambda content: json.dumps(json.loads(content) | changes).encode()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.json", _edit(format_version=99), "newer.*upgrade"),
        ("model.json", _edit(settings={}), "does not match its model_id"),
        ("model.json", lambda content: content[:99], "model.json: the model is damaged"),
        ("model.json", lambda content: b"[]", "model.json: the model is damaged"),
        ("arrays.npz", lambda content: content[:999], "arrays.npz: the model is damaged"),
        ("arrays.npz", lambda content: b"\x80\x04K\x01.", "arrays.npz: the model is damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, name, damage, message):
    folder = shutil.copytree(SHIPPED / "paper", tmp_path / "model")
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        load_model(folder)
