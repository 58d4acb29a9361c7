"""Telling what a writer asserts from what they only mention.

An ironic sentence holds sincere words too: "I hoped for a good camera", "nice screen, but it
died". Reversing those would put a falsehood in the writer's mouth.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from sasi_core.irony.lexicon import NEGATIONS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

# What these verbs govern is hoped for, reported or sought, not asserted.
_UNASSERTED = frozenset(
    "think hope expect suppose want wish claim advertise promise hear read try need assume "
    "imagine believe pretend say tell rave search find prefer consider deserve miss use".split()
)
_SUBORDINATORS = frozenset("if unless until although though whether before while".split())
_CONCESSION = frozenset("but until till except however although unfortunately otherwise".split())
# How many words away a guard still applies, where sentence ends are guessed.
_RUN_ON_REACH = 3
_CLAUSES = frozenset("ROOT ccomp advcl relcl conj parataxis csubj".split())
_OPEN_CONDITION = re.compile(r"\b(?:if|unless)\b(?: [\w']+){0,4}$", re.IGNORECASE)
_WISHFUL = re.compile(r"^\w+ (?:it|that) would\b|\bif only\b", re.IGNORECASE)
_QUESTION_TAGS = frozenset("MD VBZ VBP VBD WP WRB WDT".split())


def clause_of(token: Token) -> Token:
    """The head of the clause that a word stands in."""
    while token.dep_ not in _CLAUSES or (token.dep_ == "conj" and not _is_verb(token)):
        if token.head == token:
            break
        token = token.head
    return token


def is_asserted(token: Token) -> bool:
    """Stated as the writer's own view: not denied, supposed, reported, asked or conceded."""
    sentence, clause = token.sent, clause_of(token)
    reach = _RUN_ON_REACH if is_run_on(token.doc) else len(sentence)
    earlier = token.doc[max(sentence.start, token.i - reach) : token.i]
    later = token.doc[token.i : min(sentence.end, token.i + reach)]
    if any(word.norm_ in NEGATIONS for word in earlier[-2:]) and not earlier[-1].is_punct:
        return False
    if any(word.lower_ in _CONCESSION for word in later):
        return False
    if sentence.text.rstrip().endswith("?") and sentence[0].tag_ in _QUESTION_TAGS:
        return False
    # The parser often misplaces "if", so its clause is also taken to run to the next comma.
    if _OPEN_CONDITION.search(earlier.text):
        return False
    if _WISHFUL.search(later.text):
        return False
    governors = [token, *token.ancestors]
    for word in earlier:
        is_denied = word.dep_ == "neg" or word.norm_ in ("would", "could", "might")
        if is_denied and word.head == clause:
            return False
        if word.dep_ == "mark" and word.lower_ in _SUBORDINATORS and word.head in governors:
            return False
        if word in governors and _reports(word, token):
            return False
    return True


def _reports(verb: Token, token: Token) -> bool:
    """Whether a verb above a word makes it a hope or hearsay. "I think" does not."""
    is_own_view = verb.lower_ in ("think", "believe") and verb.i and verb.nbor(-1).lower_ == "i"
    is_apart = any(word.text in (",", ";", "-") for word in verb.doc[verb.i + 2 : token.i])
    return verb.lemma_ in _UNASSERTED and _is_verb(verb) and not is_own_view and not is_apart


def is_run_on(doc: Doc) -> bool:
    """Typed without capitals or stops, so that the parser has to guess where sentences end."""
    return not re.search(r"^[A-Z]|[A-Z][a-z]|\bI\b|[.,;!]", doc.text)


def _is_verb(token: Token) -> bool:
    return token.pos_ in ("VERB", "AUX")
