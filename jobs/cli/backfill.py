"""`sasi backfill`."""

from typing import Any

import click

from sasi_jobs.cli import common
from sasi_jobs.cli.lake_options import date_options, lake_option, model_option


@click.command("backfill")
@lake_option
@model_option
@date_options
@click.option("--dry-run", is_flag=True, help="Say how much is due and how flags would change.")
@common.scoring_options
@common.judge_options
@common.spark_options
@common.common_options
def command(
    lake: str,
    model: str | None,
    start: str | None,
    end: str | None,
    dry_run: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Score a lake's stored reviews again.

    With no dates, the model becomes the lake's current one at once. The nightly run may go on
    meanwhile. If a backfill is killed, the same command does what is left.

    \b
    sasi backfill --lake lake --model deep --dry-run
    """
    from sasi_jobs.cli.render.lake import render_backfill
    from sasi_jobs.counts.days import DayRange
    from sasi_jobs.lake.backfill import backfill
    from sasi_jobs.lake.tables.lake import refuse_early
    from sasi_jobs.runtime.session import spark_session

    settings = common.settings_from(flags)
    days = DayRange.parse(start, end)
    refuse_early(lake)
    with spark_session(settings, delta=True, uris=[lake, model]) as spark:
        summary = backfill(
            spark,
            lake,
            model=model,
            start=days.start,
            end=days.end,
            dry_run=dry_run,
            settings=settings,
        )
    common.emit(summary, as_json, lambda console: render_backfill(console, summary))
