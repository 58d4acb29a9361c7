"""Checks on a finished rewrite. Half a reversal misleads more than none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sasi_core.irony.lexicon import valence
from sasi_core.irony.rewriting.edits import Move, token_at

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

# Mock thanks and praise left standing, and retractions that would now undo the literal meaning.
_STILL_IRONIC = re.compile(
    r"(?<!no )(?<!#)\bthank(?:s\b(?! to)| (?!god|goodness))|\bi think not\b|\(sic\)|\bsarcas"
    r"|\b(?:as|buy) an? (?:\S+ )?piece of junk|(?<!#)\b(?:wonderful|lovely|what great)\b",
    re.IGNORECASE,
)


def is_unfinished(doc: Doc, moves: Sequence[Move], rewritten: str) -> bool:
    if _STILL_IRONIC.search(rewritten):
        return True
    edits = [edit for move in moves for edit in move.edits]
    changed = {word for word in doc if any(e.start <= word.idx < e.end for e in edits)}
    swapped = [token_at(doc, move.edits[0].start) for move in moves if move.word != "idiom"]
    return any(
        other not in changed and _is_twin(word, other)
        for word in swapped
        if valence(word.lower_) > 0
        for other in doc
    )


def _is_twin(word: Token, other: Token) -> bool:
    """The same praise again, or more praise in one list with it: "smart, kind and funny"."""
    if other.i and other.nbor(-1).text == "#":
        return False
    is_listed = other in word.conjuncts or (other.dep_ == "amod" and other.head == word.head)
    return other.lower_ == word.lower_ or (is_listed and valence(other.lower_) > 1)
