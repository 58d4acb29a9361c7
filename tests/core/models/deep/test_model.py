import numpy as np
import pytest
from scipy.special import erf, softmax

from sasi_core import load_model
from sasi_core.errors import InputError
from sasi_core.models.base.model import Options
from sasi_core.models.deep import base
from sasi_core.models.loading import from_files

pytest.importorskip("onnxruntime", reason="needs the deep extra")

TEXTS = [
    "Great, another charger that died after two days.",
    "The charger died after two days.",
    "Great charger, just what I needed.",
    "The cable is two metres long.",
]


@pytest.fixture(scope="module")
def deep():
    return load_model("deep")


def reference_logits(weights, adapter, ids):
    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def project(name, x):
        y = x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        adapted = f"{name}.up" in adapter
        return y + x @ adapter[f"{name}.down"].T @ adapter[f"{name}.up"].T if adapted else y

    rows = {"word": ids, "position": 2 + np.arange(len(ids)), "token_type": 0}
    x = norm(
        "embeddings", sum(weights[f"embeddings.{k}_embeddings.weight"][v] for k, v in rows.items())
    )
    for n in range(base.LAYERS):
        q, k, v = (
            project(f"{n}.attention.self.{name}", x).reshape(-1, 12, 64).swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        mixed = (softmax(q @ k.swapaxes(1, 2) / 8, -1) @ v).swapaxes(0, 1).reshape(x.shape)
        x = norm(f"{n}.attention.output", x + project(f"{n}.attention.output.dense", mixed))
        hidden = project(f"{n}.intermediate.dense", x)
        hidden *= (1 + erf(hidden / 2**0.5)) / 2
        x = norm(f"{n}.output", x + project(f"{n}.output.dense", hidden))
    return adapter["head.weight"] @ x.mean(0) + adapter["head.bias"]


def test_the_quantised_graph_follows_the_float_network(deep):
    tokenizer, weights = (
        base.Tokenizer(base.locate(base.TOKENIZER, None).read_text()),
        deep.base_weights(),
    )
    expected = [reference_logits(weights, deep.adapter, ids) for ids in tokenizer(TEXTS)]
    assert np.allclose(deep.encoder.logits(TEXTS), expected, atol=0.6)


def test_tells_sarcasm_from_complaint_and_from_praise(deep):
    flags = deep.score_sentences(TEXTS, [1, 1, 5, 3])["is_sarcastic"].to_pylist()
    assert flags == [True, False, False, False]


def test_the_screen_leaves_unlikely_sentences_to_hybrid(deep):
    quick, full = (m.score_sentences(TEXTS).to_pylist() for m in (load_model("hybrid"), deep))
    second = sorted(row["text_probability"] for row in quick)[-2]
    assert (
        load_model("deep", screen=second).score_sentences(TEXTS).to_pylist() == full[:1] + quick[1:]
    )


def test_a_worker_needs_no_base_network(deep, tmp_path):
    worker = from_files(deep.runtime_files(), "", Options(base_model=str(tmp_path)))
    assert worker.score_sentences(TEXTS) == deep.score_sentences(TEXTS)


def test_another_base_network_is_refused(tmp_path):
    model = load_model("deep", base_model=str(tmp_path))
    with pytest.raises(InputError, match="model.safetensors: not found"):
        model.score_sentences(TEXTS)
    for name in (base.WEIGHTS, base.TOKENIZER):
        (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="not the files of"):
        model.score_sentences(TEXTS)
