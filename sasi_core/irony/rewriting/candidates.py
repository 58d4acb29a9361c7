"""Whole rewrites of a message, each with the features that rank it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

from sasi_core.irony.markers import IRONY_TAG
from sasi_core.irony.parsing import MAX_CHARACTERS
from sasi_core.irony.rewriting.checks import is_unfinished
from sasi_core.irony.rewriting.edits import Move, apply_edits, token_at
from sasi_core.irony.rewriting.guards import is_run_on
from sasi_core.irony.rewriting.guesses import guessed_moves
from sasi_core.irony.rewriting.moves import find_moves

if TYPE_CHECKING:
    from spacy.tokens import Doc

# Once the meaning is literal, a label that calls it sarcasm would reverse it again.
_LABEL = re.compile(
    rf"\s*(?:{IRONY_TAG.pattern})|(?<=[.!…,])\s*(?i:not)[.!]*\s*$|\s+NOT[.!]*\s*$"
    r"|\s*\((?i:not!*|read:? sarcasm)\)"
    r"|(?<!\bof)(?<!\bis)(?<!\bthe)(?<!\bmy)(?<!\blove)\s+sarcasm$"
)
# Expressions after these are reversed in the default way, which bounds the work on long texts.
_MAX_SITES = 4


@dataclass(frozen=True)
class Candidate:
    text: str
    strategy: str
    features: frozenset[str]


def find_candidates(doc: Doc, text: str) -> list[Candidate]:
    if len(text) > MAX_CHARACTERS:
        return []  # Only its start was parsed.
    sites = find_moves(doc, text)
    kind = "rule" if sites else "guess"
    found: dict[str, Candidate] = {}
    for move, rank, moves in _combinations(doc, sites or [guessed_moves(doc, text)]):
        if any(a.overlaps(b) for a, b in combinations(moves, 2)):
            continue
        rewritten = apply_edits(text, [edit for each in moves for edit in each.edits])
        rewritten = _LABEL.sub("", rewritten)
        if not is_run_on(doc) and is_unfinished(doc, moves, rewritten):
            continue
        features = {f"{kind}:{feature}" for feature in _features(doc, move)}
        if sites:
            features |= {f"rank:{min(rank, 3)}", f"left alone:{min(len(sites) - len(moves), 2)}"}
            features |= {f"reversed:{each.word}" for each in moves}
        found.setdefault(rewritten, Candidate(rewritten, moves[0].strategy, frozenset(features)))
    return list(found.values())


def _combinations(doc: Doc, sites: list[list[Move]]) -> Iterator[tuple[Move, int, list[Move]]]:
    """Each move, with every other expression reversed too: half a reversal contradicts itself."""
    for site in sites[:_MAX_SITES]:
        for rank, move in enumerate(site):
            together = [move if other is site else _alike(move, other) for other in sites]
            yield move, rank, together
            # Where the guards are weak, some of the praise found may be sincere.
            if is_run_on(doc):
                yield move, rank, [each for each in together if each.word == move.word]


def _alike(move: Move, site: list[Move]) -> Move:
    """A word that is repeated is treated the same way each time."""
    same = (other for other in site if (other.word, other.action) == (move.word, move.action))
    return next(same, site[0])


def _features(doc: Doc, move: Move) -> set[str]:
    token = token_at(doc, move.edits[0].start)
    previous = doc[token.i - 1].lower_ if token.i else ""
    following = doc[token.i + 1].lower_ if token.i + 1 < len(doc) else ""
    return {
        f"strategy:{move.strategy}",
        f"action:{move.action}",
        f"word:{move.word}",
        f"word:{move.word}|{move.action}",
        f"word:{move.word}|{move.strategy}",
        f"at:{token.lower_}|{move.action}",
        f"role:{token.dep_}",
        f"role:{token.dep_}|{move.action}",
        f"place:{min(token.i // 3, 3)}",
        f"after:{previous}|{move.strategy}",
        f"before:{following}|{move.action}",
    }
