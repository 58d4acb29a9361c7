import json
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pytest
import reference_sasi as reference

from sasi_core import load_model
from sasi_core.examples import Examples, bundled_seed
from sasi_core.models.paper.neighbours import Neighbours
from sasi_core.models.paper.training import fit_paper
from sasi_core.patterns.parameters import Parameters
from sasi_core.patterns.selection import select
from sasi_core.text.sentences import split_reviews

SAMPLE = files("sasi_core").joinpath("data/sample/reviews.jsonl").read_text("utf-8").splitlines()
TEXTS = [json.loads(line)["text"] for line in SAMPLE]


def small_model(rows=None, **parameters):
    limits = Parameters(min_families=1, max_patterns=60, **parameters)
    seed, classes = Examples(rows or bundled_seed()[::9]), load_model("paper").classes
    return fit_paper(seed, classes, limits, select(seed, classes, limits))


@pytest.mark.parametrize(
    "parameters", [{}, {"vote_weights": "inverse", "neighbours": 2, "alpha": 0.5}]
)
def test_scores_equal_the_reference(parameters):
    model = small_model(**parameters)
    scored = model.score_sentences([*TEXTS[:60], "", "zzz", "?"]).to_pydict()
    expected = list(map(reference.Scorer(model).score, scored["text"]))
    assert scored["score"] == pytest.approx(expected)
    assert scored["is_sarcastic"] == [score >= 2.5 for score in expected]
    assert len(set(expected)) > 3
    assert expected[-2] == 1  # no pattern, so no neighbour


@pytest.mark.parametrize("rows", [3, 700])
def test_pruned_search_is_exact_even_among_ties(rows):
    draw = np.random.default_rng(rows)
    vectors, queries = (
        draw.choice([0, 40, 120, 1200], (size, 90), p=[0.93, 0.03, 0.03, 0.01]).astype(np.int16)
        for size in (rows, 120)
    )
    vectors[rows // 2 :] = vectors[: rows - rows // 2].copy()
    found, _ = Neighbours(vectors, 5, 85).nearest(queries)
    for query, nearest in zip(queries.astype(int), found, strict=True):
        matching = np.flatnonzero((vectors[:, :85] * query[:85]).any(axis=1))
        order = np.argsort(((vectors[matching] - query) ** 2).sum(axis=1), kind="stable")
        assert nearest[nearest >= 0].tolist() == matching[order][:5].tolist()


def test_the_model_id_ignores_the_seeds_row_order():
    seed = bundled_seed()[::9]
    assert small_model(seed).model_id == small_model(seed[::-1]).model_id
    assert small_model(seed).model_id != small_model(seed[1:]).model_id


def test_context_lets_a_pattern_run_into_the_next_sentence_of_the_same_review():
    seed, classes = Examples(bundled_seed()[::50]), load_model("paper").classes
    reviews = pa.table({"text": ["It fizzled. What marvellous luck!", "It fizzled.", "What x."]})

    def values(context):
        model = fit_paper(seed, classes, Parameters(context=context), ["it CW . what"])
        return (next(model.vectors(split_reviews(reviews)))[:, 0] == reference.UNIT).tolist()

    assert values(True) == [True, False, False, False]
    assert not any(values(False))
