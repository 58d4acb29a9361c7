"""`sasi export`."""

from typing import Any

import click

from sasi_jobs.cli import common
from sasi_jobs.cli.lake_options import date_options, lake_option


@click.command("export")
@lake_option
@click.option(
    "--table",
    required=True,
    type=click.Choice(["sentences", "reviews", "products", "rejected"]),
    help="What a row is. Products come with their counts.",
)
@click.option("--out", required=True, metavar="PATH", help="A folder for Parquet, or FILE.csv.")
@date_options
@common.spark_options
@common.common_options
def command(
    lake: str,
    table: str,
    out: str,
    start: str | None,
    end: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Write a lake's table as plain Parquet or CSV.

    \b
    sasi export --lake lake --table sentences --from 2024-01-01 --out sentences.csv
    """
    from sasi_jobs.counts.days import DayRange
    from sasi_jobs.lake.export import export
    from sasi_jobs.lake.tables.store import Lake, open_manifest
    from sasi_jobs.runtime import progress
    from sasi_jobs.runtime.session import spark_session

    settings = common.settings_from(flags)
    days = DayRange.parse(start, end)
    open_manifest(lake)
    with (
        spark_session(settings, delta=True, uris=[lake, out]) as spark,
        progress.stage(f"Exporting {table}", spark),
    ):
        rows = export(Lake(spark, lake, settings), table, out, days)
    line = f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {out}"
    document = {"table": table, "rows": rows, "out": out}
    common.emit(document, as_json, lambda console: console.print(line, soft_wrap=True))
