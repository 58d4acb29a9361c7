"""What the scoring pipeline adds to a flagged sentence."""

from collections.abc import Callable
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


def described(text: str, literal: str | None) -> dict[str, Any]:
    """The columns beside a flagged sentence's `literal` reading."""
    strategies = detect_strategies([text], [literal])[0] if literal else []
    return {
        "strategy": next(iter(strategies), None),
        "markers": find_markers(text),
        "incongruity": incongruity(text),
    }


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
    said = zip(texts.take(flagged).to_pylist(), map(found.get, flagged), strict=True)
    rows = [{"literal": literal} | described(own, literal) for own, literal in said]
    return pa.Table.from_pylist(rows, INTERPRETATION)
