"""Pattern selection: the label filter, the single-product filter, and a cap on the rest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from sasi_core.errors import InputError
from sasi_core.examples import Examples
from sasi_core.patterns.extraction import extract
from sasi_core.patterns.parameters import Parameters
from sasi_core.patterns.phrases import PatternIndex
from sasi_core.patterns.word_classes import WordClasses
from sasi_core.text.strings import Texts, as_arrow
from sasi_core.text.tokens import Tokens

# Given patterns, the families in whose reviews each matches exactly, by the pattern's index.
CorpusFamilies = Callable[[list[str]], Mapping[int, set[str]]]
_SHORTLIST = 8


def families_of_matches(
    index: PatternIndex, tokens: Tokens, families: Texts, most: int
) -> dict[int, set[str]]:
    """Up to `most` families for each pattern; `families` has an entry per sentence."""
    numbered = as_arrow(families).dictionary_encode()
    names, numbers = numbered.dictionary.to_pylist(), numbered.indices.fill_null(-1).to_numpy()
    sentence, pattern = index.find(tokens)
    known = numbers[sentence] >= 0
    found: dict[int, set[str]] = defaultdict(set)
    for pair in np.unique(pattern[known] * len(names) + numbers[sentence[known]]).tolist():
        if len(seen := found[pair // len(names)]) < most:
            seen.add(names[pair % len(names)])
    return found


def ranked_candidates(examples: Examples, classes: WordClasses, limits: Parameters) -> list[str]:
    """Candidates that pass the label filter, best first.

    The rank is the share of the sarcastic examples that hold a pattern less the share of the
    others, without its sign; then the shorter pattern; then the alphabet.
    """
    holders: dict[int, Counter[str]] = defaultdict(Counter)
    for tokens, label in zip(examples.token_lists(), examples.labels.tolist(), strict=True):
        holders[label].update(extract(tokens, classes, limits))
    sarcastic = int((examples.labels >= 3).sum())
    lean: Counter[str] = Counter()
    for label, counts in holders.items():
        weight = len(examples.labels) - sarcastic if label >= 3 else -sarcastic
        lean.update({pattern: weight * count for pattern, count in counts.items()})
    kept = lean.keys() - (holders[1].keys() & holders[5].keys())
    return sorted(kept, key=lambda pattern: (-abs(lean[pattern]), pattern.count(" "), pattern))


def select(
    examples: Examples,
    classes: WordClasses,
    limits: Parameters,
    corpus: CorpusFamilies | None = None,
    *,
    required: bool = True,
) -> list[str]:
    """The best `max_patterns` candidates that are seen in `min_families` families."""
    ranked = ranked_candidates(examples, classes, limits)
    kept: list[str] = []
    # The best few nearly always suffice, and a small trie makes the corpus pass quick.
    few = _SHORTLIST * limits.max_patterns
    for shortlist in (ranked[:few], ranked[few:]):
        if len(kept) >= limits.max_patterns or not shortlist:
            break
        index, most = PatternIndex(shortlist, classes), limits.min_families
        own = families_of_matches(index, examples.tokens, examples.families, most)
        elsewhere = corpus(shortlist) if corpus else {}
        kept += [
            pattern
            for number, pattern in enumerate(shortlist)
            if most <= 1 or len(own.get(number, set()) | elsewhere.get(number, set())) >= most
        ]
    if required and not kept:
        raise InputError(
            f"no pattern survived selection: of {len(ranked):,} candidates that passed the label"
            f" filter, none was seen in {limits.min_families} product families. Give reviews of"
            " more products (with a product_id column) or a larger seed, or set min_families to 1"
        )
    return kept[: limits.max_patterns]
