"""`sasi train`."""

from typing import Any

import click

from sasi_jobs.cli import common


@click.command("train")
@click.argument("reviews", nargs=-1)
@click.option("--lake", metavar="DIR", help="Learn from this lake's verdicts and corrections.")
@click.option("--out", required=True, metavar="MODEL", help="The model's folder.")
@click.option(
    "--method",
    type=click.Choice(["cascade", "hybrid", "deep", "paper"]),
    help="[default: cascade, or the lake's model]",
)
@click.option("--products", metavar="FILE", help="The products' titles, brands and authors.")
@click.option("--seed", metavar="FILE", help="Sentences labelled 1 to 5.  [default: the bundled]")
@common.input_options
@common.spark_options
@common.common_options
def command(
    reviews: tuple[str, ...],
    lake: str | None,
    out: str,
    method: str | None,
    products: str | None,
    seed: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Fit a model to your reviews and your seed, or to a lake's verdicts.

    paper is built from nothing. The others start from the shipped weights, or from the lake's.
    """
    if bool(reviews) == bool(lake):
        raise click.UsageError("Give either REVIEWS or --lake.")

    from sasi_core.models.base.contents import MANIFEST
    from sasi_jobs.cli.render.models import render_train
    from sasi_jobs.ingest.files.listing import is_small, require_local_paths
    from sasi_jobs.ingest.reading import needs_delta
    from sasi_jobs.io.publishing import refuse_early, replacing_folder
    from sasi_jobs.lake.training import train_on_verdicts
    from sasi_jobs.runtime.session import spark_session
    from sasi_jobs.training.job import read_seed, train

    settings = common.settings_from(flags)
    sources = [*reviews, products]
    require_local_paths(sources)
    refuse_early(out, MANIFEST)
    labelled = read_seed(seed, method) if seed else None
    uris, brief = [*sources, lake, out], is_small(sources)
    delta, result = bool(lake) or needs_delta(sources), dict[str, Any]()
    with (
        spark_session(settings, delta=delta, uris=uris, brief=brief) as spark,
        replacing_folder(out, MANIFEST) as staging,
    ):
        if lake:
            result |= train_on_verdicts(
                spark, lake, staging, settings, method=method, seed=labelled
            )
        else:
            method = method or "cascade"
            result |= train(
                spark, reviews, products, staging, settings, method=method, seed=labelled
            )
    common.emit(result | {"out": out}, as_json, lambda console: render_train(console, result, out))
