"""Builds the ONNX graph of an encoder, in 8-bit integers, with no PyTorch.

Activations are quantised token by token, not batch by batch as ONNX Runtime's own dynamic
quantisation does. A sentence's score therefore does not depend on what it is scored with.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from sasi_core.encoder.architecture import PROJECTIONS, Architecture, Weights
from sasi_core.encoder.passages import MAX_TOKENS
from sasi_core.encoder.runtime import GRAPH, MATRICES

# Seven bits: on AVX2, products with full 8-bit weights overflow their 16-bit sums.
_WEIGHT_LEVELS = 63
_CONTRIB = "com.microsoft"
_PAGE = 4096


class _Graph:
    def __init__(self, architecture: Architecture, weights: Weights) -> None:
        self.architecture = architecture
        self.weights = {name: np.asarray(value, np.float32) for name, value in weights.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.matrices = bytearray()

    def constant(self, value: np.ndarray) -> str:
        """A matrix is ONNX's external data: the graph only says where in their file it lies."""
        name = f"constant{len(self.constants)}"
        if value.ndim < 2:
            tensor = numpy_helper.from_array(value, name)
        else:
            kind = helper.np_dtype_to_tensor_dtype(value.dtype)
            tensor = TensorProto(name=name, data_type=kind, dims=value.shape)
            tensor.data_location = TensorProto.EXTERNAL
            place = {"location": MATRICES, "offset": len(self.matrices), "length": value.nbytes}
            for key, entry in place.items():
                tensor.external_data.add(key=key, value=str(entry))
            self.matrices += value.tobytes() + bytes(-value.nbytes % _PAGE)
        self.constants.append(tensor)
        return name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node and returns its output's name. An array among the inputs is a constant."""
        names = [x if isinstance(x, str) else self.constant(np.asarray(x)) for x in inputs]
        output = f"{kind}{len(self.nodes)}"
        # ONNX Runtime 1.20 names fused nodes after their parts, and refuses two of one name.
        self.nodes.append(helper.make_node(kind, names, [output], output, **attributes))
        return output

    def _merged(self, name: str) -> np.ndarray:
        weight = self.weights[f"{name}.weight"]
        if f"{name}.up" not in self.weights:
            return weight
        up, down = (self.weights[f"{name}.{part}"].astype(np.float64) for part in ("up", "down"))
        return (weight + up @ down).astype(np.float32)

    def project(self, x: str, *names: str, after_norm: str | None = None) -> str:
        """`x` times the named projections, side by side, with no bias."""
        weight = np.concatenate([self._merged(name) for name in names])
        if after_norm:
            # A few dimensions are huge. As in SmoothQuant, the weights take on
            # part of their range, which would otherwise drown the rest of each token.
            shrink = self.weights[f"{after_norm}.smoothing"]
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
        return self.op(
            "LayerNormalization", x, scale, shift, epsilon=self.architecture.norm_epsilon
        )

    def add_and_norm(self, name: str, x: str, residual: str) -> str:
        biased = self.op("Add", residual, self.weights[f"{name}.dense.bias"])
        return self.norm(name, self.op("Add", x, biased))

    def embed(self) -> str:
        words = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        places = self.weights["embeddings.position_embeddings.weight"]
        places = places[self.architecture.first_position :][:MAX_TOKENS]
        places = places + self.weights["embeddings.token_type_embeddings.weight"][0]
        length = self.op("Shape", "ids", start=1)
        x = self.op(
            "Add",
            self.op("Cast", self.op("Gather", words, "ids"), to=TensorProto.FLOAT),
            self.op("Slice", places, np.zeros(1, np.int64), length),
        )
        return self.norm("embeddings", x)

    def layer(self, number: int, x: str) -> str:
        names = [f"{number}.{projection}" for projection in PROJECTIONS]
        previous = f"{number - 1}.output" if number else "embeddings"
        together = self.project(x, *names[:3], after_norm=previous)
        edges = np.arange(4)[:, None] * len(self.weights[f"{names[0]}.bias"])
        parts = [self.op("Slice", together, edges[n], edges[n + 1], [2]) for n in range(3)]
        biases = np.concatenate([self.weights[f"{name}.bias"] for name in names[:3]])
        mixed = self.op(
            "MultiHeadAttention", *parts, biases, domain=_CONTRIB, num_heads=self.architecture.heads
        )
        if number == self.architecture.layers - 1:
            # No later token attends to the context, so its own work can stop here.
            mixed, x = (
                self.op("Gather", self.op("Flatten", y, axis=2), "read") for y in (mixed, x)
            )
        attended = f"{number}.attention.output"
        x = self.add_and_norm(attended, self.project(mixed, names[3]), x)
        hidden = self.project(x, names[4], after_norm=attended)
        hidden = self.op("BiasGelu", hidden, self.weights[f"{names[4]}.bias"], domain=_CONTRIB)
        return self.add_and_norm(f"{number}.output", self.project(hidden, names[5]), x)


def build(architecture: Architecture, weights: Weights) -> dict[str, bytes]:
    """The graph's files. `ids` is passages of one length, so nothing is padded. The output is a
    vector for each token that is `read`, counting through all the passages."""
    graph = _Graph(architecture, weights)
    x = graph.embed()
    for number in range(architecture.layers):
        x = graph.layer(number, x)
    body = helper.make_graph(
        graph.nodes,
        "sasi",
        [
            helper.make_tensor_value_info("ids", TensorProto.INT64, ["passages", "tokens"]),
            helper.make_tensor_value_info("read", TensorProto.INT64, ["vectors"]),
        ],
        [helper.make_tensor_value_info(x, TensorProto.FLOAT, ["vectors", None])],
        graph.constants,
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
    model = helper.make_model(body, opset_imports=operators, ir_version=8)
    return {GRAPH: model.SerializeToString(), MATRICES: bytes(graph.matrices)}


def in_floats(graph: bytes) -> bytes:
    """For a GPU, which lacks the integer product. The same rounding, in floats."""
    model = onnx.load_from_string(graph)
    nodes = []
    for node in model.graph.node:
        if node.op_type != "MatMulIntegerToFloat":
            nodes.append(node)
            continue
        (quantised, levels, step, steps, zero), (out,) = node.input, node.output
        nodes += [
            helper.make_node("DequantizeLinear", [quantised, step, zero], [f"{out}.x"]),
            helper.make_node("Cast", [levels], [f"{out}.levels"], to=TensorProto.FLOAT),
            helper.make_node("MatMul", [f"{out}.x", f"{out}.levels"], [f"{out}.product"]),
            helper.make_node("Mul", [f"{out}.product", steps], [out]),
        ]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return model.SerializeToString()
