"""Whole rewrites of a message, each with the features that rank it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sasi_core.irony.markers import IRONY_TAG
from sasi_core.irony.rewriting.edits import Move, apply_edits
from sasi_core.irony.rewriting.moves import find_moves

if TYPE_CHECKING:
    from spacy.tokens import Doc

# Once the meaning is literal, a label that calls it sarcasm would reverse it again.
_LABEL = re.compile(
    rf"\s*(?:{IRONY_TAG.pattern})|(?<=[.!…,])\s*(?i:not)[.!]*\s*$|\s+NOT[.!]*\s*$"
    r"|(?<!\bof)(?<!\bis)(?<!\bthe)(?<!\bmy)(?<!\blove)\s+sarcasm$"
)


@dataclass(frozen=True)
class Candidate:
    text: str
    strategy: str
    features: frozenset[str]


def find_candidates(doc: Doc, text: str) -> list[Candidate]:
    """Every rewrite reverses every ironic expression: half a reversal would contradict itself."""
    sites = find_moves(doc, text)
    found: dict[str, Candidate] = {}
    for site in sites:
        for rank, move in enumerate(site):
            moves = [move if other is site else _alike(move, other) for other in sites]
            if any(a.overlaps(b) for i, a in enumerate(moves) for b in moves[:i]):
                continue
            rewritten = apply_edits(text, [edit for each in moves for edit in each.edits])
            rewritten = _LABEL.sub("", rewritten)
            features = _features(doc, move, rank, len(sites))
            found.setdefault(rewritten, Candidate(rewritten, moves[0].strategy, features))
    return list(found.values())


def _alike(move: Move, site: list[Move]) -> Move:
    """A word that is repeated is treated the same way each time."""
    same = (other for other in site if (other.word, other.action) == (move.word, move.action))
    return next(same, site[0])


def _features(doc: Doc, move: Move, rank: int, sites: int) -> frozenset[str]:
    edit = move.edits[0]
    span = doc.char_span(edit.start, edit.end, alignment_mode="expand")
    token = span[0] if span else doc[0]
    following = doc[token.i + 1].lower_ if token.i + 1 < len(doc) else ""
    return frozenset(
        {
            f"rank:{min(rank, 3)}",
            f"sites:{min(sites, 3)}",
            f"length:{min(len(doc) // 5, 5)}",
            f"strategy:{move.strategy}",
            f"action:{move.action}",
            f"word:{move.word}",
            f"word:{move.word}|{move.action}",
            f"word:{move.word}|{move.strategy}",
            f"role:{token.dep_}|{move.action}",
            f"next:{following}|{move.action}",
        }
    )
