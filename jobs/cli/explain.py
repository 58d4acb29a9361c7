"""`sasi explain`."""

from typing import Any

import click

from sasi_jobs.cli import common


@click.command("explain")
@click.argument("text")
@click.option("--rating", type=click.FloatRange(1, 5), metavar="N", help="The review's stars.")
@click.option(
    "--model", metavar="M", help="cascade, hybrid, deep, paper or a folder.  [default: cascade]"
)
@click.option("--product-title", metavar="TITLE", help="The product, whose names become tags.")
@common.scoring_options
@common.judge_options
@common.common_options
def command(
    text: str,
    rating: float | None,
    model: str | None,
    product_title: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Score one text and show why. Starts no Spark."""
    from sasi_core.models.explanation import explain
    from sasi_jobs.cli.render.models import render_explanation
    from sasi_jobs.scoring.judge.judge import Judge, require_url
    from sasi_jobs.scoring.model_folders import open_model

    settings = common.settings_from(flags)
    require_url(settings)
    judge = Judge(settings.judge, settings) if settings.judge else None
    opened = open_model(model, settings).judged_by(settings.judge or None)
    result = explain(opened, text, rating, product_title, judge.verdicts_on if judge else None)
    if judge:
        result["judge"] = judge.counts
    common.emit(result, as_json, lambda console: render_explanation(console, result))
