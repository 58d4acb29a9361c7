"""What the scoring pipeline adds to a flagged sentence."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from sasi_core.irony.classifiers import incongruity
from sasi_core.irony.detection import detect_strategies
from sasi_core.irony.interpretation import IN_A_REVIEW, require_extra, rewrites
from sasi_core.irony.markers import find_markers
from sasi_core.irony.rewriter import Rewriter
from sasi_core.schema import INTERPRETATION
from sasi_core.text.sentences import Sentences

__all__ = ["VERSION", "annotate", "described", "require_extra"]

# Part of scoring_id. Raise it when a weight, rule or table changes what annotate returns.
VERSION = "2"


def described(texts: Sequence[str], literals: Sequence[str | None]) -> list[dict[str, Any]]:
    """The interpretation's columns for flagged sentences. Parsing many at once is quicker."""
    strategies = iter(detect_strategies(compress(texts, literals), filter(None, literals)))
    return [
        {
            "literal": literal,
            "strategy": next(iter(next(strategies)), None) if literal else None,
            "markers": find_markers(text),
            "incongruity": incongruity(text),
        }
        for text, literal in zip(texts, literals, strict=True)
    ]


def annotate(
    rewriter: Rewriter,
    sentences: Sentences,
    flagged: np.ndarray,
    ironic: np.ndarray,
    are_flagged: Callable[[list[str], list[int]], np.ndarray],
) -> pa.Table:
    """A row for each `flagged` sentence. Only the `ironic` ones can get a `literal` reading, and
    only one that the model, asked by `are_flagged`, would not flag in its turn."""
    texts, row_of = sentences.texts.to_arrow(), sentences.row_of

    def text(number: int, row: int) -> str:
        return texts[number].as_py() if 0 <= number < len(texts) and row_of[number] == row else ""

    found = {}
    for number in ironic.tolist():
        before, own, after = (text(number + step, row_of[number]) for step in (-1, 0, 1))
        if meant := rewrites(rewriter, own, before, after, IN_A_REVIEW):
            found[number] = meant[0]
    if numbers := list(found):
        again = are_flagged([*found.values()], numbers)
        found = {number: found[number] for number in np.compress(~again, numbers)}
    rows = described(texts.take(flagged).to_pylist(), [*map(found.get, flagged)])
    return pa.Table.from_pylist(rows, INTERPRETATION)
