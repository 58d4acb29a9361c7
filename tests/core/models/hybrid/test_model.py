import numpy as np
import pyarrow as pa
import reference_sasi
import reference_text
from samples import REVIEWS

from sasi_core import load_model
from sasi_core.examples import bundled_seed
from sasi_core.kernels.hashing import key_of
from sasi_core.models.adaptation import adapt
from sasi_core.models.explanation import explain
from sasi_core.models.hybrid.adaptation import CorpusFindings
from sasi_core.text.sentences import prepare

MODEL = load_model("hybrid")
TEXTS = REVIEWS["title"].to_pylist()


def chain(key, following):
    return ((key ^ key >> 32) * 0x100000001B3 + following) * 0x9E3779B97F4A7C15 % 2**64


def reference_signals(text, kinds):
    arrays, tokens = MODEL.contents.arrays, reference_text.tokens(text)
    keys, grams, one, two = [key_of(token) for token in tokens], [], 1, 1
    for key, kind in zip(keys, kinds, strict=True):
        one, two, three = chain(2, key), chain(one, key), chain(two, key)
        grams += [chain(one, 3) if kind == 2 else one, two, three]
    rows = [gram >> 45 for gram in (*grams, chain(one, 2), chain(two, 2))]
    total = arrays["ngram_weights"][rows].sum(axis=0) / 2048 / (len(tokens) + 4) ** 0.5

    row_of = {key: row + 2 for row, key in enumerate(arrays["words"].tolist())}
    vectors = arrays["word_vectors"][[1, *(row_of.get(key, 0) for key in keys), 1]].astype(float)
    parts = (vectors @ arrays["filters"] * arrays["filter_step"]).reshape(-1, 3, 64)
    active = (parts[:-2, 0] + parts[1:-1, 1] + parts[2:, 2] + arrays["kind_vectors"][kinds]).clip(0)
    total += (arrays["readout"][0] @ active.max(0) + arrays["readout"][1] @ active.mean(0)) / 2**20

    found = reference_sasi.candidates(tokens, MODEL.classes)
    total += arrays["pattern_weights"][[pattern in found for pattern in MODEL.patterns]].sum(axis=0)
    return total + [*np.log1p(reference_text.punctuation(text)), 1] @ arrays["punctuation_weights"]


def test_signals_equal_the_reference():
    texts = [text for text in bundled_seed()["text"].to_pylist() if len(text) < 60][::12]
    found = prepare(pa.table({"text": texts}))
    kinds = np.split(found.tokens.kinds, found.tokens.offsets[1:-1])
    expected = [reference_signals(*pair) for pair in zip(texts, kinds, strict=True)]
    assert MODEL.views(found)["patterns"].any()
    assert np.allclose(MODEL.signals(found), expected, atol=0.02)


def test_ranks_sarcasm_above_complaint_and_praise():
    mocking = "Great, another charger that died after two days. Just what I needed."
    sincere = [("The charger died after two days.", 1), ("Great charger, just what I needed.", 5)]
    highest = max(explain(MODEL, *case)["probability"] for case in sincere)
    assert explain(MODEL, mocking, 1)["probability"] > 3 * highest


def test_a_words_effect_is_what_leaving_it_out_loses():
    whole, without = (explain(MODEL, t)["sentences"][0] for t in ("a great brick", "a brick"))
    odds = [s["text_probability"] / (1 - s["text_probability"]) for s in (whole, without)]
    assert whole["words"][1] == {"word": "great", "effect": round(np.log(odds[0] / odds[1]), 3)}


def adapted():
    return adapt(MODEL, CorpusFindings(MODEL.classes, ["so CW !"], REVIEWS), {})


def probabilities(model, texts):
    return model.score_sentences(texts)["text_probability"].to_numpy()


def test_with_no_seed_adapting_keeps_the_scores():
    model = adapted()
    assert model.model_id != MODEL.model_id
    assert np.allclose(probabilities(model, TEXTS), probabilities(MODEL, TEXTS), 0.05, 0.005)
