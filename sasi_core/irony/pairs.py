"""Telling when two messages, or a message and its interpretation, are the same text."""

import hashlib
import re

FOLDS = 5


def wording(text: str) -> str:
    """The text without its case and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", text.lower())))


def fold_of(message: str) -> int:
    """A fold that depends only on the message, so that all its pairs fall together."""
    return int(hashlib.sha256(wording(message).encode()).hexdigest(), 16) % FOLDS
