import numpy as np
import onnx
import pyarrow as pa
import pytest
from scipy.special import erf, softmax

from sasi_core.encoder import base
from sasi_core.encoder.architecture import MINILM, ROBERTA
from sasi_core.encoder.graph import in_floats
from sasi_core.encoder.runtime import GRAPH, Encoder
from sasi_core.models.cascade.model import unpacked
from sasi_core.text.sentences import split_reviews

REVIEW = split_reviews(
    pa.table({"title": ["Bravo"], "text": ["The charger died. Just what I needed. It is blue."]})
)
EVERYTHING = np.ones(len(REVIEW), bool)


def reference_logits(architecture, weights, passage):
    def norm(name, x):
        spread = np.sqrt(x.var(1, keepdims=True) + architecture.norm_epsilon)
        x = (x - x.mean(1, keepdims=True)) / spread
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def project(name, x):
        y = x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        adapted = f"{name}.up" in weights
        return y + x @ weights[f"{name}.down"].T @ weights[f"{name}.up"].T if adapted else y

    ids = passage.ids
    rows = {
        "word": ids,
        "position": architecture.first_position + np.arange(len(ids)),
        "token_type": 0,
    }
    x = norm(
        "embeddings", sum(weights[f"embeddings.{k}_embeddings.weight"][v] for k, v in rows.items())
    )
    for n in range(architecture.layers):
        q, k, v = (
            project(f"{n}.attention.self.{name}", x)
            .reshape(len(ids), architecture.heads, -1)
            .swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        attention = softmax(q @ k.swapaxes(1, 2) / q.shape[2] ** 0.5, -1)
        mixed = (attention @ v).swapaxes(0, 1).reshape(x.shape)
        x = norm(f"{n}.attention.output", x + project(f"{n}.attention.output.dense", mixed))
        hidden = project(f"{n}.intermediate.dense", x)
        hidden *= (1 + erf(hidden / 2**0.5)) / 2
        x = norm(f"{n}.output", x + project(f"{n}.output.dense", hidden))
    return [project("head", x[start:end].mean(0)) for start, end in passage.spans]


@pytest.fixture(scope="module", params=["cascade", pytest.param("deep", marks=pytest.mark.slow)])
def network(request, shipped):
    model = shipped(request.param)
    architecture, weights = MINILM, None
    if request.param == "deep":
        architecture, weights = ROBERTA.under(model.learnt), base.load_weights(None) | model.learnt
    weights = weights or unpacked(model.learnt)[0]
    passages = list(model.passages(REVIEW, EVERYTHING))
    expected = np.vstack([reference_logits(architecture, weights, each) for each in passages])
    return model, architecture, weights, passages, expected


def test_the_quantised_graph_follows_the_float_network(network):
    model, *_, expected = network
    assert np.ptp(expected[:, 0]) > 2
    assert np.allclose(model.logits(REVIEW, EVERYTHING), expected, atol=0.5)


def test_each_node_has_the_name_of_its_own_that_an_old_runtime_needs(shipped):
    nodes = onnx.load_from_string(shipped("cascade").encoder_files()[GRAPH]).graph.node
    assert len({node.name for node in nodes}) == len(nodes)


def test_the_graph_for_a_gpu_scores_as_the_integer_one(shipped):
    model = shipped("cascade")
    files, passages = model.encoder_files(), list(model.passages(REVIEW, EVERYTHING))
    floats = files | {GRAPH: in_floats(files[GRAPH])}
    before, after = (
        {n.op_type for n in onnx.load_from_string(f[GRAPH]).graph.node} for f in (files, floats)
    )
    assert before - after == {"MatMulIntegerToFloat"}
    usual, other = (dict(Encoder(each).vectors(passages)) for each in (files, floats))
    assert all(np.allclose(usual[n], other[n], atol=0.1) for n in range(len(REVIEW)))


@pytest.mark.slow
def test_training_computes_the_same_network(network):
    pytest.importorskip("torch", reason="needs the train extra")
    from sasi_core.encoder.finetuning import TrainableNetwork

    _, architecture, weights, passages, expected = network
    floats = {name: values.astype(np.float32) for name, values in weights.items()}
    found = TrainableNetwork(architecture, floats, {})(passages)
    assert np.allclose(found, expected, atol=0.02)
