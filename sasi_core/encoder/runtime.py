"""Runs an encoder through ONNX Runtime, on one thread or on a GPU."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sasi_core.encoder.passages import Passage

# An encoder's files. A prefix tells those of two encoders apart.
GRAPH, MATRICES, TOKENIZER = "graph.onnx", "matrices", "tokenizer.json"
_BATCH_TOKENS, _GPU_BATCH_TOKENS = 384, 16_384
_CUDA = "CUDAExecutionProvider"

# The GPU that this process may use, if its runtime can. A Spark task sets the one it was given.
gpu: int | None = None
# Where an encoder's files go, if not in the temporary folder. A Spark task sets its executor's.
scratch: str | None = None


class Encoder:
    def __init__(self, files: Mapping[str, bytes], prefix: str = "") -> None:
        # Read once, as the library loads. Its switch alone comes after a first report is sent.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # Spark has the cores
        options.log_severity_level = 3
        providers: list[Any] = ["CPUExecutionProvider"]
        graph, self._batch_tokens = files[prefix + GRAPH], _BATCH_TOKENS
        if gpu is not None and _CUDA in onnxruntime.get_available_providers():
            from sasi_core.encoder.graph import in_floats

            providers.insert(0, (_CUDA, {"device_id": gpu, "use_tf32": 0}))
            graph, self._batch_tokens = in_floats(graph), _GPU_BATCH_TOKENS
        # The session maps the matrices from their file. Given bytes, it would keep more copies.
        with tempfile.TemporaryDirectory(
            prefix="sasi-", dir=scratch, ignore_cleanup_errors=True
        ) as folder:
            Path(folder, GRAPH).write_bytes(graph)
            Path(folder, MATRICES).write_bytes(files[prefix + MATRICES])
            # The fused operator is several times slower on CPUs than the parts that it replaces.
            self._session = onnxruntime.InferenceSession(
                Path(folder, GRAPH), options, providers, disabled_optimizers=["SkipLayerNormFusion"]
            )

    def vectors(self, passages: Iterable[Passage]) -> Iterator[tuple[int, np.ndarray]]:
        """Each judged sentence's number and the mean of its tokens' vectors, in no set order."""
        by_length: dict[int, list[Passage]] = defaultdict(list)
        for passage in passages:
            batch = by_length[length := len(passage.ids)]
            batch.append(passage)
            if (len(batch) + 1) * length > self._batch_tokens:
                yield from self._pooled(by_length.pop(length))
        for batch in by_length.values():
            yield from self._pooled(batch)

    def _pooled(self, batch: Sequence[Passage]) -> Iterator[tuple[int, np.ndarray]]:
        ids = np.array([passage.ids for passage in batch], np.int64)
        places = np.arange(ids.size, dtype=np.int64).reshape(ids.shape)
        spans = [places[row, a:b] for row, passage in enumerate(batch) for a, b in passage.spans]
        (tokens,) = self._session.run(None, {"ids": ids, "read": np.concatenate(spans)})
        start, sentences = 0, (sentence for passage in batch for sentence in passage.sentences)
        for sentence, span in zip(sentences, spans, strict=True):
            yield sentence, tokens[start : start + len(span)].mean(axis=0, dtype=np.float64)
            start += len(span)
