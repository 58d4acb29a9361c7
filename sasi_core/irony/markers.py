"""Irony markers: signals that can be removed without removing the irony (section 6.2)."""

import re

from sasi_core.irony.lexicon import intensifiers, valence

_ADDRESS = re.compile(r"https?://\S+|www\.\S+|@\w+")
IRONY_TAG = re.compile(r"(?i:#(?:not|sarcas\w+|iron(?:y|ic)|jk)\b|(?<!\S)/s\b|\(sarcasm\))")

_PATTERNS = {
    "interjection": re.compile(
        r"\b(?:o+h+|a+h+|a+w+|wo+w+|whoa|ya+y+|yea+h*|yep|yup|gee|gosh|ugh+|huh|hm+|omg|oops|duh"
        r"|hooray|hurray|woo+ ?hoo+|yippee|lo+l|lmf?ao+|(?:ha)+h?)\b",
        re.IGNORECASE,
    ),
    "tag_question": re.compile(
        r"(?:, ?(?:right|no|huh|eh)|\w,? (?:is|are|was|do|does|did|wo|ca|would)n['’]?t"
        r" (?:it|he|she|they|you|we|i)) ?\?",
        re.IGNORECASE,
    ),
    "hyperbole": re.compile(
        r"\b(?:(?:best|greatest|worst|most)\b[^.!?]{0,40}\b(?:ever|of all time|in the world)"
        r"|absolutely|totally|utterly|[mbz]illions?|forever)\b",
        re.IGNORECASE,
    ),
    "exclamation": re.compile("!"),
    "question": re.compile(r"\?"),
    "ellipsis": re.compile(r"\.{2,}|…"),
    "quotation": re.compile(r"(?<!\w)[\"“][A-Za-z][^\"“”]{0,40}[\"”]|(?<!\w)['‘]\w+['’](?!\w)"),
    "elongation": re.compile(r"([a-z])\1{2,}|([A-HJ-Z])\2{3,}"),
    "emoticon": re.compile(
        r"(?<!\w)[:;=]['-]?[()DPp/|](?!\w)|(?<=[a-z])[:;]-?[()]|-_+-|[\U0001f300-\U0001faff☹☺]"
    ),
    "irony_tag": IRONY_TAG,
}
_CAPITALS = re.compile(r"\b[A-Z]{2,}\b")
_STRESSED = frozenset("not never only just all always now this that much".split())


def find_markers(text: str) -> list[str]:
    """The names of the markers in a text, in a fixed order."""
    text = _ADDRESS.sub(" ", text)
    found = [name for name, pattern in _PATTERNS.items() if pattern.search(text)]
    if any(_is_stress(word.lower()) for word in _CAPITALS.findall(text)):
        found.append("capitals")
    return found


def _is_stress(word: str) -> bool:
    """Capitals on LOVE or SO are stress; on USB or HP they are spelling."""
    return word in _STRESSED or word in intensifiers() or (len(word) > 2 and bool(valence(word)))
