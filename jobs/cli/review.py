"""`sasi review`."""

from typing import Any

import click

from sasi_jobs.cli import common
from sasi_jobs.cli.lake_options import lake_option


@click.command("review")
@click.argument("file")
@lake_option
@common.spark_options
@common.common_options
def command(file: str, lake: str, as_json: bool, **flags: Any) -> None:
    """Give a lake your corrections, or a filled audit.

    FILE is a queue or a sheet from `sasi label`, with yes or no under `label`. A correction
    holds until its sentence is edited. `sasi undo` takes it back.

    \b
    sasi export --lake lake --table queue --run last --out queue.csv
    sasi review --lake lake queue.csv
    """
    from sasi_jobs.cli.render.evaluation import render_review
    from sasi_jobs.ingest.files.listing import require_local_paths
    from sasi_jobs.lake.reviewing import review
    from sasi_jobs.lake.tables.lake import refuse_early
    from sasi_jobs.runtime.session import spark_session

    settings = common.settings_from(flags)
    require_local_paths([file])
    refuse_early(lake)
    with spark_session(settings, delta=True, uris=[lake, file], brief=True) as spark:
        result = review(spark, lake, file, settings)
    common.emit(result, as_json, lambda console: render_review(console, result))
