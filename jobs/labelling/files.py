"""The one reader of seeds, labelled sentences, labelled reviews and filled sheets."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sasi_core.errors import InputError
from sasi_jobs.ingest.small_tables import read_table
from sasi_jobs.ingest.values.ratings import parse_rating
from sasi_jobs.labelling.labels import (
    find_annotators,
    is_blank,
    is_first_annotator,
    number,
    parse_labels,
)

LABELLED = pa.schema(
    [
        ("text", pa.string()),
        ("label", pa.int32()),
        ("rating", pa.float64()),
        ("product_id", pa.string()),
        ("product_title", pa.string()),
        ("is_title", pa.bool_()),
        ("title", pa.string()),
        ("review_id", pa.string()),
        ("parent_id", pa.string()),
        ("brand", pa.string()),
        ("author", pa.string()),
        ("category", pa.string()),
    ]
)

ROLES: dict[str, tuple[str, ...]] = {
    "text": ("text", "sentence", "review_text", "reviewText", "review_body", "review", "tweet"),
    "label": ("label", "gold", "gold_label", "sarcasm_level"),
    "sarcastic": ("sarcastic", "is_sarcastic", "ironic", "is_ironic", "sarcasm"),
    "rating": ("rating", "stars", "star_rating", "overall"),
    "product_id": ("product_id", "asin"),
    "product_title": ("product_title", "product_name", "product"),
    "is_title": ("is_title",),
    "title": ("title", "review_title", "summary", "review_headline"),
    "review_id": ("review_id",),
    "parent_id": ("parent_id", "parent_asin"),
    "brand": ("brand",),
    "author": ("author",),
    "category": ("category",),
}
# How the rows of an audit sheet were drawn, and what the model thought of them.
_DESIGN = (
    *("draw", "population", "drawn", "stratum", "stratum_size", "weight_per_thousand", "flags"),
    *("per_million", "highest_per_million", "mean_per_million", "stratum_per_million"),
)
_KNOWN = ROLES | dict.fromkeys(_DESIGN, ())


@dataclass(frozen=True)
class LabelFile:
    """The labelled rows of a file: parsed, as written, and annotator by annotator."""

    path: str
    rows: pa.Table
    cells: pa.Table
    annotators: list[str]
    annotations: np.ndarray
    unlabelled: int


def read_labelled(path: str, columns: Mapping[str, str] | None = None) -> pa.Table:
    """The rows that have a label, as `LABELLED`."""
    return read_label_file(path, columns).rows


def read_label_file(path: str, columns: Mapping[str, str] | None = None) -> LabelFile:
    """A row's label is its own where it has one, else its annotators' mean, rounded half up."""
    table, own, annotators = read_cells(path, columns)
    if not own and not annotators:
        raise InputError(
            f"{path}: no label column among {', '.join(_headers(table))}. Call it `label`,"
            " or, in `sasi evaluate`, pass --column label=NAME (NAME,NAME,... for several"
            " annotators)."
        )
    annotations = parse_labels(table, annotators, path)
    labels = _row_means(parse_labels(table, own, path))
    labels = np.floor(np.where(np.isnan(labels), _row_means(annotations), labels) + 0.5)
    filled = ~np.isnan(labels)
    if not filled.any():
        raise InputError(
            f"{path}: no row has a label. Fill in 1 (not sarcastic) to 5 (clearly sarcastic)."
        )
    cells = table.filter(filled)
    rows = _parse_rows(cells, labels[filled], path)
    return LabelFile(path, rows, cells, annotators, annotations[filled], len(table) - len(rows))


def read_cells(
    path: str, columns: Mapping[str, str] | None = None
) -> tuple[pa.Table, list[str], list[str]]:
    """The file as strings, with the name of its label column (if any) and of its annotators'."""
    columns = dict(columns or {})
    listed = columns.pop("label").split(",") if "," in columns.get("label", "") else []
    table = read_table(path, _KNOWN, ["text"], columns)
    if listed:
        listed = [name.strip() for name in listed]
        if missing := [name for name in listed if name not in table.column_names]:
            raise InputError(
                f"{path}: no column {missing[0]!r} among {', '.join(_headers(table))}."
            )
        return table, [], listed
    own = [role for role in ("label", "sarcastic") if role in table.column_names][:1]
    others = [name for name in _headers(table) if name not in _KNOWN]
    annotators = find_annotators(table, others, guess=not own)
    if own and annotators and not any(map(is_first_annotator, annotators)):
        return table, [], own + annotators  # `label` beside `label_2` is the first opinion.
    return table, own, annotators


def _headers(table: pa.Table) -> list[str]:
    return [name for name in table.column_names if name != "_line"]


def _row_means(labels: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.nansum(labels, axis=1) / np.count_nonzero(~np.isnan(labels), axis=1)


def _parse_rows(cells: pa.Table, labels: np.ndarray, path: str) -> pa.Table:
    rows = []
    for row, label in zip(cells.to_pylist(), labels, strict=True):
        place = f"{path}, line {row['_line']}"
        values = {name: (row.get(name) or "").strip() or None for name in LABELLED.names}
        if not values["text"] and not values["title"]:
            raise InputError(f"{place}: a label with no text.")
        parsed = {
            "text": values["text"] or "",
            "label": int(label),
            "rating": _rating(values["rating"], place),
            "is_title": _is_title(values["is_title"], place),
        }
        rows.append(values | parsed)
    return pa.Table.from_pylist(rows, LABELLED)


def _rating(cell: str | None, place: str) -> float | None:
    if cell is None or is_blank(cell):
        return None
    stars = parse_rating(cell)
    if stars is None and number(cell) != 0:  # Exports write 0 for "not rated".
        raise InputError(f"{place}: rating is {cell!r}, not 1 to 5 stars.")
    return stars


def _is_title(cell: str | None, place: str) -> bool | None:
    if cell is None or is_blank(cell):
        return None
    if cell.lower() in ("true", "yes", "y") or number(cell) == 1:
        return True
    if cell.lower() in ("false", "no", "n") or number(cell) == 0:
        return False
    raise InputError(f"{place}: is_title is {cell!r}, not 1 or 0.")
