"""Finds the everyday words, which a product's title may hold without their being its name."""

import re
from collections import Counter
from collections.abc import Iterable

MIN_COUNT, MIN_LOWER_SHARE = 8, 0.55


def common_words(texts: Iterable[str]) -> list[str]:
    """Words that are mostly written in lower case in the middle of a sentence."""
    written = Counter(w for text in texts for w in re.findall(r"(?<=[a-z,] )[A-Za-z]+\b", text))
    total: Counter[str] = Counter()
    for word, count in written.items():
        total[word.lower()] += count
    return sorted(
        word
        for word, count in total.items()
        if count >= MIN_COUNT and written[word] >= MIN_LOWER_SHARE * count
    )
