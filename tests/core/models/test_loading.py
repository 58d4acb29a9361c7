"""Model folders of earlier formats score as they did in the release that wrote them."""

import json

import numpy as np
import pytest
from samples import RELEASED, REVIEWS

from sasi_core import load_model

THEN = json.loads((RELEASED / "scores.json").read_text())
THEN_IN_FORMAT_2 = json.loads((RELEASED / "format_2" / "scores.json").read_text())


@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=[pytest.mark.slow] * ("deep" in case)) for case in THEN]
)
def test_a_released_model_scores_as_it_did(case):
    then, method = THEN[case], case.partition(",")[0]
    if method == "deep":
        pytest.importorskip("safetensors", reason="needs the deep extra")
    model = load_model(RELEASED / "models" / method, **then["options"])
    reviews = model.score_reviews(REVIEWS[:4].select(["title", "text", "rating"])).to_pylist()
    sentences = [sentence for review in reviews for sentence in review["sentences"]]
    assert model.scoring_id_in_format_1 == then["scoring_id"]
    # An 8-bit network's logits differ a little from one kind of processor to another.
    slack = 0.25 if method == "deep" else 1e-9
    found = [[each["probability"], each["text_probability"]] for each in sentences]
    assert np.allclose(found, then["sentences"], rtol=slack, atol=0)
    assert np.allclose([each["probability"] for each in reviews], then["reviews"], slack, 0)
    assert {each["kind"] for each in sentences} == {None}


@pytest.mark.parametrize("case", THEN_IN_FORMAT_2)
def test_the_default_of_format_2_scores_as_it_did(case):
    then = THEN_IN_FORMAT_2[case]
    model = load_model(RELEASED / "format_2" / "cascade", **then["options"])
    scored = model.score_flat(REVIEWS[:4].select(["title", "text", "rating"]))
    found = np.column_stack([scored["probability"], scored["text_probability"]])
    assert model.model_id == then["model_id"]
    assert np.allclose(found, then["sentences"], rtol=1e-9 if then["options"] else 0.25, atol=0)
