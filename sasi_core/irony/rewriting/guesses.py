"""Reversals of messages that hold no praise and no formula.

With nothing to show where the irony lies, these would turn a plain complaint into its opposite.
So they are tried only on a message that signals irony, or is typed as chat, without the
punctuation that would carry a signal.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sasi_core.irony.lexicon import NEGATIONS, valence
from sasi_core.irony.markers import IRONY_TAG
from sasi_core.irony.names import ANTONYM, NEGATION, WEAKENED
from sasi_core.irony.rewriting.edits import Move, delete, replace
from sasi_core.irony.rewriting.guards import is_run_on
from sasi_core.irony.rewriting.negating import insistence, negations, without_negation

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_MOCK_OPENING = re.compile(
    r"(?:oh,? )?(?:yeah,? (?:right|sure|because|cause|like|that)|sure,? because)\b",
    re.IGNORECASE,
)
_PLAIN_COMPLAINT = re.compile(
    r"\b(?:unless|(?:n'?t|not|never) (?:buy|work|recommend|waste|get this)|worst \w+ ever)", re.I
)
# A bare statement of fact is never negated: it needs a word of stance, or of approval.
_STANCE = frozenset(
    "so really totally sure surely definitely clearly obviously always very such just should will "
    "gonna must yeah yes yep wow oh well lol because quite".split()
)
_MAX_VERBS = 3
_HEDGES = frozenset("guess mean swear hope wish say know see suppose".split())
_POLAR = {
    "never": "always",
    "always": "never",
    "everything": "nothing",
    "right": "wrong",
    "more": "less",
    "many": "few",
    "hard": "easy",
    "nothing": "everything",
    "thanks": "no thanks",
}
# Blame is far more often meant than praise is, so it takes a signal to reverse it.
_BLAME = {"hate": "love", "bad": "good", "sad": "happy", "useless": "useful", "worst": "best"}
_FIXED = re.compile(
    r"right (?:now|here|there|after|before|away|on|\?)|(?:all|yeah|the|a) right$|(?:no|any"
    r"|one) more"
    r"|how many|never (?:ever|mind|again)"
)


def guessed_moves(doc: Doc, text: str) -> list[Move]:
    is_signalled = bool(IRONY_TAG.search(doc.text) or _MOCK_OPENING.match(doc.text))
    is_chat = is_run_on(doc) and text.islower() and "?" not in text
    if not is_signalled and (not is_chat or _PLAIN_COMPLAINT.search(doc.text)):
        return []
    # In a long sentence that is signalled as a whole, any of several clauses could be the one.
    if not is_run_on(doc) and sum(word.pos_ == "VERB" for word in doc) > _MAX_VERBS:
        return []
    poles = _POLAR | _BLAME if is_signalled else _POLAR
    return [m for word in doc for m in (*_affirmed(word), *_denied(word), *_polar(word, poles))]


def _affirmed(token: Token) -> Iterator[Move]:
    is_tag = token.i > 0 and token.nbor(-1).text == "#"
    if token.dep_ == "neg" and not is_tag and (edits := without_negation(token)):
        yield Move(NEGATION, tuple(edits), token.head.lemma_, f"drop {token.norm_}")


def _denied(verb: Token) -> Iterator[Move]:
    if verb.dep_ not in ("ROOT", "ccomp") or verb.pos_ not in ("VERB", "AUX"):
        return
    # What simply happened is the grievance, not the irony: "I lost my keys, thanks a lot".
    has_subject = any(word.dep_ in ("nsubj", "nsubjpass", "expl") for word in verb.lefts)
    is_event = verb.tag_ == "VBD" and verb.lemma_ != "be" and valence(verb.lower_) <= 0
    if not has_subject or is_event or verb.lemma_ in _HEDGES:
        return
    if any(word.lower_ in ("if", "unless") for word in verb.lefts):
        return
    words = [word for word in verb.subtree if word.i == 0 or word.nbor(-1).text != "#"]
    if any(word.norm_ in NEGATIONS or word.text == "?" for word in words):
        return
    has_stance = any(word.lower_ in _STANCE or valence(word.lower_) > 1 for word in verb.doc)
    if has_stance or IRONY_TAG.search(verb.doc.text):
        stress = [word for word in verb.doc[verb.i + 1 : verb.i + 2] if word.lower_ == "so"]
        removals = [delete(word) for word in (*insistence(verb), *stress)]
        for style, edit in negations(verb):
            yield Move(WEAKENED if stress else NEGATION, (edit, *removals), verb.lemma_, style)


def _polar(token: Token, poles: dict[str, str]) -> Iterator[Move]:
    if (opposite := poles.get(token.lower_)) is None:
        return
    if not any(m.start() <= token.idx < m.end() for m in _FIXED.finditer(token.doc.text)):
        yield Move(ANTONYM, (replace(token, opposite),), token.lower_, opposite)
