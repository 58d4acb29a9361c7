"""The literal meaning of ironic messages."""

from collections.abc import Iterable
from dataclasses import dataclass

from sasi_core.irony.classifiers import probability
from sasi_core.irony.parsing import parse, text_list
from sasi_core.irony.rewriting.candidates import Candidate, find_candidates
from sasi_core.irony.tables import load_table

_MAX_ALTERNATIVES = 4


@dataclass(frozen=True)
class Interpretation:
    """A literal rewrite and its strategy. Both are None when there is no safe rewrite."""

    text: str | None
    strategy: str | None
    alternatives: tuple["Interpretation", ...] = ()


def interpret(messages: Iterable[str | None]) -> list[Interpretation]:
    """Rewrite each message as what it means, taking for granted that it is ironic."""
    texts = text_list(messages, "messages")
    return [
        _best(find_candidates(doc, text)) for doc, text in zip(parse(texts), texts, strict=True)
    ]


def _best(candidates: list[Candidate]) -> Interpretation:
    if not candidates:
        return Interpretation(None, None)
    weights = load_table("ranking")
    first, *others = sorted(candidates, key=lambda each: -probability(weights, each.features))
    alternatives = (Interpretation(each.text, each.strategy) for each in others[:_MAX_ALTERNATIVES])
    return Interpretation(first.text, first.strategy, tuple(alternatives))
