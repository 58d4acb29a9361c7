"""Runs the network through ONNX Runtime, on one thread."""

import numpy as np
import onnxruntime

from sasi_core.models.deep.base import Tokenizer

_BATCH_TOKENS = 256


class Encoder:
    def __init__(self, graph: bytes, tokenizer: str) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # Spark has the cores
        options.log_severity_level = 3
        # The fused operator is several times slower on CPUs than the parts that it replaces.
        self._session = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self._tokenizer = Tokenizer(tokenizer)

    def logits(self, texts: list[str]) -> np.ndarray:
        sequences = self._tokenizer(texts)
        lengths = np.array([len(sequence) for sequence in sequences])
        out = np.empty((len(texts), 2))
        for length in np.unique(lengths):
            rows, size = np.flatnonzero(lengths == length), _BATCH_TOKENS // length
            for batch in np.split(rows, range(size, len(rows), size)):
                ids = np.array([sequences[row] for row in batch], np.int64)
                out[batch] = self._session.run(None, {"ids": ids})[0]
        return out
