"""Gives a table that Spark reads itself our columns. Typed columns never leave the JVM."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import types as T
from pyspark.sql.pandas.types import from_arrow_schema

from sasi_core.errors import InputError
from sasi_jobs.ingest.fields.batches import (
    LONGEST_NOTHING,
    NAMES,
    NUMBERS,
    PARSED,
    TIMES,
    column_of,
    parse_columns,
)
from sasi_jobs.ingest.fields.dates import MICROS_PER_DAY
from sasi_jobs.ingest.fields.layouts import Kind
from sasi_jobs.ingest.formats import limits
from sasi_jobs.ingest.sources.recognition import Source

_NESTED = T.ArrayType | T.MapType | T.StructType
_MOMENTS = T.DateType | T.TimestampType | T.TimestampNTZType


def table_frame(source: Source, number: int, kind: Kind, order: str | None) -> DataFrame:
    """PARSED rows. `raw` is JSON, which Spark builds only for the rows that need it."""
    assert source.table is not None
    types = [field.dataType for field in source.table.schema]
    found = {column_of(r): i for r, i in kind.positions(source.names, source.layout).items()}
    if "text" in found and isinstance(types[found["text"]], _NESTED):
        raise InputError(f"{source.name}: the column {source.names[found['text']]!r} is not text.")

    columns = {name: _converted(name, f"c{i}", types[i]) for name, i in found.items()}
    # In a step of their own, or each use in `raw` would check the whole text's UTF-8 again.
    table = _by_position(source).selectExpr("*", *(f"{sql} AS {n}" for n, sql in columns.items()))
    columns = {name: name for name in (*columns, "source", "line")}
    columns["source_number"] = str(number)
    columns["raw"] = _raw(source, kind, columns)
    if kind.keeps_attributes:
        columns["attributes"] = _attributes(source, types, set(found.values()))

    needs_python = (
        source.layout.currency
        or source.layout.lists_categories
        or any(_needs_parsing(name, types[i]) for name, i in found.items())
    )
    schema = from_arrow_schema(PARSED)
    if not needs_python:
        typed = {
            f.name: columns.get(f.name, f"cast(null AS {f.dataType.simpleString()})")
            for f in schema
        }
        return table.selectExpr(*(f"{sql} AS {name}" for name, sql in typed.items()))

    layout = source.layout

    def parse(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            given = {name: _small(batch[name]) for name in batch.schema.names}
            yield parse_columns(given, order=order, layout=layout)

    selected = table.selectExpr(*(f"{sql} AS {name}" for name, sql in columns.items()))
    return selected.mapInArrow(parse, schema)


def _by_position(source: Source) -> DataFrame:
    """Columns renamed c0, c1, …, so that none of the user's names is ever read as SQL."""
    assert source.table is not None
    origin = [f"{_literal(source.name)} AS source", "cast(null AS long) AS line"]
    if source.container == "Parquet":
        origin[1] = "_metadata.row_index + 1 AS line"
        if source.has_parts:
            origin[0] = "_metadata.file_path AS source"
    names = [f"c{i}" for i in range(len(source.names))]
    return source.table.selectExpr("*", *origin).toDF(*names, "source", "line")


def _literal(text: str) -> str:
    """Any text as an SQL string, with nothing to escape."""
    return f"cast(X'{text.encode(errors='replace').hex()}' AS string)"


def _converted(name: str, column: str, type_: T.DataType) -> str:
    if name in TIMES and isinstance(type_, _MOMENTS):
        if isinstance(type_, T.DateType):
            return f"try_multiply(unix_date({column}), {MICROS_PER_DAY})"
        if isinstance(type_, T.TimestampType):
            return f"unix_micros({column})"
        return f"timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', {column})"
    if name in NUMBERS and isinstance(type_, T.NumericType):
        # Through text, a 32-bit 19.99 stays 19.99.
        exact = f"cast({column} AS string)" if isinstance(type_, T.FloatType) else column
        return f"cast({exact} AS double)"
    return _as_text(column, type_)


def _as_text(column: str, type_: T.DataType) -> str:
    if isinstance(type_, _NESTED):
        return f"to_json({column})"
    text = f"cast({column} AS string)"
    if isinstance(type_, T.FractionalType):
        # pandas makes floats of whole numbers as soon as one is missing.
        whole = f"try_cast({column} AS long)"
        return f"if({column} = {whole}, cast({whole} AS string), nullif({text}, 'NaN'))"
    # Only valid UTF-8 comes back whole from a Java string, and that test is ten times as fast.
    is_valid = rf"regexp_replace({text}, r'\A(?!)', '') = {text}"
    return f"if({is_valid}, {text}, make_valid_utf8({text}))"


def _needs_parsing(name: str, type_: T.DataType) -> bool:
    if name in TIMES:
        return not isinstance(type_, _MOMENTS)
    if name in NUMBERS:
        return not isinstance(type_, T.NumericType)
    return name == "currency" or (name in NAMES and isinstance(type_, _NESTED))


def _raw(source: Source, kind: Kind, columns: dict[str, str]) -> str:
    """Only rows that might be rejected carry their raw content."""
    assert source.table is not None
    needed, title = columns[kind.matcher.required[0]], columns.get("title", "''")
    fields = ", ".join(f"{_literal(name)}, c{i}" for i, name in enumerate(source.names))
    size = f"octet_length({needed})"
    is_sound = (
        f"{needed} >= '!' AND {size} > {LONGEST_NOTHING} "
        f"AND {size} + coalesce(octet_length({title}), 0) <= {limits.MAX_REVIEW_BYTES}"
    )
    json = f"to_json(named_struct({fields}), map('timeZone', 'UTC'))"
    return f"CASE WHEN {is_sound} THEN null ELSE left({json}, {limits.MAX_RAW_CHARACTERS}) END"


def _attributes(source: Source, types: list[T.DataType], taken: set[int]) -> str:
    entries = {
        name: f"{_literal(name)}, trim({_as_text(f'c{i}', types[i])})"
        for i, name in enumerate(source.names)
        if i not in taken and not isinstance(types[i], _NESTED | T.BinaryType)
    }
    return (
        f"map_filter(cast(map({', '.join(entries.values())}) AS map<string, string>), "
        f"(name, value) -> length(value) BETWEEN 1 AND {limits.MAX_ATTRIBUTE_CHARACTERS})"
    )


def _small(column: pa.Array) -> pa.Array:
    """A session may be set to send Arrow's large types."""
    if column.type == pa.large_string():
        return column.cast(pa.string())
    return column.cast(PARSED.field("attributes").type) if pa.types.is_map(column.type) else column
