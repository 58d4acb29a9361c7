"""The ways to reverse each ironic expression of a message."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace as changed
from typing import TYPE_CHECKING

from sasi_core.irony.lexicon import NEGATIONS, valence
from sasi_core.irony.names import ANTONYM, NEGATION, PRAGMATIC, WEAKENED
from sasi_core.irony.rewriting.edits import Edit, Move, delete, replace, token_at
from sasi_core.irony.rewriting.guards import clause_of, is_asserted, is_cited, is_run_on
from sasi_core.irony.rewriting.idioms import idiom_moves
from sasi_core.irony.rewriting.negating import (
    insistence,
    intensifiers_of,
    negations,
    without_negation,
)
from sasi_core.irony.rewriting.praise import Praise, find_praise, is_quoted

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

_CONDITION = re.compile(
    r"\b(?:(?:especially |only )?if|as long as|provided(?: that)?)"
    r"(?= (?:you|your|all you|what you)\b)",
    re.IGNORECASE,
)
_OTHER_CONDITION = re.compile(r"[\w' ]* if\b", re.IGNORECASE)
_CONDITION_REACH = 35  # Characters.
_TASTE = re.compile(r"\b(?:like|love|enjoy|want|looking for|into|idea of|hobby)\b", re.IGNORECASE)
_LIKENING = re.compile(r"\b(?:also|equally)\b", re.IGNORECASE)
_MOCK_ASSENT = re.compile(r"(?:(?:oh|ah),? )?(?:yeah|yea|sure|right),? (?:right,? |sure,? )?", re.I)
_MOCK_DENIAL = re.compile(r"\b(?:at all|or anything)\b", re.IGNORECASE)
_NOT_ANYWAY = re.compile(r"\banyways?\b", re.IGNORECASE)
# The writer has already made the reversal.
_DISOWNED = re.compile(r"\bsaid (?:no ?one|nobody)\b", re.IGNORECASE)
_FOR_WHOM = re.compile(r" for (?:people|those|anyone|someone|anybody) who\b", re.IGNORECASE)
_LIGHT_VERBS = ("have", "do", "make")
_PREDICATIVE = ("acomp", "attr", "dobj", "advmod", "ccomp", "oprd")


def find_moves(doc: Doc, text: str) -> list[list[Move]]:
    """For each ironic expression, the moves that reverse it, the default first."""
    sites: list[list[Move]] = []
    if _DISOWNED.search(doc.text):
        return sites
    idioms = list(idiom_moves(doc, text))
    praises = find_praise(doc, text)
    for moves in idioms:
        if not is_cited(doc.text, moves[0].edits[0].start):
            _add(sites, moves)
    for sentence in doc.sents:
        has_idiom = any(
            sentence.start_char <= s[0].edits[0].start < sentence.end_char for s in sites
        )
        if has_idiom and not is_run_on(doc):
            continue  # What else a formula's sentence says is usually its sincere part.
        own = [found for found in praises if sentence.start <= found.token.i < sentence.end]
        for moves in _sentence_moves(sentence, own):
            _add(sites, moves)
    return sites


def _add(sites: list[list[Move]], moves: list[Move]) -> None:
    if moves and not any(moves[0].overlaps(site[0]) for site in sites):
        sites.append(moves)


def _sentence_moves(sentence: Span, praises: list[Praise]) -> list[list[Move]]:
    if (audience := _FOR_WHOM.search(sentence.text)) and not is_run_on(sentence.doc):
        return _only_for(sentence, audience, praises)
    sites = [[*_swaps(found), *_negated_praise(found, praises)] for found in praises]
    sites = [moves for moves in sites if moves]
    if (condition := _CONDITION.search(sentence.text)) and not is_run_on(sentence.doc):
        return _conditional(sentence, condition, sites)
    if sites and not is_run_on(sentence.doc):
        return [moves for moves in sites if not _is_conditional(sentence, moves[0])]
    return sites or [list(_dropped_negation(sentence)) or list(_mock_assent(sentence))]


def _is_conditional(sentence: Span, move: Move) -> bool:
    """ "They will be happy if they never crop a photo" is true as it stands."""
    return bool(_OTHER_CONDITION.match(sentence.doc.text, move.edits[0].start))


def _only_for(sentence: Span, audience: re.Match[str], praises: list[Praise]) -> list[list[Move]]:
    """Praise "for people who like noise" means that it suits nobody else."""
    at = sentence.start_char + audience.start()
    before = [found for found in praises if found.token.idx < at and found.part == "ADJ"]
    if not before or before[-1].token.tag_ != "JJ":
        return []
    if len(sentence.doc.text[before[-1].token.idx : at].split()) > 3:
        return []
    edits = (replace(before[-1].token, "good"), Edit(at, at + 1, " only "))
    return [[Move(PRAGMATIC, edits, before[-1].word, "only")]]


def _swaps(found: Praise) -> Iterator[Move]:
    token = found.token
    for opposite in found.opposites:
        if found.word == "favourite":
            opposite = opposite.replace("favorite", "favourite")
        edit = replace(token, opposite)
        edits: tuple[Edit, ...] = (edit,)
        if is_quoted(token):
            edits = (Edit(edit.start - 1, edit.start, ""), edit, Edit(edit.end, edit.end + 1, ""))
        if opposite.startswith("not "):
            yield Move(NEGATION, (*edits, *map(delete, intensifiers_of(token))), found.word, "not")
        else:
            yield Move(ANTONYM, edits, found.word, opposite)


def _negated_praise(found: Praise, praises: list[Praise]) -> Iterator[Move]:
    """ "Is so much fun" becomes "is not fun"."""
    token, verb = found.token, clause_of(found.token)
    # Negating one word of praise while another in its clause is swapped would reverse twice.
    shares_clause = sum(clause_of(o.token) == verb or o.word == found.word for o in praises) > 1
    is_swapped = any(o.opposites and o.token.head == token for o in praises if o is not found)
    if is_quoted(token) or (shares_clause and found.opposites) or found.part == "INTJ":
        return
    is_order = verb.tag_ == "VB" and not any(w.dep_ in ("nsubj", "aux") for w in verb.lefts)
    if is_swapped or (is_order and verb != token):
        return
    dropped = intensifiers_of(token)
    if any(word.lower_ in ("so", "such") for word in dropped) and _has_result_clause(token):
        return
    strategy = WEAKENED if dropped else NEGATION
    removals = tuple({delete(word) for word in (*dropped, *insistence(verb))})
    phrase = token.head if token.dep_ in ("amod", "compound") else token
    # "It pulled some fun stunts" denies the fun, not the pulling.
    if phrase.dep_ == "dobj" and verb.lemma_ not in _LIGHT_VERBS and not is_run_on(token.doc):
        return
    if token == verb and found.part != "VERB":
        opening = min([token, *dropped], key=lambda word: word.i)
        if (opening.is_sent_start or opening.nbor(-1).is_punct) and token.tag_ not in (
            "JJS",
            "RBS",
        ):
            denial = "no" if found.part == "NOUN" and found.word != "fun" else "not"
            start = Edit(opening.idx, token.idx + len(token), f"{denial} {token.lower_}")
            yield Move(strategy, (start,), found.word, "not")
    elif token == verb or (
        phrase.dep_ in _PREDICATIVE and phrase.head == verb and verb.i < token.i
    ):
        milder = "like" if found.word in ("love", "adore") else None
        for style, edit in negations(verb, milder):
            yield Move(strategy, (edit, *removals), found.word, style)


def _has_result_clause(token: Token) -> bool:
    """As in "so quiet that I checked the plug"."""
    following = token.doc[token.i + 1 : min(token.i + 3, token.sent.end)]
    return any(word.lower_ in ("that", "i", "it", "you", "they") for word in following)


def _conditional(
    sentence: Span, condition: re.Match[str], sites: list[list[Move]]
) -> list[list[Move]]:
    """Praise on an absurd condition: "great if you like noise" is "terrible unless you like it"."""
    start, end = (sentence.start_char + edge for edge in condition.span())
    marker = sentence.doc.char_span(start, end, alignment_mode="expand")
    assert marker is not None
    premise = marker[-1].head
    # "If you want a good one, buy another" is plain advice.
    wants_good = any(
        word.pos_ == "ADJ" and valence(word.lower_) > 1 and word.i > premise.i
        for word in premise.subtree
    )
    if wants_good or _LIKENING.search(sentence.text):
        return []
    unless = [Edit(start, end, "unless")]
    unless += [
        Edit(
            word.nbor(-1).idx + len(word.nbor(-1)),
            word.idx + 4,
            "" if word.nbor(-1).is_punct else ",",
        )
        for word in sentence
        if word.lower_ == "then" and word.idx > end and word.head == premise.head
    ]
    # The condition must be on the praise: in the clause that it modifies, or just before it.
    reach = range(start - _CONDITION_REACH, start)
    sites = [
        moves
        for moves in sites
        if moves[0].edits[0].start in reach
        or clause_of(token_at(sentence.doc, moves[0].edits[0].start)) == premise.head
    ]
    if not sites and _TASTE.search(sentence.text, condition.end()):
        sites = [list(_negated_advice(premise.head))]
    return [
        [changed(move, strategy=PRAGMATIC, edits=(*move.edits, *unless)) for move in moves]
        for moves in sites[:1]
    ]


def _negated_advice(verb: Token) -> Iterator[Move]:
    """ "This is the one for you", "buy this"."""
    words = [w for child in verb.children if child.dep_ != "advcl" for w in child.subtree]
    forms = {word.lower_ for word in words}
    is_negated = any(word.norm_ in NEGATIONS for word in words)
    if is_negated or any(valence(form) < 0 for form in forms) or "this" not in forms:
        return
    is_offer = verb.lemma_ == "be" and bool(forms & {"you", "your"})
    if is_offer or (verb.lower_ in ("buy", "get") and verb.tag_ == "VB"):
        removals = [delete(word) for word in insistence(verb)]
        for style, edit in negations(verb):
            yield Move(NEGATION, (edit, *removals), "advice", style)


def _dropped_negation(sentence: Span) -> Iterator[Move]:
    """Mock denial: "that is not annoying at all", "I didn't need those files anyway"."""
    found = [word for word in sentence if word.dep_ == "neg"]
    if len(found) != 1 or sentence.text.rstrip().endswith("?"):
        return
    negation = found[0]
    denied = sentence.doc[negation.i + 1 : min(negation.i + 5, sentence.end)]
    denies_fault = any(
        word.tag_ in ("JJ", "VBG") and valence(word.lower_) < 0 and word.lower_ != "bad"
        for word in denied
    )
    is_sour_grapes = negation.head.lemma_ in ("want", "need") and _NOT_ANYWAY.search(sentence.text)
    is_state = negation.head.lemma_ == "be" and negation.head.tag_ != "VB"
    is_mock = denies_fault and (is_state or _MOCK_DENIAL.search(sentence.text))
    if (is_mock or is_sour_grapes) and (edits := without_negation(negation)):
        edits += [delete(word) for word in sentence if _NOT_ANYWAY.fullmatch(word.text)]
        yield Move(NEGATION, tuple(edits), "denial", "affirm")


def _mock_assent(sentence: Span) -> Iterator[Move]:
    """ "Yeah, that will work" is "That will not work"."""
    opening, verb = _MOCK_ASSENT.match(sentence.text), sentence.root
    if not opening or not any(
        w.dep_ == "nsubj" and w.lower_ in ("that", "this") for w in verb.lefts
    ):
        return
    if is_asserted(verb) and not any(
        w.norm_ in NEGATIONS or valence(w.lower_) < 0 for w in sentence
    ):
        cut = Edit(sentence.start_char, sentence.start_char + opening.end(), "")
        removals = [delete(word) for word in insistence(verb) if word.idx >= cut.end]
        for style, edit in negations(verb):
            yield Move(NEGATION, (cut, edit, *removals), "assent", style)
