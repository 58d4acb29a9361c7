"""What `cascade` and `deep` promise beyond the other models."""

import numpy as np
import pyarrow as pa
import pytest
from samples import REVIEWS

from sasi_core import load_model
from sasi_core.models.adaptation import adapt
from sasi_core.models.explanation import explain
from sasi_core.models.hybrid.adaptation import CorpusFindings
from sasi_core.models.loading import SHIPPED

BAD = REVIEWS.filter(REVIEWS["rating"].to_numpy() <= 2)


@pytest.fixture(params=["cascade", pytest.param("deep", marks=pytest.mark.slow)])
def model(request, shipped):
    return shipped(request.param)


def last_sentence(model, text, rating=None):
    review = pa.table({"text": [text], "rating": pa.array([rating], pa.float64())})
    return model.score_flat(review).to_pylist()[-1]


def test_cascade_is_the_default_and_fits_in_40_mb():
    assert load_model().method == "cascade"
    assert sum(file.stat().st_size for file in (SHIPPED / "cascade").iterdir()) < 40e6


def test_the_same_words_are_read_in_their_context(model):
    mock = last_sentence(model, "It caught fire on the first night. Just what I always wanted.")
    meant = last_sentence(model, "It is warm and fits well. Just what I always wanted.")
    assert mock["text_probability"] > 2 * meant["text_probability"]


@pytest.mark.parametrize(
    ("text", "rating", "kind"),
    [
        ("It died after two days. Thanks a lot, guys, great job!", 1, "irony"),
        ("The acting is wooden. I would rather watch paint dry on a sleeping sloth.", 1, "snark"),
        ("I bought it in May. The charger died after two days.", 1, None),
        ("It arrived early. Great charger, just what I needed.", 5, None),
    ],
)
def test_tells_irony_snark_complaint_and_praise_apart(model, text, rating, kind):
    assert last_sentence(model, text, rating)["kind"] == kind


@pytest.mark.parametrize(
    ("text", "rating", "flagged"),
    [
        ("Great, another charger that died after two days. Just what I needed.", 1, True),
        ("The charger died after two days.", 1, False),
        ("The charger died after two days.", None, False),
        ("Great charger, just what I needed.", 5, False),
        ("Great charger, just what I needed.", None, False),
    ],
)
def test_the_default_flags_sarcasm_and_not_complaint_or_praise(shipped, text, rating, flagged):
    assert explain(shipped("cascade"), text, rating)["is_sarcastic"] is flagged


def test_the_screen_leaves_unlikely_sentences_to_hybrid(model):
    reviews = BAD[:4]
    quick = load_model("hybrid").score_flat(reviews)["probability"].to_numpy()
    middle = float(np.median(quick))
    screened = load_model(model.method, screen=middle).score_flat(reviews)["probability"]
    assert np.array_equal(screened.to_numpy() == quick, quick <= middle)


def adapted(model):
    return adapt(model, CorpusFindings(model.classes, ["so CW !"], REVIEWS[:100]), {})


def test_with_no_seed_adapting_keeps_the_encoder_and_the_flags(shipped):
    model = shipped("cascade")
    after = adapted(model)
    assert after.model_id != model.model_id
    assert after.score_flat(BAD[:12])["kind"] == model.score_flat(BAD[:12])["kind"]
