"""Opposite phrases, mined from aligned pairs (section 5.1, "Phrasal antonyms")."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from sasi_core.irony.alignment import Alignment, Translations, align
from sasi_core.irony.pairs import wording
from sasi_core.irony.words import Word, parse_words

# A message, and what each of its hearers wrote.
Group = tuple[Sequence[Word], Sequence[Sequence[Word]]]

MAX_WORDS = 4
# One message alone cannot show that two phrases are opposed wherever they occur.
_MIN_MESSAGES = 2
# Every two hearers are aligned, so their number is bounded.
_MAX_HEARERS = 6


def opposite_phrases(groups: Sequence[Group], table: Translations) -> dict[str, dict[str, int]]:
    """Each phrase's opposites, with the number of messages in which they replaced it."""
    counts: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    paraphrases: set[tuple[str, str]] = set()
    for message, readings in groups:
        found = {pair for each in readings for pair in phrase_pairs(align(message, each, table))}
        for source, target in found:
            counts[source][target] += 1
        for first, second in combinations(readings[:_MAX_HEARERS], 2):
            paraphrases.update(phrase_pairs(align(first, second, table)))
    paraphrases |= {(second, first) for first, second in paraphrases}
    opposites = {
        source: _likely({t: n for t, n in targets.items() if (source, t) not in paraphrases})
        for source, targets in counts.items()
    }
    return {source: targets for source, targets in opposites.items() if targets}


def _likely(counts: Mapping[str, int]) -> dict[str, int]:
    """The paper's filter: a translation probability of at least 1 / the number of translations."""
    total = sum(counts.values())
    return {t: n for t, n in counts.items() if n * len(counts) >= total and n >= _MIN_MESSAGES}


def phrase_pairs(alignment: Alignment) -> Iterator[tuple[str, str]]:
    """Pairs of spans that no link leaves (Koehn, Och and Marcu 2003), and that differ."""
    source, target, links = alignment.source, alignment.target, alignment.links
    linked_from = {j: i for i, j in links.items()}
    for start, end in _spans(len(source)):
        reached = [links[i] for i in range(start, end) if i in links]
        if not reached or all(i in alignment.kept for i in range(start, end)):
            continue
        low, high = min(reached), max(reached) + 1
        for first in range(max(high - MAX_WORDS, 0), low + 1):
            for last in range(high, min(first + MAX_WORDS, len(target)) + 1):
                is_closed = all(
                    start <= linked_from.get(j, start) < end for j in range(first, last)
                )
                old, new = source[start:end], target[first:last]
                if is_closed and len(old) + len(new) > 2 and _is_contrast(new, old):
                    yield phrase(old), phrase(new)


def _is_contrast(new: Sequence[Word], old: Sequence[Word]) -> bool:
    """An opinion is replaced, and the pair is not a shorter one with a shared word at one end."""
    is_padded = old[0].form == new[0].form or old[-1].form == new[-1].form
    if is_padded or not any(word.valence or word.is_negation for word in old):
        return False
    forms = {word.form for word in old}
    return any(word.is_content and word.form not in forms for word in new)


def phrases_in(words: Sequence[Word]) -> dict[str, Sequence[Word]]:
    return {phrase(words[start:end]): words[start:end] for start, end in _spans(len(words))}


def phrase(words: Sequence[Word]) -> str:
    return " ".join(word.form for word in words)


def _spans(length: int) -> Iterator[tuple[int, int]]:
    for start in range(length):
        for end in range(start + 1, min(start + MAX_WORDS, length) + 1):
            yield start, end


def grouped(pairs: Iterable[tuple[str, str]]) -> list[Group]:
    """Pairs of texts parsed and gathered by message, without repeats and plain copies."""
    readings: dict[str, dict[str, None]] = defaultdict(dict)
    for message, interpretation in pairs:
        if wording(interpretation) != wording(message):
            readings[message][interpretation] = None
    texts = [text for message, others in readings.items() for text in (message, *others)]
    words = dict(zip(texts, parse_words(texts), strict=True))
    return [(words[message], [words[t] for t in others]) for message, others in readings.items()]
