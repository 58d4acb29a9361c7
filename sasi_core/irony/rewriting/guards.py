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
_CONCESSION = frozenset(
    "but until till unless except however although though unfortunately otherwise".split()
)
_SUPPOSING = frozenset("would 'd could might should".split())
# How many words away a guard still applies, where sentence ends are guessed.
_RUN_ON_REACH = 3
_CLAUSES = frozenset("ROOT ccomp advcl relcl conj parataxis csubj".split())
_OPEN_CONDITION = re.compile(r"\b(?:if|unless)\b(?: [\w']+){0,4}$", re.IGNORECASE)
_WHOLE_CONDITION = re.compile(
    r"\b(?:if|unless)\b(?!.*\b(?:then|this|you will|you'll)\b)[\w' ]*$", re.I
)
# Praise that holds for a while, or for an absurd purpose, is true as written.
_LIMITED = re.compile(
    r"^\w+(?: (?!\w+ing\b|to\b|when\b|how\b)\w+){0,3}?[\s.!,-]+"
    r"(?:for (?:[\w-]+ ){1,4}?(?:second|minute|hour|day|week|month|year|while|bit)"
    r"|at first|while it|when (?:it (?:actually )?works|new|\w+ed))"
    r"|^\w+(?: \w+)? for \w+ing\b",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r'(?<![\w.!?])"(?=\S)[^"]*? [^"]*? [^"]*(?:"|$)')
_WISHFUL = re.compile(r"^\w+ (?:it|that) would\b|\bif only\b", re.IGNORECASE)
_QUESTION_TAGS = frozenset("MD VB VBZ VBP VBD WP WRB WDT".split())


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
    opening = next((word for word in sentence if word.pos_ != "CCONJ"), sentence[0])
    if sentence.text.rstrip().endswith("?") and opening.tag_ in _QUESTION_TAGS:
        return False
    # The parser often misplaces "if", so its clause is also taken to run to the next comma.
    if _OPEN_CONDITION.search(earlier.text):
        return False
    if _WISHFUL.search(later.text):
        return False
    if not is_run_on(token.doc) and _is_hedged(token):
        return False
    governors = [token, *token.ancestors]
    for word in earlier:
        is_denied = word.dep_ == "neg" or word.norm_ in _SUPPOSING
        if is_denied and word.head == clause:
            return False
        if word.dep_ == "mark" and word.lower_ in _SUBORDINATORS and word.head in governors:
            return False
        if word in governors and _reports(word, token):
            return False
    return True


def _is_hedged(token: Token) -> bool:
    """The guards that need punctuation to tell how far a clause reaches."""
    before, after = token.doc.text[: token.idx], token.doc.text[token.idx :]
    if is_cited(token.doc.text, token.idx) or _LIMITED.search(after):
        return True
    if _WHOLE_CONDITION.search(before) or re.search(r"\bat first\b", before, re.IGNORECASE):
        return True
    # "To make a great film" states an aim, unless the praise is in "is going to be great".
    verb = next((word for word in token.ancestors if _is_verb(word)), None)
    if verb is not None and verb.i < token.i and verb.head.lemma_ not in ("go", "get", "seem"):
        if any(word.tag_ == "TO" for word in verb.lefts):
            return True
    subjects = [word for word in clause_of(token).lefts if word.dep_ == "nsubj"]
    return any(word.norm_ in NEGATIONS for word in subjects)


def is_cited(text: str, position: int) -> bool:
    """Inside a quotation of three words or more, which is somebody else's and stays as it is."""
    return any(match.start() < position < match.end() for match in _QUOTATION.finditer(text))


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
