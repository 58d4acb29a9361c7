"""What the scoring pipeline adds to a flagged sentence."""

import pyarrow as pa

from sasi_core.irony.classifiers import incongruity
from sasi_core.irony.interpretation import interpret
from sasi_core.irony.markers import find_markers
from sasi_core.irony.parsing import require_extra
from sasi_core.schema import INTERPRETATION

__all__ = ["VERSION", "annotate", "require_extra"]

# Part of scoring_id. Raise it when a rule or a table changes what annotate returns.
VERSION = "1"


def annotate(texts: list[str]) -> pa.Table:
    """A row per text. `literal` and `strategy` are null where there is no safe rewrite."""
    readings = interpret(texts)
    columns = {
        "literal": [reading.text for reading in readings],
        "strategy": [reading.strategy for reading in readings],
        "markers": [find_markers(text) for text in texts],
        "incongruity": [incongruity(text) for text in texts],
    }
    return pa.table(columns, schema=INTERPRETATION)
