"""Tables derived from WordNet and VADER. Their notices are in data/NOTICE.txt."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sasi_core.errors import InputError
from sasi_core.irony.lexicon import praise

# A mild rating, for the words of our own list of opposites that VADER does not rate.
_DEFAULT_VALENCE = 1.5
_ANTONYM, _SIMILAR = "!", "&"
# These are praise in irony, but most of their uses are not.
_MOSTLY_NEUTRAL = frozenset(
    "fast quick prompt smooth professional original responsible mature whopping mere normal "
    "subtle logical lit epic least mean".split()
)


@dataclass(frozen=True)
class _Synset:
    words: list[str]
    # Symbol, target offset, and the number from 1 of the target word (0 for all).
    pointers: list[tuple[str, str, int]]


def valence_table() -> dict[str, Any]:
    from vaderSentiment.vaderSentiment import BOOSTER_DICT, SentimentIntensityAnalyzer

    rated = SentimentIntensityAnalyzer().lexicon
    words = {word: value for word, value in rated.items() if re.fullmatch("[a-z]{2,}", word)}
    for (_, word), opposites in praise().items():
        signed = [(word, 1)] + [(opposite, -1) for opposite in opposites]
        for entry, sign in signed:
            if entry.isalpha() and entry not in _MOSTLY_NEUTRAL:
                words.setdefault(entry, sign * _DEFAULT_VALENCE)
    boosters = {word: step for word, step in BOOSTER_DICT.items() if word.isalpha()}
    return {"words": words, "boosters": boosters}


def antonym_table(wordnet: Path) -> dict[str, list[str]]:
    """Direct antonyms, and for adjectives the indirect ones: the antonyms of a similar word."""
    found: dict[str, set[str]] = defaultdict(set)
    for part in ("adj", "adv", "noun", "verb"):
        synsets = _read_synsets(wordnet / f"data.{part}")
        for synset in synsets.values():
            for word, opposite in _opposed(synset, synsets):
                if word.isalpha() and opposite.isalpha():
                    found[word].add(opposite)
    return {word: sorted(opposites) for word, opposites in found.items()}


def _opposed(synset: _Synset, synsets: dict[str, _Synset]) -> Iterator[tuple[str, str]]:
    similar = [synsets[offset] for symbol, offset, _ in synset.pointers if symbol == _SIMILAR]
    for symbol, offset, target in synset.pointers:
        if symbol == _ANTONYM:
            opposite = synsets[offset].words[target - 1]
            yield from ((word, opposite) for near in (synset, *similar) for word in near.words)


def _read_synsets(path: Path) -> dict[str, _Synset]:
    """A WordNet data file, in the format of its manual page wndb(5)."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Install Debian's wordnet-base, or name its folder")
    synsets = {}
    for line in path.read_text(encoding="latin-1").splitlines():
        if line.startswith(" "):  # The licence.
            continue
        fields = line.partition("|")[0].split()
        end = 4 + 2 * int(fields[3], 16)
        words = [word.partition("(")[0].lower() for word in fields[4:end:2]]
        starts = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
        pointers = [(fields[i], fields[i + 1], int(fields[i + 3][2:], 16)) for i in starts]
        synsets[fields[0]] = _Synset(words, pointers)
    return synsets
