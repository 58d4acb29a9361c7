"""Putting a negation into a clause, and taking one out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sasi_core.irony.lexicon import intensifiers, unstretched
from sasi_core.irony.rewriting.edits import Edit, delete, replace
from sasi_core.irony.rewriting.inflection import inflect

if TYPE_CHECKING:
    from spacy.tokens import Token

_DO = {"VBZ": "does", "VBD": "did", "VBP": "do", "VB": "do"}
_CONTRACTS = frozenset("is are was were do does did has have had would should could".split())
# They insist on the claim, and read badly beside "not".
_INSISTENCE = frozenset("just always sure surely certainly definitely absolutely totally".split())


def negations(verb: Token, lemma: str | None = None) -> Iterator[tuple[str, Edit]]:
    """Each way to negate a finite clause, by style. `lemma` replaces a main verb on the way."""
    helpers = [word for word in verb.lefts if word.dep_ in ("aux", "auxpass")]
    if any(word.tag_ == "TO" for word in helpers) or any(w.dep_ == "neg" for w in verb.children):
        return
    if helpers or verb.lemma_ == "be" or verb.lower_ in ("m", "s", "re", "ve"):
        first = helpers[0] if helpers else verb
        is_inverted = any(w.dep_ == "nsubj" and w.i > first.i for w in verb.children)
        if first.tag_ in ("VB", "VBG", "VBN") or is_inverted or lemma:
            return
        yield "not", replace(first, "cannot" if first.lower_ == "can" else f"{first.text} not")
        if first.lower_ in ("can", "will"):
            yield "n't", replace(first, "can't" if first.lower_ == "can" else "won't")
        if first.lower_ in _CONTRACTS:
            yield "n't", replace(first, f"{first.text}n't")
    elif verb.pos_ == "VERB" and verb.tag_ in _DO and verb.is_alpha:
        base = lemma or verb.lemma_.lower()
        yield "n't", replace(verb, f"{_DO[verb.tag_]}n't {base}")
        yield "not", replace(verb, f"{_DO[verb.tag_]} not {base}")


def intensifiers_of(token: Token) -> list[Token]:
    """The run of intensifiers before a word: "so very", "so much", the "such" of "such a"."""
    found: list[Token] = []
    for word in reversed(token.doc[token.sent.start : token.i]):
        form = unstretched(word.lower_)
        if form in intensifiers() or form in ("much", "kinda", "pretty"):
            found.append(word)
        elif form not in ("a", "an"):
            break
    return found


def insistence(verb: Token) -> list[Token]:
    return [word for word in verb.children if word.lower_ in _INSISTENCE and word.dep_ == "advmod"]


def without_negation(negation: Token) -> list[Edit] | None:
    """Edits that make a negated clause affirmative, or None if its shape is not understood."""
    verb = negation.head
    edits = _polarity_items(negation)
    helper = negation.nbor(-1) if negation.i else None
    if negation.lower_ == "never" or helper is None or helper.pos_ not in ("AUX", "VERB"):
        return [delete(negation), *edits]
    if helper.norm_ == "ai" or helper.lower_ == "ai":
        return None
    end = negation.idx + len(negation)
    if helper.lemma_ != "do":
        return [Edit(helper.idx, end, helper.norm_ if helper.is_alpha else helper.text), *edits]
    if verb.tag_ != "VB" or not any(word.dep_ == "nsubj" for word in verb.lefts):
        return None
    tensed = replace(verb, inflect(verb.lemma_, helper.tag_))
    return [Edit(helper.idx, end + len(negation.whitespace_), ""), tensed, *edits]


def _polarity_items(negation: Token) -> list[Edit]:
    """Words that need the negation go with it: "at all", "or anything", "any"."""
    doc, edits = negation.doc, []
    for word in doc[negation.i + 1 : negation.sent.end]:
        previous = word.nbor(-1)
        if (previous.lower_, unstretched(word.lower_)) in (("at", "all"), ("or", "anything")):
            edits.append(Edit(previous.idx - 1, word.idx + len(word), ""))
        elif word.lower_ in ("any", "anything", "anyone"):
            edits.append(replace(word, word.lower_.replace("any", "some")))
    return edits
