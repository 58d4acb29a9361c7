"""Topics with no set-up: the nouns of the flagged passages that name a part of what is reviewed.

As in Hu and Liu (2004), such aspects are frequent nouns and compounds. The corpus itself says
which words those are, by the company that they keep in ordinary sentences.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sasi_core.irony.tables import load_table
from sasi_jobs.counts.topics.english import (
    BEFORE_VERBS,
    CLIPPED,
    COPULAS,
    DEFINITE,
    DETERMINERS,
    FUNCTION_WORDS,
    GENERAL_NOUNS,
    LIKENING,
    OPENERS,
)
from sasi_jobs.counts.topics.terms import Topic, singular

MAX_TOPICS = 12
MIN_PASSAGES = 4
_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|[^\w\s-]")
_CAPITALISED = re.compile(r"(?<=[a-z] )[a-z]?[A-Z][a-z]+\b")
# Shares of a term's uses. Where it stands as a noun: "the screen is", "full of bugs."
_NOUN = 0.15
# After an article or the like, which names and verbs seldom are.
_DETERMINED = 0.1
# In a likeness, which is the joke and not its subject.
_LIKENESS = 0.2
# After "this", as the product's own kind does: "this camera".
_KIND = 0.08
# After "the" or "my". A word of praise or blame needs these to be a topic: "the support".
_DEFINITE = 0.3
# In a compound, which then stands for it: "desk" in "front desk".
_BOUND = 0.5
_MOST_DISCOUNT = 4
# After "the" or "my", so often that it is no prop.
_AT_HAND = 0.5
# After "to" or "we", as a verb is.
_VERB = 0.4
# Capitalised within a sentence, as a name is.
_NAME = 0.3
# Added to the share in which a term is judged, for those that are only ever asked for: "refund".
# It counts threefold for one that is at hand.
_UNJUDGED = 0.05
# A word in this share of all sentences, and hardly more in flagged ones, names the trade: "train".
_TRADE, _TRADES_LIFT, _ENOUGH_TO_TELL = 0.12, 1.3, 2000


@dataclass
class _Usage:
    """By term, a word or a pair of words in the singular: its uses, and those of each sort."""

    uses: Counter[str] = field(default_factory=Counter)
    as_noun: Counter[str] = field(default_factory=Counter)
    determined: Counter[str] = field(default_factory=Counter)
    as_likeness: Counter[str] = field(default_factory=Counter)
    judged: Counter[str] = field(default_factory=Counter)
    as_verb: Counter[str] = field(default_factory=Counter)
    as_name: Counter[str] = field(default_factory=Counter)
    as_kind: Counter[str] = field(default_factory=Counter)
    definite: Counter[str] = field(default_factory=Counter)
    spellings: Counter[tuple[str, str]] = field(default_factory=Counter)

    def read(self, texts: Iterable[str]) -> Counter[str]:
        """Takes note of the texts, and counts how many hold each term."""
        holding: Counter[str] = Counter()
        for text in texts:
            found = set()
            self.as_name.update(singular(name.lower()) for name in _CAPITALISED.findall(text))
            for lead, written, after in _terms(text):
                before = lead[-1]
                term = singular(written)
                found.add(term := CLIPPED.get(term, term))
                self.uses[term] += 1
                self.spellings[term, written] += 1
                self.as_noun[term] += before in OPENERS and not _is_content(after)
                self.determined[term] += before in DETERMINERS
                self.as_likeness[term] += _is_likeness(lead)
                self.as_verb[term] += before in BEFORE_VERBS
                self.judged[term] += after in COPULAS
                self.as_kind[term] += before == "this"
                self.definite[term] += before in DEFINITE
            holding.update(found)
        return holding

    def is_aspect(self, term: str) -> bool:
        uses, words = self.uses[term], term.split()
        opinions = load_table("valence")["words"]
        is_opinion = any(abs(opinions.get(word, 0)) >= 1.5 for word in words)
        return (
            not GENERAL_NOUNS.issuperset(words)
            and self.as_noun[term] >= _NOUN * uses
            and self.determined[term] >= _DETERMINED * uses
            and self.as_likeness[term] < _LIKENESS * uses
            and self.as_verb[term] < _VERB * uses
            and self.as_name[term] < _NAME * uses
            and all(self.as_kind[word] < _KIND * self.uses[word] for word in words)
            and (not is_opinion or self.definite[term] >= _DEFINITE * uses)
        )


def discover(passages: Sequence[str], ordinary: Sequence[str], names: Iterable[str]) -> list[Topic]:
    """`ordinary` are other sentences, best of bad reviews. `names` are of products and brands."""
    usage = _Usage()
    holding = usage.read(dict.fromkeys(passages))
    flagged_uses = usage.uses.copy()
    everyday = usage.read(ordinary)
    share = flagged_uses.total() / max(usage.uses.total(), 1)
    named = {singular(" ".join(name.lower().split()[:n])) for name in names for n in (1, 2)}

    def weight(term: str) -> float:
        lift = flagged_uses[term] / usage.uses[term] / share
        # What sincere complaints never mention is more often a joke's prop than its target, unless
        # it is "the" something, as a fault that is new to the corpus would be.
        is_at_hand = usage.definite[term] >= _AT_HAND * usage.uses[term]
        discount = 1 if is_at_hand else min(max(lift, 1), _MOST_DISCOUNT)
        judged = usage.judged[term] / usage.uses[term] + _UNJUDGED * (1 + 2 * is_at_hand)
        return holding[term] * math.sqrt(judged / discount)

    common = [term for term, count in holding.items() if count >= MIN_PASSAGES]
    bound = {
        word
        for term in common
        for word in term.split()
        if word != term and flagged_uses[term] >= _BOUND * flagged_uses[word]
    }
    if len(ordinary) >= _ENOUGH_TO_TELL:
        named |= {
            term
            for term in common
            if everyday[term] >= _TRADE * len(ordinary)
            and flagged_uses[term] < _TRADES_LIFT * share * usage.uses[term]
        }
    aspects = [t for t in common if t not in bound and t not in named and usage.is_aspect(t)]
    chosen: list[str] = []
    for term in sorted(aspects, key=lambda term: (-weight(term), term)):
        if len(chosen) < MAX_TOPICS and not any(_overlap(term, other) for other in chosen):
            chosen.append(term)
    commonest = {term: written for (term, written), _ in reversed(usage.spellings.most_common())}
    short = {whole: (clipped,) for clipped, whole in CLIPPED.items()}
    return [Topic(commonest[term], (term, *short.get(term, ()))) for term in chosen]


def _terms(text: str) -> Iterator[tuple[list[str], str, str]]:
    """Each content word and pair of them, with the four tokens before and the one after."""
    tokens = [*"....", *_TOKEN.findall(text.lower()), "."]
    for at, word in enumerate(tokens):
        if _is_content(word):
            lead, after = tokens[at - 4 : at], tokens[at + 1]
            yield lead, word, after
            if _is_content(after):
                yield lead, f"{word} {after}", tokens[at + 2]


def _is_likeness(lead: list[str]) -> bool:
    """Whether the tokens end in such as "like a", but not "you like a", and perhaps adjectives."""
    for at, token in reversed(list(enumerate(lead))):
        if not _is_content(token):
            *_, subject, word = ["", "", *lead[:at]]
            is_liking = word == "like" and subject in BEFORE_VERBS
            return token in ("a", "an") and word in LIKENING and not is_liking
    return False


def _is_content(token: str) -> bool:
    return len(token) > 1 and token.isalpha() and token not in FUNCTION_WORDS


def _overlap(one: str, other: str) -> bool:
    return one in other.split() or other in one.split()
