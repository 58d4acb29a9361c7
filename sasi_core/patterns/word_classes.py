"""High-frequency words (HFWs) and content words (CWs), by corpus frequency."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa

from sasi_core.kernels.hashing import key_table, keys_of, lookup_all
from sasi_core.text.sentences import Sentences
from sasi_core.text.tokens import MARK, MARKS, TAGS, Tokens

# In a pattern, a slot for any content word. No token is spelt so: words are in lower case.
CW = "CW"
# Below this many words, frequencies per million mean little.
MIN_CORPUS_WORDS = 1_000_000


class WordClasses:
    """A word between the two thresholds is in both classes; an unseen word is a CW.

    Tokens are numbered by their place in `symbols`, and every other word is number 0.
    """

    def __init__(
        self, per_million: Mapping[str, float], hfw_above: float = 100, cw_below: float = 1000
    ) -> None:
        floor = min(hfw_above, cw_below)
        self.per_million = {w: f for w, f in sorted(per_million.items()) if f >= floor}
        self.hfw_above, self.cw_below = hfw_above, cw_below
        self.symbols = [CW, *MARKS, *TAGS, *self.per_million]
        frequency = np.array([0, *[np.inf] * len(MARKS + TAGS), *self.per_million.values()])
        self.is_hfw, self.is_cw = frequency > hfw_above, frequency < cw_below
        self.number_of = {symbol: number for number, symbol in enumerate(self.symbols)}

    @cached_property
    def _table(self) -> np.ndarray:
        return key_table(keys_of(self.symbols))

    def numbers(self, tokens: Tokens) -> np.ndarray:
        return np.maximum(lookup_all(self._table, tokens.keys), 0)

    def describe(self, token: str) -> str:
        number = self.number_of.get(token, 0)
        return "+".join(["HFW"] * int(self.is_hfw[number]) + ["CW"] * int(self.is_cw[number]))

    def to_json(self) -> dict:
        return {name: getattr(self, name) for name in ("per_million", "hfw_above", "cw_below")}


def count_words(sentences: Sentences) -> pa.Table:
    """Each `word` with its `count`. Marks and tags are not words."""
    tokens = sentences.tokens
    words = np.flatnonzero(tokens.kinds < MARK)
    numbered = pa.array(tokens.keys[words]).dictionary_encode()
    numbers = numbered.indices.to_numpy()
    example = np.empty(len(numbered.dictionary), np.int64)
    example[numbers] = words
    return pa.table({"word": tokens.spell(sentences.texts, example), "count": np.bincount(numbers)})
