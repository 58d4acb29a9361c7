"""Lists the everyday words, which a product's title may hold without their being its name.

    python scripts/rebuild/words.py DATA > sasi_core/data/common_words.txt

The list decides name tags, so a new one needs a new `TEXT_VERSION`.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import corpora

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


if __name__ == "__main__":
    amazon = corpora.reviews(Path(sys.argv[1])).query("corpus in ('electronics', 'mixed')")
    print(*common_words(amazon.text), sep="\n")
