"""What the scoring pipeline adds to a flagged sentence."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from sasi_core.irony.classifiers import incongruity
from sasi_core.irony.detection import detect_strategies
from sasi_core.irony.interpretation import IN_A_REVIEW, reading, require_extra
from sasi_core.irony.markers import find_markers
from sasi_core.irony.rewriter import Rewriter
from sasi_core.schema import INTERPRETATION
from sasi_core.text.sentences import Sentences

__all__ = ["VERSION", "annotate", "described", "require_extra"]

# Part of scoring_id. Raise it when a weight, rule or table changes what annotate returns.
VERSION = "2"


def described(text: str, literal: str | None) -> dict[str, Any]:
    """The other columns, for a sentence whose flag and reading came from elsewhere."""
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
        if (meant := reading(rewriter, own, before, after, IN_A_REVIEW)).text:
            found[number] = meant
    if numbers := list(found):
        again = are_flagged([str(found[number].text) for number in numbers], numbers)
        found = {number: found[number] for number in np.compress(~again, numbers)}
    readings, said = [found.get(number) for number in flagged], texts.take(flagged).to_pylist()
    columns = {
        "literal": [each and each.text for each in readings],
        "strategy": [each and each.strategy for each in readings],
        "markers": [find_markers(each) for each in said],
        "incongruity": [incongruity(each) for each in said],
    }
    return pa.table(columns, schema=INTERPRETATION)
