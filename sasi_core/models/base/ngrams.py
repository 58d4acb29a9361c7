"""Hashed 1-, 2- and 3-grams of the tagged tokens."""

import numpy as np

from sasi_core.kernels.compiling import kernel
from sasi_core.kernels.hashing import chain
from sasi_core.text.tokens import SHOUTED, Tokens

BITS = 19
# Weights are stored as 16-bit multiples of this, so that their sums are exact.
STEP = 2.0**-11
_SHIFT = np.uint64(64 - BITS)
_START, _END, _SHOUT = (np.uint64(number) for number in (1, 2, 3))


def buckets(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's row in the weights, and where each sentence's n-grams start."""
    offsets = 3 * tokens.offsets + 2 * np.arange(len(tokens.offsets))
    return _buckets(tokens.keys, tokens.kinds, tokens.offsets), offsets


def scales(tokens: Tokens) -> np.ndarray:
    """What each n-gram of a sentence counts for: less in a long one, but more in all."""
    return 1 / np.sqrt(np.diff(tokens.offsets) + 4.0)


def weigh(tokens: Tokens, weights: np.ndarray) -> np.ndarray:
    """Per sentence, the scaled sum of its n-grams' four weights."""
    return _sum_rows(weights, *buckets(tokens)) * (STEP * scales(tokens))[:, None]


@kernel
def _buckets(keys: np.ndarray, kinds: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    out = np.empty(3 * len(keys) + 2 * (len(offsets) - 1), np.uint32)
    count = 0
    for sentence in range(len(offsets) - 1):
        one, two = _START, _START  # the keys of the last token, and of the last two
        for index in range(offsets[sentence], offsets[sentence + 1]):
            key = keys[np.uint64(index)]
            one, two, three = chain(_END, key), chain(one, key), chain(two, key)
            alone = chain(one, _SHOUT) if kinds[np.uint64(index)] == SHOUTED else one
            out[np.uint64(count)] = alone >> _SHIFT
            out[np.uint64(count + 1)] = two >> _SHIFT
            out[np.uint64(count + 2)] = three >> _SHIFT
            count += 3
        out[count], out[count + 1] = chain(one, _END) >> _SHIFT, chain(two, _END) >> _SHIFT
        count += 2
    return out


@kernel
def _sum_rows(weights: np.ndarray, rows: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    sums = np.empty((len(offsets) - 1, 4), np.int64)
    for sentence in range(len(sums)):
        first = second = third = fourth = 0
        for index in range(offsets[sentence], offsets[sentence + 1]):
            row = rows[np.uint64(index)]
            first += weights[row, 0]
            second += weights[row, 1]
            third += weights[row, 2]
            fourth += weights[row, 3]
        sums[sentence] = first, second, third, fourth
    return sums
