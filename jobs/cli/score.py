"""`sasi score`."""

from typing import Any

import click

from sasi_jobs.cli import common


@click.command("score")
@click.argument("reviews", nargs=-1, required=True)
@click.option("--out", required=True, metavar="DIR", help="The folder to write, or to replace.")
@click.option(
    "--model", metavar="M", help="cascade, hybrid, deep, paper or a folder.  [default: cascade]"
)
@click.option("--products", metavar="FILE", help="The products' titles, brands and prices.")
@common.scoring_options
@common.judge_options
@common.input_options
@common.spark_options
@common.common_options
def command(
    reviews: tuple[str, ...],
    out: str,
    model: str | None,
    products: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Score reviews into plain Parquet, a row per sentence.

    REVIEWS are files, folders, globs, URIs or table:NAME. Counts per product go to DIR/_products,
    and the rows that could not be used to DIR/_rejected.
    """
    from sasi_jobs.cli.render.score import render_score
    from sasi_jobs.ingest.files.listing import is_small, require_local_paths
    from sasi_jobs.ingest.reading import needs_delta
    from sasi_jobs.io import storage
    from sasi_jobs.io.publishing import refuse_early, replacing_folder
    from sasi_jobs.runtime.attaching import require_shared
    from sasi_jobs.runtime.session import spark_session
    from sasi_jobs.scoring.folder import MARKER
    from sasi_jobs.scoring.job import score
    from sasi_jobs.scoring.judge.judge import require_url
    from sasi_jobs.scoring.model_folders import open_model

    settings = common.settings_from(flags)
    sources = [*reviews, products]
    require_url(settings)
    require_local_paths(sources)
    refuse_early(out, MARKER)
    opened = open_model(model, settings) if storage.is_local(model or "") else None
    uris, brief = [*sources, out, model], is_small(sources)
    with (
        spark_session(settings, delta=needs_delta(sources), uris=uris, brief=brief) as spark,
        replacing_folder(out, MARKER) as staging,
    ):
        require_shared(spark, staging, out)
        opened = opened or open_model(model, settings)
        result = score(spark, reviews, products, opened, staging, settings, out)
    common.emit({**result, "out": out}, as_json, lambda console: render_score(console, result, out))
