"""The CSV files that `sasi label` writes: of sentences to teach with, and of reviews to audit."""

import hashlib
from collections.abc import Sequence

import pyarrow as pa

from sasi_core.errors import InputError
from sasi_jobs.ingest.formats.spreadsheet import write_csv
from sasi_jobs.io import storage
from sasi_jobs.labelling.files import read_cells

AUDIT_VERSION = 2
AUDIT_DRAW = f"audit-v{AUDIT_VERSION}"
# A spreadsheet's cell holds 32,767 characters.
LONGEST_CELL = 30_000

_SENTENCE = (
    *("label", "text", "rating", "product_title", "is_title", "product_id", "review_id"),
    *("position", "parent_id", "brand", "author", "category", "key"),
)
# A design is in whole numbers, which survive any spreadsheet's locale.
_PAPER = (*_SENTENCE, "scoring_id", "draw", "stratum", "stratum_size", "population", "in_review")
_TEACH = (*_SENTENCE, "in_review")
_AUDIT = (
    *("label", "title", "text", "rating", "product_title", "product_id", "review_id", "read_by"),
    *("scoring_id", "draw", "population", "drawn", "weight_per_thousand", "flags"),
    *("per_million", "highest_per_million", "mean_per_million"),
)


def require_blank(path: str) -> None:
    """Refuse to overwrite anything but a sheet that nobody has written in."""
    if not path.lower().endswith(".csv"):
        raise InputError(f"{path}: the sheet is a CSV file, so its name must end in .csv.")
    if not storage.exists(path):
        return
    refusal = f"{path} exists and is not a blank sheet. Choose another --out, or move it away."
    try:
        table, _, _ = read_cells(path)
    except InputError as error:
        raise InputError(refusal) from error
    is_ours = set(table.column_names) - {"_line"} in map(set, (_TEACH, _PAPER, _AUDIT))
    if not is_ours or any(table["label"].to_pylist()):
        raise InputError(refusal)


def shuffled(rows: Sequence[dict]) -> list[dict]:
    """This hides the model's answer, and makes any first part of a sheet a sample."""
    # Not by the lot itself: the less likely a row, the lower the lot that it needs to be drawn.
    return sorted(rows, key=lambda row: hashlib.sha256(str(row["lot"]).encode()).digest())


def write_sentences(rows: Sequence[dict], path: str, draw: str) -> None:
    filled = [row | {"is_title": int(row["position"] == 0), "draw": "paper-v1"} for row in rows]
    _write(shuffled(filled), _PAPER if draw == "paper" else _TEACH, path)


def write_audit(rows: Sequence[dict], path: str) -> None:
    _write([row | {"draw": AUDIT_DRAW} for row in rows], _AUDIT, path)


def _write(rows: Sequence[dict], columns: Sequence[str], path: str) -> None:
    try:
        write_csv(pa.table({name: [row.get(name) for row in rows] for name in columns}), path)
    except OSError as error:
        raise InputError(f"{path}: cannot write there: {error}") from error
