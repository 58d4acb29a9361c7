"""Changes to a text, and applying them so that case, spacing and articles stay right."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sasi_core.irony.parsing import is_title_case

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_ARTICLE = re.compile(r"\b(an?)( +[\"“']?)$", re.IGNORECASE)
_VOWEL_SOUND = re.compile(r"(?!us[eu]|uni[qtv]|eu|one\b|once\b)[aeiou]|hon[eo]|hour", re.IGNORECASE)
_SENTENCE_START = re.compile(r"(?:^|[.!?]\s)[\s\"“(]*$")
_PRONOUN_I = re.compile(r"I\b")


@dataclass(frozen=True, order=True)
class Edit:
    start: int
    end: int
    text: str

    def overlaps(self, other: Edit) -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Move:
    """One way to reverse one ironic expression."""

    strategy: str
    edits: tuple[Edit, ...]
    # What the fitted weights know the move by: the expression, and what is done to it.
    word: str
    action: str

    def overlaps(self, other: Move) -> bool:
        return any(mine.overlaps(theirs) for mine in self.edits for theirs in other.edits)


def token_at(doc: Doc, position: int) -> Token:
    """The token at a character position, or the next one."""
    return next((token for token in doc if token.idx + len(token) > position), doc[-1])


def replace(token: Token, text: str) -> Edit:
    return Edit(token.idx, token.idx + len(token), text)


def delete(token: Token) -> Edit:
    """Takes the following space along, or the preceding one where punctuation follows."""
    if token.whitespace_ or token.i == 0:
        return Edit(token.idx, token.idx + len(token.text_with_ws), "")
    return Edit(token.idx - len(token.nbor(-1).whitespace_), token.idx + len(token), "")


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    result, seams, position = "", [], 0
    for edit in sorted(edits):
        result += text[position : edit.start]
        seams.append((len(result), not edit.text and _opens_sentence(text, edit.start)))
        result += _cased(edit, text)
        position = max(position, edit.end)
    result += text[position:]
    for seam, needs_capital in reversed(seams):
        before, after = result[:seam], result[seam:]
        if needs_capital:
            after = _capitalised(after)
        result = _with_article(before, after, shouted=text.isupper()) + after
    return result


def _cased(edit: Edit, text: str) -> str:
    old, new = text[edit.start : edit.end], edit.text
    if "’" in text:
        new = new.replace("'", "’")
    if old.isupper() and (len(old) > 1 or text.isupper()):
        return new.upper()
    # One later capital, as in "Thanks Canon", is a name and does not make a title.
    is_title = is_title_case(text) and (edit.start > 0 or len(re.findall(" [A-Z]", text)) > 1)
    if is_title and old[:1].isupper():
        return " ".join(_capitalised(word) if word.islower() else word for word in new.split(" "))
    if _opens_sentence(text, edit.start) or (old[:1].isupper() and not _PRONOUN_I.match(old)):
        return _capitalised(new)
    if _PRONOUN_I.match(new) and not text.islower():
        return new
    return new[:1].lower() + new[1:]


def _opens_sentence(text: str, start: int) -> bool:
    return text[start : start + 1].isupper() and bool(_SENTENCE_START.search(text[:start]))


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _with_article(before: str, after: str, *, shouted: bool) -> str:
    """The text before a change, its closing "a" or "an" made to suit what now follows."""
    article = _ARTICLE.search(before)
    if not article or not after[:1].isalpha():
        return before
    ending = ("N" if shouted else "n") if _VOWEL_SOUND.match(after) else ""
    return before[: article.start()] + article[1][0] + ending + article[2]
