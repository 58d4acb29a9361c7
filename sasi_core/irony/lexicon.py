"""What is known of single words: valence, intensity, negation and opposites."""

import re
from functools import cache

from sasi_core.irony.tables import load_table, written_rows

_CONTRACTED = "ain aren can couldn didn doesn don hadn hasn haven isn shouldn wasn weren won wouldn"
NEGATIONS = frozenset(
    "not no never cannot nothing nobody noone none nowhere neither nor hardly barely".split()
    + [stem + ending for stem in _CONTRACTED.split() for ending in ("t", "'t")]
)
_NEGATIVE_PREFIXES = ("un", "in", "im", "ir", "il", "dis", "non", "not", "no", "anti")
_ELONGATED = re.compile(r"([a-z])\1{2,}")


def valence(word: str) -> float:
    """VADER's rating of a lower-case word, from -4 to 4, or 0."""
    return load_table("valence")["words"].get(word, 0.0)


@cache
def intensifiers() -> frozenset[str]:
    boosters = {word for word, step in load_table("valence")["boosters"].items() if step > 0}
    return frozenset((boosters - {"more", "most"}) | {"too", "real", "super", "such", "truly"})


def unstretched(word: str) -> str:
    """The word that "looooove" or "gooood" stands for."""
    if not _ELONGATED.search(word):
        return word
    double = _ELONGATED.sub(r"\1\1", word)
    return double if valence(double) or double == "too" else _ELONGATED.sub(r"\1", word)


@cache
def praise() -> dict[tuple[str, str], tuple[str, ...]]:
    """Words of praise by (part of speech, word), with the opposites that may replace them."""
    return {
        (part, word): () if opposites == "-" else tuple(opposites.split(","))
        for part, words, opposites in written_rows("opposites")
        for word in words.split(",")
    }


def are_antonyms(first: str, second: str) -> bool:
    """Opposed in WordNet, in the project's own list, or by a negative prefix."""
    return any(
        other in _antonyms().get(word, ())
        or (len(word) > 2 and any(other == prefix + word for prefix in _NEGATIVE_PREFIXES))
        for word, other in ((first, second), (second, first))
    )


@cache
def _antonyms() -> dict[str, set[str]]:
    table = {word: set(others) for word, others in load_table("antonyms").items()}
    for (_, word), opposites in praise().items():
        table.setdefault(word, set()).update(opposites)
    return table
