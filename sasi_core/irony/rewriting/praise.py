"""Finding the words of praise in an ironic message."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from sasi_core.irony.lexicon import praise, unstretched
from sasi_core.irony.parsing import is_title_case
from sasi_core.irony.rewriting.guards import is_asserted, is_run_on
from sasi_core.irony.rewriting.inflection import inflect

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_FIXED = re.compile(
    r"\b(?:best (?:buy|regards|wishes|bet|to|off|sellers?|friends?)|at best|what good|\w+ enough"
    r"|more \w+ than|(?:my|your|their)"
    r" best(?! \w)|(?:great|good|perfect|wonderful|excellent) (?:cure|way to (?:waste|lose"
    r"|get rid))|good (?:luck|morning|night|bye|grief|lord|god|riddance|old|while|for"
    r" nothing|as|enough|reviews?)|(?:for|no|any|as|only|too) good|great (?:deal of|reviews?)"
    r"|(?:as|oh|might|may) well|well (?:over|under|known|as)|(?<!so )(?<!how )(?<!very )kind of"
    r"|knows? best|a good (?:\d+|few|two|three|five|ten)|keep\b.*\bhandy|fine print|make fun|fun of"
    r"|nice and|too well|(?:great|well|good|comfy|perfectly) as an?|in love|(?:happy"
    r"|glad) to (?:return|be rid|get rid)|happy (?:birthday|new year|hour)"
    r"|super (?:bowl|glue)|only (?:good|nice|great)|easy to (?:break|lose|scratch))\b",
    re.IGNORECASE,
)
# Plain descriptions more often than praise, unless they are stressed: "so fast", "how original".
_NEEDS_STRESS = frozenset(
    "fast quick prompt easy smooth advanced original professional responsible mature fair kind "
    "honest special normal ready logical subtle creative healthy fine decent cool sweet smart "
    "friendly accurate effective comfortable realistic romantic rugged interesting funny super "
    "incredible cracking tremendous unique important grand magical surprised surprising "
    "lucky".split()
)
_STRESS = frozenset("so such how very real really super totally truly always what most".split())
_OPENERS = frozenset("smart smooth fine cool sweet tremendous incredible cracking lucky".split())
# In punctuated text these are fixed phrases too, or praise that is meant.
_FIXED_IN_PROSE = re.compile(
    r"\b(?:best (?:said|not|for)|best (?:part|thing) (?:of|about) [\w ]+ (?:is|was) (?:the|its)"
    r"|good (?:thing|example)|(?:greater|feel|lot of|looks?) (?:good|great)|great white|nice try"
    r"|as \w+ as|perfect storm|genius bar|great american|only \w+ so well|super (?:long|short|big)"
    r"|keep up the \w+|helpful votes?|that'?s funny|like [\w ]+ better|lit|'s favou?rite"
    r"|\w+ (?:\w+ )?(?:paper ?weight|door ?stop|brick))\b",
    re.IGNORECASE,
)
# Everyday praise is mostly sincere when it is buried in a sentence longer than this.
_LONG_SENTENCE, _ASIDE = 18, 6
_LAVISH = frozenset(
    "wonderful lovely fantastic brilliant genius geniuses impressive marvelous fabulous delightful "
    "joy joys whopping conveniently helpfully fun yay".split()
)
_BETTER = re.compile(r"\b(?:even|gets?|getting|got)(?: \w+){0,3} better$", re.IGNORECASE)


@dataclass(frozen=True)
class Praise:
    token: Token
    part: str
    word: str
    opposites: tuple[str, ...]


def find_praise(doc: Doc, text: str) -> list[Praise]:
    """All the praise, or none if any of it may well be sincere."""
    found = list(_asserted_praise(doc, text))
    return found if all(is_quoted(each.token) or _stands_out(each) for each in found) else []


def _asserted_praise(doc: Doc, text: str) -> Iterator[Praise]:
    fixed = [match.span() for match in _FIXED.finditer(doc.text)]
    if not is_run_on(doc):
        fixed += [match.span() for match in _FIXED_IN_PROSE.finditer(doc.text)]
    has_names = not is_title_case(text)
    for token in doc:
        found = _look_up(token)
        if found is None or any(start <= token.idx < end for start, end in fixed):
            continue
        is_name = has_names and _is_name(token, text)
        is_tag = token.i > 0 and token.nbor(-1).text == "#"
        if not is_name and not is_tag and (is_quoted(token) or is_asserted(token)):
            yield found


def _stands_out(found: Praise) -> bool:
    """In a short sentence, at its start, in a brief aside, stressed, or lavish in itself."""
    token, doc = found.token, found.token.doc
    if is_run_on(doc) or found.word in _LAVISH or token.i - token.sent.start < 4:
        return True
    if sum(word.is_alpha for word in token.sent) <= _LONG_SENTENCE:
        return True
    if any(word.lower_ in _STRESS for word in doc[token.i - 2 : token.i]):
        return True
    stops = [word.i for word in doc if word.is_punct]
    start = max((i for i in stops if i < token.i), default=-1)
    end = min((i for i in stops if i > token.i), default=len(doc))
    return end - start - 1 <= _ASIDE and token.dep_ != "conj"


def is_quoted(token: Token) -> bool:
    """Alone in scare quotes."""
    inside = 0 < token.i < len(token.doc) - 1
    return inside and token.nbor(-1).text == token.nbor(1).text == '"' and not token.whitespace_


def _look_up(token: Token) -> Praise | None:
    word = unstretched(token.lower_)
    if word in _verb_forms() and _is_used_as_verb(token):
        verb, tag = _verb_forms()[word]
        opposites = tuple(inflect(other, tag) for other in praise()["VERB", verb])
        return Praise(token, "VERB", verb, opposites)
    for part in _possible_parts(token, word):
        if (part, word) in praise() and _is_praising_use(token, part, word):
            return Praise(token, part, word, _fitting(token, word, praise()[part, word]))
    return None


def _fitting(token: Token, word: str, opposites: tuple[str, ...]) -> tuple[str, ...]:
    """The opposites that are idiomatic here. Nobody exclaims "Oh bad!" or says "bad to know"."""
    following = token.doc[token.i + 1 : token.i + 3].text
    if is_run_on(token.doc):
        return opposites
    if word == "fun":
        return tuple(other for other in opposites if other != "boring")
    if word == "genius" and token.i and token.nbor(-1).lower_ in ("sheer", "pure"):
        return ("stupidity",)
    if "bad" not in opposites:
        return opposites
    if re.match(r"(?:to (?:know|see|hear)|that(?! way)|how|when)\b", following):
        return ("annoying", "sad")
    if word in ("nice", "good") and re.match(r"of\b", following):
        return ("inconsiderate",)
    previous = token.nbor(-1) if token.i else token
    is_opening = (
        token.is_sent_start or previous.is_punct or previous.lower_ in ("oh", "just", "how")
    )
    is_exclaimed = is_opening and not following[:1].isalnum()
    if is_exclaimed and re.search(r"\boh,? $", token.doc.text[: token.idx], re.IGNORECASE):
        return ("no",)
    # "Bad" is too faint for "wonderful", and "a bad scam" is one that failed.
    is_faint = word != "good" and not re.match(r"(?:job|work)\b", following)
    if is_exclaimed or is_faint:
        unfit = ("bad", "annoying") if token.dep_ in ("amod", "compound") else ("bad",)
        return tuple(other for other in opposites if other not in unfit)
    return opposites


def _possible_parts(token: Token, word: str) -> tuple[str, ...]:
    """The tagger errs often on fragments, so the word's place counts for more than its tag."""
    if word == "fun" and token.i and token.nbor(-1).lower_ in ("such", "of", "what"):
        return ("NOUN",)
    is_apart = token.i > 0 and token.nbor(-1).is_punct
    if token.dep_ == "advmod" and token.head.pos_ == "VERB" and token.i > token.head.i:
        if is_apart:
            return ("ADJ", "INTJ")
        return ("ADV", "ADJ", "INTJ")
    if word.endswith("ly") and token.pos_ == "ADV":
        return ("ADV", "ADJ")
    if word == "great" and token.i > 0 and token.nbor(-1).lemma_ in ("work", "do", "go", "run"):
        return ("ADV",)
    if token.pos_ in ("NOUN", "PROPN") and token.dep_ not in ("compound", "amod"):
        is_counted = any(w.dep_ == "det" or w.lower_ == "much" for w in token.children)
        is_noun = (is_counted or token.dep_ in ("dobj", "pobj")) and ("NOUN", word) in praise()
        return ("NOUN",) if is_noun else ("ADJ", "NOUN", "INTJ")
    if token.pos_ == "VERB" and token.tag_ not in ("VBN", "VBG"):
        return ("INTJ",)
    return ("ADJ", "INTJ")


