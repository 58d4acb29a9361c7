"""Word vectors, a convolution over three tokens, and pooling: what lets "splendid" stand in for
"great" where an n-gram was never seen."""

from collections.abc import Mapping

import numpy as np

from sasi_core.kernels.compiling import kernel
from sasi_core.kernels.hashing import key_table, lookup_all
from sasi_core.kernels.simd import LANES, load, maximum, store, widened, zeros_like
from sasi_core.text.tokens import TAG, Tokens

CHANNELS = LANES
UNKNOWN, EDGE = 0, 1  # the rows of the word vectors before the vocabulary's
# Activations and readout weights are whole multiples of these.
ACTIVATION_STEP, READOUT_STEP = 2.0**-8, 2.0**-12
_STEP = ACTIVATION_STEP * READOUT_STEP
# Four terms of this size add up within 16 bits. Trained ones are a quarter of it at most.
_LARGEST = 2**13 - 1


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
        parts = np.rint(parts, out=parts).clip(-_LARGEST, _LARGEST, out=parts)
        self._parts = parts.astype(np.int16).reshape(len(arrays["words"]) + EDGE + 1, 3, CHANNELS)
        self._kinds = arrays["kind_vectors"].clip(-_LARGEST, _LARGEST).reshape(TAG + 1, CHANNELS)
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
    """In integers throughout, so that no processor's order of sums can change a result."""
    out = np.zeros((len(offsets) - 1, readout.shape[1]))
    maxima, sums = np.empty(CHANNELS, np.int16), np.empty(CHANNELS, np.int32)
    for sentence in range(len(out)):
        start, end = offsets[sentence], offsets[sentence + 1]
        highest, total = zeros_like(maxima), zeros_like(sums)
        for index in range(start, end):
            before = rows[np.uint64(index - 1)] if index > start else EDGE
            after = rows[np.uint64(index + 1)] if index + 1 < end else EDGE
            own, kind = rows[np.uint64(index)], kinds[np.uint64(index)]
            window = load(parts, 3 * before) + load(parts, 3 * own + 1) + load(parts, 3 * after + 2)
            active = maximum(window + load(kind_vectors, kind), zeros_like(maxima))
            highest, total = maximum(highest, active), total + widened(active)
        store(maxima, 0, highest)
        store(sums, 0, total)
        for output in range(readout.shape[1]):
            peak = mass = 0
            for channel in range(parts.shape[2]):
                peak += np.int64(maxima[channel]) * readout[0, output, channel]
                mass += np.int64(sums[channel]) * readout[1, output, channel]
            out[sentence, output] = (peak + mass / max(end - start, 1)) * _STEP
    return out
