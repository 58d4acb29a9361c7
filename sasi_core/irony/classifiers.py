"""Two small logistic classifiers of messages: rhetorical questions and explicit incongruity."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from sasi_core.irony.lexicon import NEGATIONS, unstretched, valence
from sasi_core.irony.markers import IRONY_TAG, find_markers
from sasi_core.irony.tables import load_table

EXPLICIT, IMPLICIT = "explicit", "implicit"
BIAS = "(bias)"

_NOT_LANGUAGE = re.compile(r"https?://\S+|[@#]\w+|\btouser\b")
_TOKEN = re.compile(r"[a-z]+(?:'[a-z]+)?|[?!]")
# The paper's word classes for questions.
_CLASSES = {
    "modal": frozenset("can could may might must shall should will would".split()),
    "pronoun": frozenset("i me my we us our you your he she they it".split()),
    "interrogative": frozenset("who what when where why how which".split()),
    "negation": NEGATIONS,
}


def rhetorical_probability(text: str) -> float:
    return probability(load_table("questions"), question_features(text))


def incongruity(text: str) -> str:
    """Whether the message itself states both the praise and the bad situation."""
    is_explicit = probability(load_table("incongruity"), incongruity_features(text)) >= 0.5
    return EXPLICIT if is_explicit else IMPLICIT


def probability(weights: Mapping[str, float], features: Iterable[str]) -> float:
    # fsum is exact, so the order in which a set yields its features cannot matter.
    total = math.fsum(weights.get(feature, 0.0) for feature in (BIAS, *features))
    return 0.5 + 0.5 * math.tanh(total / 2)


def question_features(text: str) -> set[str]:
    words = _words(text)
    features = {*words, *(f"{a} {b}" for a, b in pairwise(["^", *words]))}
    for name, members in _CLASSES.items():
        if members.intersection(words):
            features.add(f"has:{name}")
        if words and words[0] in members:
            features.add(f"opens:{name}")
    if "?" in words:
        features.add(f"mark in quarter:{4 * words.index('?') // len(words)}")
    return features | _sentiment_features(words)


def incongruity_features(text: str) -> set[str]:
    words = _words(text)
    features = {*words, *(f"marker:{name}" for name in find_markers(text))}
    features.update(f"longer than:{size}" for size in (4, 8, 12, 16, 20) if len(words) > size)
    if "#" in IRONY_TAG.sub("", text):
        features.add("has:hashtag")
    if "http" in text:
        features.add("has:link")
    return features | _sentiment_features(words)


def _sentiment_features(words: list[str]) -> set[str]:
    values = [valence(word) for word in words]
    positive = any(value > 1 for value in values)
    negative = any(value < 0 for value in values) or not NEGATIONS.isdisjoint(words)
    return {f"positive:{positive}", f"negative:{negative}", f"both:{positive and negative}"}


def _words(text: str) -> list[str]:
    plain = _NOT_LANGUAGE.sub(" ", text.lower().replace("’", "'"))
    return [unstretched(word) for word in _TOKEN.findall(plain)]
