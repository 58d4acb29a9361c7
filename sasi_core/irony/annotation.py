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


def annotate(texts: list[str], is_meant: list[bool] | None = None) -> pa.Table:
    """A row per text. `literal` and `strategy` are null where there is no safe rewrite, and for
    snark, which `is_meant` as it stands."""
    meant = is_meant or [False] * len(texts)
    found = iter(interpret([text for text, skip in zip(texts, meant, strict=True) if not skip]))
    readings = [None if skip else next(found) for skip in meant]
    columns = {
        "literal": [reading and reading.text for reading in readings],
        "strategy": [reading and reading.strategy for reading in readings],
        "markers": [find_markers(text) for text in texts],
        "incongruity": [incongruity(text) for text in texts],
    }
    return pa.table(columns, schema=INTERPRETATION)
