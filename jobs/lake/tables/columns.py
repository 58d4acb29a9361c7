"""Tables of an earlier format lack some of today's columns."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, StructType


def missing_columns(stored: StructType, wanted: StructType) -> dict[str, DataType]:
    """What a table of an earlier format lacks: columns, and fields of the structs in its lists."""
    found = {field.name: field.dataType for field in wanted if field.name not in stored.names}
    for name in (name for name in wanted.names if name not in found):
        held, kind = stored[name].dataType, wanted[name].dataType
        if isinstance(held, ArrayType) and isinstance(kind, ArrayType):
            if isinstance(held.elementType, StructType) and isinstance(
                kind.elementType, StructType
            ):
                inner = missing_columns(held.elementType, kind.elementType)
                found |= {f"{name}.element.{field}": each for field, each in inner.items()}
    return found


def with_missing_columns(rows: DataFrame, wanted: StructType) -> DataFrame:
    for path, kind in missing_columns(rows.schema, wanted).items():
        name, _, field = path.partition(".element.")
        value = F.lit(None).cast(kind)
        rows = rows.withColumn(name, _with_field(name, field, value) if field else value)
    return rows


def _with_field(column: str, field: str, value: Column) -> Column:
    return F.transform(column, lambda each: each.withField(field, value))
