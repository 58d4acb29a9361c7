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
    type=click.Choice(["queue", "flagged", "sentences", "reviews", "products", "rejected"]),
    help="What a row is. The queue has flagged reviews to read and mark.",
)
@click.option("--out", required=True, metavar="PATH", help="A folder for Parquet, or FILE.csv.")
@date_options
@click.option(
    "--run", metavar="last|RUN_ID", help="Queue, flagged: only what this job stored or scored."
)
@click.option(
    "--product",
    "products",
    metavar="ID|TITLE",
    multiple=True,
    help="Queue, flagged: only this one. Repeatable.",
)
@click.option(
    "--category",
    "categories",
    metavar="NAME",
    multiple=True,
    help="Queue, flagged: only this one. Repeatable.",
)
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Queue, flagged: only from this up.",
)
@common.spark_options
@common.common_options
def command(
    lake: str,
    table: str,
    out: str,
    start: str | None,
    end: str | None,
    run: str | None,
    products: tuple[str, ...],
    categories: tuple[str, ...],
    min_probability: float | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Write a lake's table as plain Parquet or CSV.

    \b
    sasi export --lake lake --table queue --run last --out morning.csv
    sasi export --lake lake --table sentences --from 2024-01-01 --out sentences.csv
    """
    from sasi_jobs.counts.days import DayRange
    from sasi_jobs.lake.export import export
    from sasi_jobs.lake.flagged import Filters
    from sasi_jobs.lake.tables.lake import Lake, refuse_early
    from sasi_jobs.runtime import progress
    from sasi_jobs.runtime.session import spark_session

    filters = Filters(run, products, categories, min_probability)
    if table not in ("flagged", "queue") and filters != Filters():
        raise click.UsageError(
            "--run, --product, --category and --min-probability apply only to queue and flagged."
        )
    settings = common.settings_from(flags)
    days = DayRange.parse(start, end)
    refuse_early(lake)
    with (
        spark_session(settings, delta=True, uris=[lake, out]) as spark,
        progress.stage(f"Exporting {table}", spark),
    ):
        rows = export(Lake(spark, lake, settings), table, out, days, filters)
    line = f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {out}"
    document = {"table": table, "rows": rows, "out": out}
    common.emit(document, as_json, lambda console: console.print(line, soft_wrap=True))
