"""Weights that prefer the rewrites that people wrote."""

from collections import defaultdict
from collections.abc import Iterable

from sasi_core.irony.fitting.logistic import fit_weights
from sasi_core.irony.pairs import wording
from sasi_core.irony.parsing import parse
from sasi_core.irony.rewriting.candidates import find_candidates


def references(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    """The wordings of each message's interpretations, less the plain copies."""
    found: dict[str, set[str]] = defaultdict(set)
    for message, interpretation in pairs:
        found[message].update({wording(interpretation)} - {wording(message)})
    return dict(found)


def ranking_weights(pairs: Iterable[tuple[str, str]]) -> dict[str, float]:
    written = references(pairs)
    examples, labels = [], []
    for message, doc in zip(written, parse(written), strict=True):
        candidates = find_candidates(doc, message)
        matches = [wording(candidate.text) in written[message] for candidate in candidates]
        # A message on which every candidate fails says nothing about their order.
        if any(matches):
            examples += [candidate.features for candidate in candidates]
            labels += matches
    return fit_weights(examples, labels, c=0.3, min_count=4)
