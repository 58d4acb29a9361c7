"""The typed rows that every source becomes on the workers, before any is judged or compared."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from sasi_jobs.ingest.fields.dates import parse_time
from sasi_jobs.ingest.fields.layouts import TABLE, Kind, Layout
from sasi_jobs.ingest.fields.prices import parse_currency, parse_price
from sasi_jobs.ingest.fields.values import (
    bare_ids,
    first_listed,
    first_name,
    parse_distinct,
    parse_rating,
    string_array,
    with_decimal_point,
)
from sasi_jobs.ingest.formats import limits
from sasi_jobs.ingest.formats.contents import Contents
from sasi_jobs.ingest.formats.rows import Row, cell_text
from sasi_jobs.ingest.formats.streams import Unfinished

IDS = ("review_id", "product_id", "reviewer_id", "parent_id")
NAMES = ("brand", "author", "category")
TIMES = ("date", "updated_at", "price_date")
NUMBERS = ("rating", "price")
WORDS_FOR_NOTHING = ("", "-", "n/a", "#n/a", "nan", "null", "none", "unknown")
LONGEST_NOTHING = max(map(len, WORDS_FOR_NOTHING))

PARSED = pa.schema(
    [
        ("source", pa.string()),
        ("source_number", pa.int32()),
        ("line", pa.int64()),
        ("reason", pa.string()),
        ("raw", pa.string()),
        *((name, pa.string()) for name in (*IDS, "title", "text", "product_title", *NAMES)),
        ("currency", pa.string()),
        ("reviewer_name", pa.string()),
        *((name, pa.float64()) for name in NUMBERS),
        # Microseconds since 1970, which no time zone can shift.
        *((name, pa.int64()) for name in TIMES),
        ("attributes", pa.map_(pa.string(), pa.string())),
        ("shown_order", pa.string()),
        ("open_date", pa.string()),
        ("unread_rating", pa.bool_()),
        ("unread_date", pa.bool_()),
        # The last row of a delimited file with no final line break, which may have been cut.
        ("is_unfinished", pa.bool_()),
        # Set on one extra row when the file broke off, which fails the job.
        ("damage", pa.string()),
    ]
)

_MOMENT = pa.struct(
    [("micros", pa.int64()), ("shown_order", pa.string()), ("open_date", pa.string())]
)
_PRICE = pa.struct([("amount", pa.float64()), ("currency", pa.string()), ("seen", pa.int64())])
_BATCH_ROWS = 4096
_BATCH_CHARACTERS = 8_000_000


def column_of(role: str) -> str:
    return "author" if role == "product_author" else role


def parse_columns(
    given: Mapping[str, pa.Array],
    *,
    order: str | None = None,
    layout: Layout = TABLE,
    decimal_comma: bool = False,
) -> pa.RecordBatch:
    """Parses the columns that are text and should not be, and fills in those that are missing."""
    columns = dict(given)
    size = len(columns["source"])
    texts = {name: column for name, column in given.items() if column.type == pa.string()}
    for name in texts.keys() & IDS:
        columns[name] = bare_ids(texts[name])
    for name in texts.keys() & NAMES:
        columns[name] = parse_distinct(texts[name], first_name, pa.string())
    if "category" in texts and layout.lists_categories:
        columns["category"] = parse_distinct(columns["category"], first_listed, pa.string())
    if "currency" in texts:
        columns["currency"] = parse_distinct(texts["currency"], parse_currency, pa.string())
    if "rating" in texts:
        columns["rating"] = parse_distinct(texts["rating"], parse_rating, pa.float64())
    for name in (name for name in TIMES if name in texts):
        moments = parse_distinct(texts[name], partial(parse_time, order=order), _MOMENT)
        columns[name], shown_order, open_date = moments.flatten()
        _fill(columns, shown_order=shown_order, open_date=open_date)
    if "price" in texts:
        parse = partial(parse_price, decimal_comma=decimal_comma)
        columns["price"], shown, seen = parse_distinct(texts["price"], parse, _PRICE).flatten()
        _fill(columns, currency=shown, price_date=seen)
    _fill(columns, currency=pa.repeat(pa.scalar(layout.currency, pa.string()), size))
    for name in texts.keys() & {"rating", "date"}:
        spelled = pc.utf8_lower(pc.utf8_trim_whitespace(texts[name]))
        is_blank = pc.is_in(spelled, pa.array([*WORDS_FOR_NOTHING, "0", None]))
        columns[f"unread_{name}"] = pc.and_not(pc.is_null(columns[name]), is_blank)
    arrays = [columns.get(field.name, pa.nulls(size, field.type)) for field in PARSED]
    return pa.record_batch(arrays, schema=PARSED)


def _fill(columns: dict[str, pa.Array], **fallbacks: pa.Array) -> None:
    for name, fallback in fallbacks.items():
        columns[name] = pc.coalesce(columns[name], fallback) if name in columns else fallback


def origin(source: str, number: int, size: int) -> dict[str, pa.Array]:
    return {
        "source": pa.repeat(source, size),
        "source_number": pa.repeat(pa.scalar(number, pa.int32()), size),
    }


def parse_rows(
    contents: Contents, kind: Kind, layout: Layout, *, source: str, number: int, order: str | None
) -> Iterator[pa.RecordBatch]:
    # JSON records differ in their keys, so roles are found once for each set of keys.
    positions_of = lru_cache(maxsize=1024)(partial(kind.positions, layout=layout))
    needed = kind.matcher.required[0]
    for rows in _in_batches(contents.rows):
        positions = [positions_of(row.names) for row in rows]
        pairs = list(zip(rows, positions, strict=True))
        columns = origin(source, number, len(rows))
        for role in {role for found in positions for role in found}:
            cells = [row.cells[found[role]] if role in found else None for row, found in pairs]
            columns[column_of(role)] = string_array([cell_text(cell) for cell in cells])
        columns["line"] = pa.array([row.line for row in rows], pa.int64())
        columns["is_unfinished"] = pa.array(
            [isinstance(row.raw, Unfinished) and bool(contents.header) for row in rows]
        )
        columns["reason"] = pa.array([_problem(*pair) for pair in pairs], pa.string())
        columns["raw"] = string_array([_raw_if_in_doubt(*pair, needed) for pair in pairs])
        if kind.keeps_attributes:
            columns["attributes"] = _attributes(pairs, contents.decimal_comma)
        yield parse_columns(
            columns, order=order, layout=layout, decimal_comma=contents.decimal_comma
        )


def _in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += len(row.raw or "")
        if len(batch) == _BATCH_ROWS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _problem(row: Row, found: Mapping[str, int]) -> str | None:
    if "text" in found and isinstance(row.cells[found["text"]], dict | list):
        return "the text is a list or an object"
    return row.problem


def _raw_if_in_doubt(row: Row, found: Mapping[str, int], needed: str) -> str | None:
    """Spark decides what is rejected; only the rows that might be carry their raw text to it."""
    value = row.cells[found[needed]] if needed in found else None
    is_sound = (
        isinstance(value, str)
        and len(value.strip()) > LONGEST_NOTHING
        and len(row.raw or value) < limits.MAX_REVIEW_BYTES // 4
    )
    return None if is_sound else row.as_written()[: limits.MAX_RAW_CHARACTERS]


def _attributes(pairs: list[tuple[Row, dict[str, int]]], decimal_comma: bool) -> pa.Array:
    names: list[str] = []
    values: list[str] = []
    offsets = [0]
    for row, found in pairs:
        taken = set(found.values())
        others = {
            name: text
            for position, (name, cell) in enumerate(zip(row.names, row.cells, strict=True))
            if name and position not in taken and not isinstance(cell, dict | list)
            if 0 < len(text := (cell_text(cell) or "").strip()) <= limits.MAX_ATTRIBUTE_CHARACTERS
        }
        names.extend(others)
        values.extend(
            map(with_decimal_point, others.values()) if decimal_comma else others.values()
        )
        offsets.append(len(names))
    return pa.MapArray.from_arrays(offsets, string_array(names), string_array(values))
