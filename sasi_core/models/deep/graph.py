"""Builds the ONNX graph of the adapted network, in 8-bit integers, with no PyTorch.

Activations are quantised token by token, not batch by batch as ONNX Runtime's own dynamic
quantisation does. A sentence's score therefore does not depend on what it is scored with.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from sasi_core.models.deep import base

# Seven bits: on AVX2, products with full 8-bit weights overflow their 16-bit sums.
_WEIGHT_LEVELS = 63
_CONTRIB = "com.microsoft"


class _Graph:
    def __init__(self, weights: dict[str, np.ndarray], adapter: dict[str, np.ndarray]) -> None:
        self.weights = weights
        self.adapter = {name: value.astype(np.float32) for name, value in adapter.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node and returns its output's name. An array among the inputs is a constant."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                name = f"constant{len(self.constants)}"
                self.constants.append(numpy_helper.from_array(np.asarray(value), name))
                value = name
            names.append(value)
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _merged(self, name: str) -> np.ndarray:
        weight = self.weights[f"{name}.weight"]
        if f"{name}.up" not in self.adapter:
            return weight
        up, down = (self.adapter[f"{name}.{part}"].astype(np.float64) for part in ("up", "down"))
        return (weight + up @ down).astype(np.float32)

    def project(self, x: str, *names: str, after_norm: str | None = None) -> str:
        """`x` times the named projections, side by side, with no bias."""
        weight = np.concatenate([self._merged(name) for name in names])
        if after_norm:
            # A few of RoBERTa's dimensions are huge. As in SmoothQuant, the weights take on
            # part of their range, which would otherwise drown the rest of each token.
            shrink = self.adapter[f"{after_norm}.smoothing"]
            x, weight = self.op("Mul", x, 1 / shrink), weight * shrink
        steps = np.abs(weight).max(axis=1) / np.float32(_WEIGHT_LEVELS)
        levels = np.ascontiguousarray(np.rint(weight / steps[:, None]).astype(np.int8).T)
        peak = self.op("ReduceMax", self.op("Abs", x), axes=[-1])
        step, zero = np.float32(1 / 127), np.uint8(128)
        quantised = self.op("QuantizeLinear", self.op("Div", x, peak), step, zero)
        product = self.op(
            "MatMulIntegerToFloat", quantised, levels, step, steps, zero, domain=_CONTRIB
        )
        return self.op("Mul", product, peak)

    def norm(self, name: str, x: str) -> str:
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, shift, epsilon=base.NORM_EPSILON)

    def add_and_norm(self, name: str, x: str, residual: str) -> str:
        biased = self.op("Add", residual, self.weights[f"{name}.dense.bias"])
        return self.norm(name, self.op("Add", x, biased))

    def embed(self) -> str:
        words = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        places = self.weights["embeddings.position_embeddings.weight"][base.FIRST_POSITION :]
        places = places[: base.MAX_TOKENS] + self.weights["embeddings.token_type_embeddings.weight"]
        length = self.op("Shape", "ids", start=1)
        x = self.op(
            "Add",
            self.op("Cast", self.op("Gather", words, "ids"), to=TensorProto.FLOAT),
            self.op("Slice", places, np.zeros(1, np.int64), length),
        )
        return self.norm("embeddings", x)

    def layer(self, number: int, x: str) -> str:
        names = [f"{number}.{projection}" for projection in base.PROJECTIONS]
        previous = f"{number - 1}.output" if number else "embeddings"
        together = self.project(x, *names[:3], after_norm=previous)
        edges = np.arange(4)[:, None] * base.WIDTH
        parts = [self.op("Slice", together, edges[n], edges[n + 1], [2]) for n in range(3)]
        biases = np.concatenate([self.weights[f"{name}.bias"] for name in names[:3]])
        mixed = self.op("MultiHeadAttention", *parts, biases, domain=_CONTRIB, num_heads=base.HEADS)
        attended = f"{number}.attention.output"
        x = self.add_and_norm(attended, self.project(mixed, names[3]), x)
        hidden = self.project(x, names[4], after_norm=attended)
        hidden = self.op("BiasGelu", hidden, self.weights[f"{names[4]}.bias"], domain=_CONTRIB)
        return self.add_and_norm(f"{number}.output", self.project(hidden, names[5]), x)


def build(weights: dict[str, np.ndarray], adapter: dict[str, np.ndarray]) -> bytes:
    """`ids` is sentences of one length, so nothing is padded; the output is their logits."""
    graph = _Graph(weights, adapter)
    x = graph.embed()
    for number in range(base.LAYERS):
        x = graph.layer(number, x)
    # The order of these sums varies with the batch's size; in doubles, that is lost in rounding.
    pooled = graph.op("ReduceMean", graph.op("Cast", x, to=TensorProto.DOUBLE), axes=[1])
    terms = graph.op("Mul", pooled, graph.adapter["head.weight"].astype(np.float64))
    sums = graph.op("Cast", graph.op("ReduceSum", terms, [2], keepdims=0), to=TensorProto.FLOAT)
    logits = graph.op("Add", sums, graph.adapter["head.bias"])
    body = helper.make_graph(
        graph.nodes,
        "sasi",
        [helper.make_tensor_value_info("ids", TensorProto.INT64, ["sentences", "tokens"])],
        [helper.make_tensor_value_info(logits, TensorProto.FLOAT, ["sentences", None])],
        graph.constants,
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
    return helper.make_model(body, opset_imports=operators, ir_version=8).SerializeToString()
