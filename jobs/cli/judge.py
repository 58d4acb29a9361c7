"""`sasi judge`."""

from typing import Any

import click

from sasi_jobs.cli import common
from sasi_jobs.cli.lake_options import lake_option


@click.command("judge")
@lake_option
@click.option("--requests", metavar="FILE", help="Write what waits, for OpenAI's Batch API.")
@click.option("--answers", metavar="FILE", help="Take the replies to such a file.")
@common.asking_options
@common.spark_options
@common.common_options
def command(
    lake: str, requests: str | None, answers: str | None, as_json: bool, **flags: Any
) -> None:
    """Have the passages that wait for a lake's judge answered.

    With no file, it asks at the lake's URL.

    \b
    sasi judge --lake lake --requests batch.jsonl
    sasi judge --lake lake --answers replies.jsonl
    """
    from sasi_jobs.cli.render.lake import render_judged, render_requests
    from sasi_jobs.lake.judging import answer, write_requests
    from sasi_jobs.lake.tables.lake import refuse_early
    from sasi_jobs.runtime.session import spark_session

    settings = common.settings_from(flags)
    refuse_early(lake)
    document: dict[str, Any] = {}
    with spark_session(settings, delta=True, uris=[lake, requests, answers], brief=True) as spark:
        if answers or not requests:
            document |= answer(spark, lake, answers, settings)
        if requests:
            document = {**write_requests(spark, lake, requests, settings), **document}
    render = render_requests if requests else render_judged
    common.emit(document, as_json, lambda console: render(console, document))
