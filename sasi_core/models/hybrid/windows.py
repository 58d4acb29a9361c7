"""Word vectors, a convolution over three tokens, and pooling: what lets "splendid" stand in for
"great" where an n-gram was never seen."""

from collections.abc import Mapping

import numpy as np

from sasi_core.compiling import kernel
from sasi_core.hashing import key_table, lookup_all
from sasi_core.text.tokens import Tokens

CHANNELS = 64
UNKNOWN, EDGE = 0, 1  # the rows of the word vectors before the vocabulary's
# Activations and readout weights are whole multiples of these.
ACTIVATION_STEP, READOUT_STEP = 2.0**-8, 2.0**-12
_STEP = ACTIVATION_STEP * READOUT_STEP


def word_rows(vocabulary: np.ndarray, tokens: Tokens) -> np.ndarray:
    """`vocabulary` is a `vocabulary_table`."""
    return np.maximum(lookup_all(vocabulary, tokens.keys), UNKNOWN)


def vocabulary_table(keys: np.ndarray) -> np.ndarray:
    return key_table(keys, np.arange(len(keys)) + EDGE + 1)


class Windows:
    """The convolution is linear, so each word's part in it is worked out once, on loading.

    Vectors and filters are small integers: their products are exact in float32 on any BLAS.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._vocabulary = vocabulary_table(arrays["words"])
        parts = arrays["word_vectors"].astype(np.float32) @ arrays["filters"].astype(np.float32)
        parts *= arrays["filter_step"]
        self._parts = np.rint(parts, out=parts).astype(np.int16).reshape(-1, 3, CHANNELS)
        self._kinds = arrays["kind_vectors"]
        self._readout = arrays["readout"]

    def weigh(self, tokens: Tokens) -> np.ndarray:
        rows = word_rows(self._vocabulary, tokens)
        return _weigh(rows, tokens.kinds, tokens.offsets, self._parts, self._kinds, self._readout)


@kernel
def _weigh(
    rows: np.ndarray,
    kinds: np.ndarray,
    offsets: np.ndarray,
    parts: np.ndarray,
    kind_vectors: np.ndarray,
    readout: np.ndarray,
) -> np.ndarray:
    """In integers throughout, so that the compiler may reorder sums and vectorise them."""
    out = np.zeros((len(offsets) - 1, readout.shape[1]))
    pooled = np.empty((2, CHANNELS), np.int32)  # each channel's maximum, and its sum
    for sentence in range(len(out)):
        start, end = offsets[sentence], offsets[sentence + 1]
        pooled[:] = 0
        for index in range(start, end):
            before = np.uint64(rows[index - 1] if index > start else EDGE)
            after = np.uint64(rows[index + 1] if index + 1 < end else EDGE)
            own, kind = np.uint64(rows[index]), kinds[index]
            for channel in range(parts.shape[2]):
                total = np.int32(parts[before, 0, channel]) + np.int32(parts[own, 1, channel])
                total += np.int32(parts[after, 2, channel]) + np.int32(kind_vectors[kind, channel])
                active = max(np.int32(total), np.int32(0))
                pooled[0, channel] = max(pooled[0, channel], active)
                pooled[1, channel] += active
        for output in range(readout.shape[1]):
            peaks = sums = 0
            for channel in range(parts.shape[2]):
                peaks += np.int64(pooled[0, channel]) * readout[0, output, channel]
                sums += np.int64(pooled[1, channel]) * readout[1, output, channel]
            out[sentence, output] = (peaks + sums / max(end - start, 1)) * _STEP
    return out
