"""Exact matches of a model's few hundred patterns, with no branch to mispredict."""

from collections.abc import Sequence

import numpy as np

from sasi_core.kernels.compiling import kernel
from sasi_core.kernels.simd import LANES, load, store, zeros_like
from sasi_core.patterns.word_classes import WordClasses
from sasi_core.text.tokens import Tokens

_BITS = 16


class ExactMatcher:
    """Finds what `PatternIndex` finds: faster for hundreds of patterns, slower for thousands."""

    def __init__(self, patterns: Sequence[str], classes: WordClasses) -> None:
        self._classes = classes
        parts = [[classes.number_of[part] for part in pattern.split()] for pattern in patterns]
        places = _packed([len(own) for own in parts])
        lanes = LANES * (places[-1][0] // LANES + 1) if places else 0
        # A bit per component: set in masks[symbol] if the symbol can stand there.
        self._masks = np.zeros((len(classes.symbols), lanes), np.uint16)
        self._first_bits, self._last_bits = np.zeros((2, lanes), np.uint16)
        self._pattern_at = np.zeros((lanes, _BITS), np.int64)
        for number, (own, (lane, start)) in enumerate(zip(parts, places, strict=True)):
            for bit, symbol in enumerate(own, start):
                if not symbol or classes.is_hfw[symbol]:
                    self._masks[symbol or classes.is_cw, lane] |= 1 << bit
            last = start + len(own) - 1
            self._first_bits[lane] |= 1 << start
            self._last_bits[lane] |= 1 << last
            self._pattern_at[lane, last] = number

    def find(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """(Sentence, pattern) pairs, each once."""
        symbols = self._classes.numbers(tokens)
        ends = _ends(symbols, tokens.offsets, self._masks, self._first_bits, self._last_bits)
        return _pairs(ends.view(np.uint64), self._pattern_at.reshape(-1, 64))


def _packed(lengths: Sequence[int]) -> list[tuple[int, int]]:
    """Each pattern's lane and first bit. None crosses into the next lane."""
    places, lane, bit = [], 0, 0
    for length in lengths:
        if bit + length > _BITS:
            lane, bit = lane + 1, 0
        places.append((lane, bit))
        bit += length
    return places


@kernel
def _ends(
    symbols: np.ndarray,
    offsets: np.ndarray,
    masks: np.ndarray,
    first_bits: np.ndarray,
    last_bits: np.ndarray,
) -> np.ndarray:
    """Per sentence, the last bits of the patterns that it holds.

    Shift-And: a component's bit is set while its pattern, up to it, ends at this token.
    """
    out = np.empty((len(offsets) - 1, len(first_bits)), np.uint16)
    blocks = len(first_bits) // LANES
    for sentence in range(len(out)):
        for block in range(blocks):
            running, reached, first = zeros_like(out), zeros_like(out), load(first_bits, block)
            for index in range(offsets[sentence], offsets[sentence + 1]):
                mask = load(masks, symbols[np.uint64(index)] * blocks + block)
                running = ((running + running) | first) & mask
                reached = reached | running
            store(out, sentence * blocks + block, reached & load(last_bits, block))
    return out


def _pairs(ends: np.ndarray, pattern_at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sentences, words = np.divmod(np.flatnonzero(ends != 0), ends.shape[1] or 1)
    bits = np.unpackbits(ends[sentences, words].view(np.uint8), bitorder="little").view(bool)
    found, bit = np.divmod(np.flatnonzero(bits), 64)
    return sentences[found], pattern_at[words[found], bit]