def _is_praising_use(token: Token, part: str, word: str) -> bool:
    doc = token.doc
    if any(doc.text[edge : edge + 1] == "-" for edge in (token.idx - 1, token.idx + len(token))):
        return False
    if word in ("better", "nicer"):
        if token.i and token.nbor(-1).lower_ in ("'d", "had"):
            return False
        return is_run_on(doc) or bool(_BETTER.search(doc.text[: token.idx + len(token)]))
    if part == "ADJ" and token.dep_ == "advmod" and token.head.pos_ in ("ADJ", "ADV"):
        return False
    if part == "ADV" and token.head.pos_ in ("ADJ", "ADV"):
        return False
    if part == "NOUN":
        is_exclaimed = any(w.lower_ in ("what", "such", "pure", "real") for w in token.lefts)
        is_verdict = (
            token.dep_ in ("attr", "ROOT", "appos")
            or token.lower_ == "fun"
            and token.dep_ == "dobj"
        )
        return is_exclaimed or is_verdict or word in ("geniuses", "joys", "brilliance")
    if part == "ADJ" and word in _NEEDS_STRESS and not is_run_on(doc):
        is_stressed = any(
            unstretched(w.lower_) in _STRESS for w in doc[max(token.i - 2, 0) : token.i]
        )
        is_verdict = token.dep_ == "acomp" and token.i > 1 and doc[token.i - 2].lower_ == "that"
        is_alone = sum(w.is_alpha for w in token.sent) == 1
        is_opener = token.dep_ == "amod" and bool(token.is_sent_start) and word in _OPENERS
        return is_stressed or is_verdict or is_alone or is_opener
    return True


