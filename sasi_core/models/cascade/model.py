"""`cascade` holds the whole of its encoder, so it needs no download."""

import numpy as np

from sasi_core.encoder import runtime
from sasi_core.encoder.architecture import MINILM, Weights
from sasi_core.models.network.model import NetworkModel

_STEPS, _TOKENIZER = ".steps", "tokenizer"
_LARGE = 100_000


def packed(weights: Weights, tokenizer: bytes) -> Weights:
    """The stored form: large matrices in bytes with a step per row, the rest in half precision."""
    arrays = {_TOKENIZER: np.frombuffer(tokenizer, np.uint8)}
    for name, values in weights.items():
        if values.size < _LARGE:
            arrays[name] = values.astype(np.float16)
        else:
            steps = np.abs(values).max(axis=1, keepdims=True).astype(np.float32) / 127
            arrays |= {name: np.rint(values / steps).astype(np.int8), name + _STEPS: steps}
    return arrays


def unpacked(arrays: Weights) -> tuple[Weights, bytes]:
    names = (name for name in arrays if name != _TOKENIZER and not name.endswith(_STEPS))
    weights = {name: arrays[name] * arrays.get(name + _STEPS, np.float32(1)) for name in names}
    return weights, arrays[_TOKENIZER].tobytes()


class CascadeModel(NetworkModel):
    prefix = "encoder."

    def encoder_files(self) -> dict[str, bytes]:
        from sasi_core.encoder.graph import build

        weights, tokenizer = unpacked(self.learnt)
        return build(MINILM, weights) | {runtime.TOKENIZER: tokenizer}
