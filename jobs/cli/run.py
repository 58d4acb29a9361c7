"""`sasi run`."""

from typing import Any

import click

from sasi_jobs.cli import common
from sasi_jobs.cli.lake_options import lake_option, min_reviews_option, model_option


@click.command("run")
@click.argument("reviews", nargs=-1)
@lake_option
@model_option
@click.option("--products", metavar="FILE", help="Products' names and prices. May come alone.")
@click.option("--out", metavar="DIR", help="Also write the sentences scored, as plain Parquet.")
@click.option("--queue", metavar="FILE.csv", help="Also write tonight's flagged reviews, to mark.")
@click.option("--report", metavar="FILE.html", help="Also write the report.")
@click.option("--delete", metavar="KEYS", help="Erase for good the reviews listed in this file.")
@click.option("--full-snapshot", is_flag=True, help="Remove stored reviews that REVIEWS lack.")
@click.option("--force", is_flag=True, help="Go on with a night that looks like a mistake.")
@click.option("--take-older", is_flag=True, help="Let versions that were replaced come back.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and write nothing.")
@click.option("--train", is_flag=True, help="First fit a model like M on the lake's reviews.")
@click.option("--seed", metavar="FILE", help="Labelled sentences for --train.")
@min_reviews_option
@common.input_options
@common.scoring_options
@common.judge_options
@common.spark_options
@common.common_options
def command(reviews: tuple[str, ...], lake: str, as_json: bool, **flags: Any) -> None:
    """Add reviews to a lake, and score what is new or changed.

    REVIEWS may be one day's files or the whole corpus again. Safe to kill and safe to repeat.

    \b
    sasi run reviews/today.jsonl --products products.csv --lake lake
    """
    from sasi_jobs.cli.render.lake import render_run
    from sasi_jobs.ingest.files.listing import is_small, require_local_paths
    from sasi_jobs.lake.night.run import check_options, run
    from sasi_jobs.lake.tables.lake import refuse_early
    from sasi_jobs.runtime.session import spark_session

    settings = common.settings_from(flags)
    places = {
        name: flags[name] for name in ("products", "model", "out", "delete", "queue", "report")
    }
    options = {name: flags[name] for name in ("full_snapshot", "train", "seed")}
    check_options(bool(reviews), **options)
    options |= {name: flags[name] for name in ("force", "take_older", "dry_run", "min_reviews")}
    sources = [*reviews, places["products"]]
    require_local_paths([places["products"]] if settings.allow_empty else sources)
    refuse_early(lake, create=bool(reviews or places["products"]))
    uris, brief = [*reviews, lake, *places.values()], is_small(sources) and not flags["train"]
    with spark_session(settings, delta=True, uris=uris, brief=brief) as spark:
        summary = run(spark, reviews, lake, settings=settings, **places, **options)
    common.emit(summary, as_json, lambda console: render_run(console, summary))
    if summary.get("doubts"):
        raise click.exceptions.Exit(2)
