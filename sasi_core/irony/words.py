"""An utterance as the plain list of words that alignment and the strategy rules work on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sasi_core.irony.lexicon import NEGATIONS, unstretched, valence
from sasi_core.irony.markers import IRONY_TAG
from sasi_core.irony.parsing import parse

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_CONTENT = frozenset("NOUN PROPN VERB ADJ ADV INTJ".split())
# What spaCy leaves of a contraction, spelled out.
HALVES = {"n't": "not", "nt": "not", "ca": "can", "wo": "will", "'m": "am", "'re": "are"}
_BATCH = 2000
_PLACEHOLDERS = frozenset({"touser", "user"})


@dataclass(frozen=True)
class Word:
    index: int
    text: str
    form: str
    lemma: str
    pos: str
    dep: str
    # The index of the word that this one modifies; its own, for a root.
    head: int
    is_hashtag: bool

    @property
    def valence(self) -> float:
        # "Like" as a preposition and "well" as an opener carry no opinion.
        if self.is_negation or (self.form == "like" and self.pos != "VERB"):
            return 0.0
        if self.form == "well" and self.pos == "INTJ":
            return 0.0
        return valence(self.form) or valence(self.lemma)

    @property
    def is_negation(self) -> bool:
        return self.form in NEGATIONS

    @property
    def is_content(self) -> bool:
        return (self.pos in _CONTENT or bool(self.valence)) and not self.is_negation


def parse_words(texts: Sequence[str]) -> Iterator[list[Word]]:
    # In batches, because a spaCy parse takes far more memory than its words.
    for start in range(0, len(texts), _BATCH):
        yield from map(_words_of, parse(texts[start : start + _BATCH]))


def _words_of(doc: Doc) -> list[Word]:
    """Without punctuation, links, user names and the tags that label a message as ironic."""
    tags = [match.span() for match in IRONY_TAG.finditer(doc.text)]
    tokens = [t for t in doc if _is_word(t) and not any(a <= t.idx < b for a, b in tags)]
    places = {token.i: place for place, token in enumerate(tokens)}
    return [
        Word(
            index=place,
            text=token.text,
            form=HALVES.get(token.lower_) or unstretched(token.lower_),
            lemma=unstretched(token.lemma_.lower()),
            pos=token.pos_,
            dep=token.dep_,
            head=places.get(token.head.i, place),
            is_hashtag=token.i > 0 and token.nbor(-1).text == "#",
        )
        for place, token in enumerate(tokens)
    ]


def _is_word(token: Token) -> bool:
    is_address = token.text.startswith(("@", "http", "www.")) or token.lower_ in _PLACEHOLDERS
    return any(character.isalnum() for character in token.text) and not is_address
