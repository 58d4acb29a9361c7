"""Changes a table in one commit, once the rows that it replaces are safe for an undo."""

from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_jobs.lake import erase
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.tables.joins import broadcast_if_few, join_on_key
from sasi_jobs.lake.tables.table import Table


def change(
    job: Job,
    table: Table,
    rows: DataFrame | None,
    size: int,
    *,
    replaced: DataFrame | None = None,
    gone: DataFrame | None = None,
    within: str = "true",
) -> None:
    """Writes about `size` rows, which replace those with the keys `replaced`, and removes the keys
    that are `gone`. Only stored rows `within` are looked at. An erasure that is under way is
    carried out in the same commits."""
    lake, key, past = job.lake, table.key, job.lake.past(table)
    saved = None
    if leaving := [keys.select(*key) for keys in (replaced, gone) if keys is not None]:
        keys = broadcast_if_few(reduce(DataFrame.union, leaving), size)
        saved = join_on_key(table.read().alias("stored").where(within), keys, "semi", key)
        saved = saved.withColumn("replaced_by", F.lit(job.stamp)) if table.exists() else None
    if rows is not None:
        rows = rows.withColumn("written_by", F.lit(job.stamp))
    if erase.is_due(job) and table is not lake.products:
        rows, saved = (
            x if x is None else erase.without_erased(lake, table, x) for x in (rows, saved)
        )
        past.merge(saved, size, gone=erase.erased_rows(lake, table, past.read()))
        erased = erase.erased_rows(lake, table, table.read()).select(*key)
        gone = erased if gone is None else gone.select(*key).union(erased)
    elif saved is not None:
        past.append(saved)
    if rows is not None and saved is None and gone is None:
        table.insert(rows)  # Delta then looks for no file to rewrite.
    else:
        table.merge(rows, size, gone=gone, within=within)
