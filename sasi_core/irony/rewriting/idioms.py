"""Ironic formulas, whose meaning is not the opposite of any one of their words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from sasi_core.irony.lexicon import valence
from sasi_core.irony.names import DESIDERATIVE
from sasi_core.irony.parsing import straightened
from sasi_core.irony.rewriting.edits import Edit, Move, replace
from sasi_core.irony.rewriting.inflection import inflect
from sasi_core.irony.tables import written_rows

if TYPE_CHECKING:
    from spacy.tokens import Doc

_OPENERS = "oh ah and but so well yeah yes hey gee wow haha because cause".split()
_SHORTHAND = {
    "START": '(?:^|(?<=[.!?,;:("-] )|(?<=[.!?,("])|'
    + "|".join(rf"(?<=\b{word} )" for word in _OPENERS)
    + r")\b",
    "END": r"(?=\"|\s*(?:$|[.!,;:)#]))",
    "PRAISE": "(?:great|good|nice|excellent|perfect|fine|wonderful|lovely|fantastic|awesome"
    "|decent|pretty|sexy|beautiful)",
    "JUNK": "(?:paper ?weight|door ?stop(?:per)?|coaster|brick|boat anchor|frisbee|hand ?warmer)",
    "CLAIM": "(?:(?:customer |tech(?:nical)? )?(?:service|support|care)|warranty|upgrade|feature"
    "|fix"
    "|repair|solution|(?:specialist|expert|technician)s?|genius(?:es)?|computer|phone|camera)",
    "REST": r"[^.!?]*",
}
_THANKS_FOR_DOING = (
    r"STARTthanks?(?: you)?(?: (?:a lot|a bunch|so much|very much|again))?,?"
    r"(?: (?:to )?(?P<who>\w+(?: (?-i:[A-Z])\w+)?),?)? for (?P<not>not |never )?(?P<verb>\w+ing)\b"
)
_ADDRESS = re.compile(
    r"thank.* for nothing|way to go|bravo|kudos|nice (?:going|one)|well done", re.I
)
_KINDNESSES = frozenset(
    "care help invite listen warn tell ask answer reply respond support include mention share "
    "check notice remember understand honor".split()
)


def idiom_moves(doc: Doc, text: str) -> Iterator[list[Move]]:
    """For each formula in the text, its readings."""
    plain = straightened(text)
    for match in _compiled(_THANKS_FOR_DOING).finditer(plain):
        if wish := _wish(doc, match):
            yield [wish]
    for strategy, pattern, *readings in _idioms():
        for match in _compiled(pattern).finditer(plain):
            comma = _vocative_comma(match)
            yield [Move(strategy, _edits(match, r) + comma, "idiom", r) for r in readings]


def _vocative_comma(match: re.Match[str]) -> tuple[Edit, ...]:
    """ "Way to go Acme" can do without its comma, but "Badly done Acme" cannot."""
    is_addressed = _ADDRESS.fullmatch(match[0]) and re.match(" [A-Z]", match.string[match.end() :])
    return (Edit(match.end(), match.end(), ","),) if is_addressed else ()


def _edits(match: re.Match[str], reading: str) -> tuple[Edit, ...]:
    """Edits around the groups that a reading keeps in order, so that their case is untouched."""
    pieces = re.split(r"\\(\d)", reading)
    groups = [int(number) for number in pieces[1::2]]
    bounds = [match.start(), *(edge for group in groups for edge in match.span(group)), match.end()]
    if bounds != sorted(bounds) or (groups and not pieces[0]):
        return (Edit(match.start(), match.end(), match.expand(reading)),)
    if groups and bounds[0] == bounds[1] and pieces[0]:
        # Words go in front, and take over the capital letter.
        first = match.string[bounds[0]]
        pieces[0] += first.lower()
        bounds[1] += 1
    spans = zip(bounds[::2], bounds[1::2], pieces[::2], strict=True)
    return tuple(Edit(start, end, text) for start, end, text in spans)


def _wish(doc: Doc, match: re.Match[str]) -> Move | None:
    """Turns "thanks for losing it" into "I wish you hadn't lost it"."""
    span = doc.char_span(*match.span("verb"))
    if span is None or span[0].tag_ != "VBG" or span[0].lemma_ == span[0].lower_:
        return None
    verb = span[0]
    if verb.lemma_ in ("try", "read"):  # These thanks are a sign-off.
        return None
    # Thanks for a kindness ("for caring") complain that it was not done.
    is_welcome = sum(valence(word.lower_) for word in verb.subtree) > 1
    is_missed = bool(match["not"]) or verb.lemma_ in _KINDNESSES or is_welcome
    who = match["who"] if match["who"] and match["who"][0].isupper() else "you"
    opening = f"I wish {who} " + ("had " if is_missed else "hadn't ")
    verbs = [verb, *(other for other in verb.conjuncts if other.tag_ == "VBG")]
    edits = [replace(each, inflect(each.lemma_, "VBN")) for each in verbs]
    return Move(DESIDERATIVE, (Edit(match.start(), verb.idx, opening), *edits), "thanks", "wish")


@cache
def _idioms() -> list[list[str]]:
    return written_rows("idioms")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    for name, meaning in _SHORTHAND.items():
        pattern = pattern.replace(name, meaning)
    return re.compile(pattern, re.IGNORECASE)
