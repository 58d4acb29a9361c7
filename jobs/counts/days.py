"""The stretch of days that a report, an export or a backfill is about."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Self

from pyspark.sql import Column
from pyspark.sql import functions as F

from sasi_core.errors import InputError


@dataclass(frozen=True)
class DayRange:
    """Both ends count. Undated rows belong only to the range that has no ends, which is false."""

    start: date | None = None
    end: date | None = None

    def __post_init__(self) -> None:
        if self.start and self.end and self.start > self.end:
            raise InputError(f"--from {self.start} is after --to {self.end}.")

    @classmethod
    def parse(cls, start: date | str | None, end: date | str | None) -> Self:
        return cls(_as_day(start), _as_day(end))

    def __bool__(self) -> bool:
        return bool(self.start or self.end)

    def holds(self, column: str = "date") -> Column:
        from_start = F.col(column) >= day(self.start) if self.start else F.lit(True)
        return from_start & (F.col(column) <= day(self.end)) if self.end else from_start


def day(value: date) -> Column:
    # As text, since a Python date reaches Spark through the JVM's own time zone.
    return F.lit(value.isoformat()).cast("date")


def _as_day(value: date | str | None) -> date | None:
    if isinstance(value, datetime):
        return value.date()
    try:
        return date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError as error:
        raise InputError(f"'{value}' is not a day, such as 2024-01-31.") from error
