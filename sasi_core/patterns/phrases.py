"""Finds exact occurrences of any number of phrases or patterns in one pass over the tokens."""

from collections.abc import Sequence

import numpy as np

from sasi_core.kernels.compiling import kernel
from sasi_core.kernels.hashing import ABSENT, chain, key_table, keys_of, lookup
from sasi_core.patterns.word_classes import WordClasses
from sasi_core.text.tokens import Tokens

_ROOT, _NONE = np.uint64(1), np.uint64(0)
# A trie node's value: bit 0 says that it has children, the rest numbers its phrase from 1.
_HAS_CHILDREN = 1


class PhraseIndex:
    """A trie of key sequences, stored as a hash table of their prefixes."""

    def __init__(self, phrases: Sequence[Sequence[int]]) -> None:
        lengths = np.array([len(phrase) for phrase in phrases], np.int64)
        ends = np.cumsum(lengths)
        keys = np.array([key for phrase in phrases for key in phrase], np.uint64)
        nodes, node_of = np.unique(_prefixes(keys, ends), return_inverse=True)
        values = np.zeros(len(nodes), np.int64)
        values[node_of[ends - 1]] = 2 * np.arange(1, len(phrases) + 1)
        values[np.delete(node_of, ends - 1)] |= _HAS_CHILDREN
        self._table, self._nodes = key_table(nodes, values), len(nodes)

    def find(
        self, keys: np.ndarray, offsets: np.ndarray, other_keys: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """(Sentence, phrase) pairs, each once. A token reads as either of its non-zero keys."""
        others = np.zeros_like(keys) if other_keys is None else other_keys
        pairs = np.empty((len(offsets) + 1024, 2), np.int64)
        while (count := _find(self._table, self._nodes, keys, others, offsets, pairs)) > len(pairs):
            pairs = np.empty((count, 2), np.int64)
        return pairs[:count, 0], pairs[:count, 1]


class PatternIndex:
    """Exact matches only, at a cost that hardly depends on the number of patterns."""

    def __init__(self, patterns: Sequence[str], classes: WordClasses) -> None:
        self._classes = classes
        keys = keys_of(classes.symbols)
        number_of = classes.number_of
        parts = [[number_of[part] for part in pattern.split()] for pattern in patterns]
        used = np.isin(np.arange(len(keys)), [number for part in parts for number in part])
        self._as_hfw = np.where(classes.is_hfw & used, keys, _NONE)
        self._as_cw = np.where(classes.is_cw, keys[0], _NONE)
        self._index = PhraseIndex([keys[part].tolist() for part in parts])

    def find(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        numbers = self._classes.numbers(tokens)
        return self._index.find(self._as_hfw[numbers], tokens.offsets, self._as_cw[numbers])


@kernel
def _prefixes(keys: np.ndarray, ends: np.ndarray) -> np.ndarray:
    prefixes, start = np.empty_like(keys), 0
    for end in ends:
        node = _ROOT
        for index in range(start, end):
            prefixes[index] = node = chain(node, keys[index])
        start = end
    return prefixes


@kernel
def _find(
    table: np.ndarray,
    nodes: int,
    keys: np.ndarray,
    other_keys: np.ndarray,
    offsets: np.ndarray,
    pairs: np.ndarray,
) -> int:
    """Fills as many `pairs` as fit, and returns how many there are."""
    # Every trie node that the tokens so far end in. No node can be there twice.
    active, following = np.empty(nodes + 1, np.uint64), np.empty(nodes + 1, np.uint64)
    last_seen_in = np.full(nodes + 1, -1)
    count = 0
    for sentence in range(len(offsets) - 1):
        size = 0
        for index in range(offsets[sentence], offsets[sentence + 1]):
            active[size] = _ROOT
            grown = 0
            for key in (keys[index], other_keys[index]):
                for slot in range(size + 1 if key != _NONE else 0):
                    node = chain(active[slot], key)
                    value = lookup(table, node)
                    if value == ABSENT:
                        continue
                    following[grown] = node
                    grown += value & _HAS_CHILDREN
                    phrase = (value >> 1) - 1
                    if phrase >= 0 and last_seen_in[phrase] != sentence:
                        last_seen_in[phrase] = sentence
                        if count < len(pairs):
                            pairs[count, 0], pairs[count, 1] = sentence, phrase
                        count += 1
            for slot in range(grown):
                active[slot] = following[slot]
            size = grown
    return count
