"""Finding a file's label columns, and bringing their values to the paper's scale of 1 to 5."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from sasi_core.errors import InputError

_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "sarcastic", "sarcasm", "ironic"), 5.0),
    **dict.fromkeys(("no", "n", "false", "not sarcastic", "not sarcasm", "regular"), 1.0),
}
_BLANKS = ("", "na", "n/a", "nan", "null", "none", "-", "?")
_ANNOTATOR = re.compile(
    r"(label|annotator|annotation|rater|judge|coder)([ _.-]?\d+|[ _.-][a-z]| ?\(.+\))",
    re.IGNORECASE,
)
# Columns of small whole numbers that are nobody's labels.
_NOT_LABELS = re.compile(r"|.*(\b|_)(id|index|row|position|votes|helpful|fold|batch)|unnamed.*")
_SCALE = "Labels are 1 to 5, or 0 and 1, or yes and no."


def number(cell: str) -> float:
    """A cell's value, with either decimal mark; NaN when it is no number."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan


def is_blank(cell: str | None) -> bool:
    return cell is None or cell.strip().lower() in _BLANKS


def find_annotators(table: pa.Table, unrecognised: Sequence[str], *, guess: bool) -> list[str]:
    """Columns named like `label_1` or `rater_b`; failing that, any that hold only labels."""
    named = [name for name in unrecognised if _ANNOTATOR.fullmatch(name.strip())]
    if named or not guess:
        return named
    found = [
        name
        for name in unrecognised
        if not _NOT_LABELS.fullmatch(name.strip().lower()) and _holds_labels(table[name])
    ]
    return found if len(found) > 1 else []


def is_first_annotator(name: str) -> bool:
    return bool(re.search(r"(\D0*[01]|[ _.-]a)$", name.strip(), re.IGNORECASE))


def _holds_labels(column: pa.ChunkedArray) -> bool:
    cells = [cell for cell in column.unique().to_pylist() if not is_blank(cell)]
    return bool(cells) and all(number(cell) in (1, 2, 3, 4, 5) for cell in cells)


def parse_labels(table: pa.Table, names: Sequence[str], path: str) -> np.ndarray:
    """A rows-by-columns array of 1 to 5, with NaN for blanks.

    A 1 means "not sarcastic" on the paper's scale and the opposite beside a 0. So one 0 anywhere
    makes all the columns yes-or-no, as does the header `sarcastic`, and a mixture is refused.
    """
    lines = table["_line"].to_pylist()
    labels = np.full((len(table), len(names)), np.nan)
    numeric = np.zeros(labels.shape, dtype=bool)
    for column, name in enumerate(names):
        for row, cell in enumerate(table[name].to_pylist()):
            if is_blank(cell):
                continue
            word = re.sub(r"[ _-]+", " ", cell.strip().lower())
            value = _WORDS.get(word, number(cell))
            if not (value == 0 or 1 <= value <= 5):
                raise InputError(f"{path}, line {lines[row]}: {name} is {cell!r}. {_SCALE}")
            labels[row, column], numeric[row, column] = value, word not in _WORDS

    zeros, graded = (np.argwhere(numeric & rows) for rows in (labels == 0, labels > 1))
    if len(zeros) and len(graded):
        raise InputError(
            f"{path}: line {lines[zeros[0][0]]} has the label 0 and line {lines[graded[0][0]]}"
            f" has {labels[tuple(graded[0])]:g}, so a 1 could mean either. {_SCALE}"
        )
    if len(zeros) or (list(names) == ["sarcastic"] and not len(graded)):
        labels[numeric] = 1 + 4 * labels[numeric]
    return labels
