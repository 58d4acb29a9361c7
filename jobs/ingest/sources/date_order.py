"""Settles whether 01/02/2024 is in January or in February, from the other dates around it."""

from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from sasi_core.errors import InputError


def date_orders(rows: DataFrame, setting: str | None) -> dict[int, str]:
    """The order of each source: by its own dates, else the setting, else the other sources'."""
    sources = (
        rows.groupBy("source_number")
        .agg(
            expr("collect_set(shown_order) AS shown"),
            expr(
                "min(struct(source, line, open_date)) FILTER (WHERE open_date IS NOT NULL) AS open"
            ),
        )
        .orderBy("source_number")
        .collect()
    )
    shown_anywhere = {order for source in sources for order in source.shown}
    orders = {}
    for source in (source for source in sources if source.open):
        if len(source.shown) == 1:
            orders[source.source_number] = source.shown[0]
        elif setting or len(shown_anywhere) == 1:
            orders[source.source_number] = setting or next(iter(shown_anywhere))
        else:
            name, line, value = source.open
            others = "the other dates disagree" if shown_anywhere else "no other date settles it"
            raise InputError(
                f"{name}{f', line {line}' if line else ''}: the date {value!r} could have the day "
                f"or the month first, and {others}. Add --date-order dmy or --date-order mdy."
            )
    return orders