def _is_used_as_verb(token: Token) -> bool:
    before = [w.lower_ for w in token.doc[max(token.sent.start, token.i - 2) : token.i]]
    subjects = {w.lower_ for w in token.children if w.dep_ == "nsubj"}
    if token.lemma_ in ("like", "help", "impress"):
        wanted = {"i"} if token.lemma_ == "like" else {"that"}
        return token.pos_ == "VERB" and token.dep_ == "ROOT" and bool(subjects & wanted)
    if token.lower_ == "love" and (not before or before[-1] in ("i", "just")):
        return token.i + 1 < len(token.doc) and token.nbor(1).lower_ not in ("is", "story", "of")
    if is_run_on(token.doc):
        return token.lower_ != "love" or not {"of", "the", "my", "a", "for"} & {*before[-1:]}
    # "The mice love this trap" is a true report: it is a person's liking that is feigned.
    is_own = subjects <= {"i", "we", "you", "he", "she", "everyone", "everybody"}
    is_order = token.tag_ == "VB" and not subjects and token.lower_ != "love"
    return (
        is_own
        and not is_order
        and token.pos_ == "VERB"
        and token.dep_ not in ("amod", "relcl", "xcomp", "advcl", "acl")
    )


def _is_name(token: Token, text: str) -> bool:
    written = text[token.idx : token.idx + len(token)]
    return written.istitle() and token.i > 0 and token.nbor(-1).is_alpha and not token.is_sent_start


@cache
def _verb_forms() -> dict[str, tuple[str, str]]:
    verbs = [word for part, word in praise() if part == "VERB"]
    return {inflect(v, tag): (v, tag) for v in verbs for tag in ("VB", "VBZ", "VBD", "VBG")}
