"""`sasi demo`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from sasi_jobs.cli import common

if TYPE_CHECKING:
    from rich.console import Console

# The sample's products have 10 to 27 reviews.
_MIN_REVIEWS = 10


@click.command("demo")
@click.option(
    "--out",
    default="sasi-demo",
    show_default=True,
    metavar="DIR",
    help="Where the lake and the report go.",
)
@common.common_options
def command(out: str, as_json: bool, **flags: Any) -> None:
    """Run the whole pipeline on a bundled sample.

    The sample's products are invented, and its reviews are model-written.
    """
    from importlib.resources import files

    from sasi_core.models.loading import DEFAULT_MODEL
    from sasi_jobs.cli.render.lake import render_run
    from sasi_jobs.io import storage
    from sasi_jobs.lake.night.run import run
    from sasi_jobs.lake.tables.lake import refuse_early
    from sasi_jobs.runtime.session import spark_session

    settings = common.settings_from(flags)
    sample = files("sasi_core") / "data" / "sample"
    reviews, products = str(sample / "reviews.jsonl"), str(sample / "products.csv")
    lake, page = storage.join(out, "lake"), storage.join(out, "report.html")
    refuse_early(lake, create=True)
    with spark_session(settings, delta=True, uris=[out], brief=True) as spark:
        summary = run(
            spark,
            reviews,
            lake,
            products=products,
            model=DEFAULT_MODEL,
            settings=settings,
            min_reviews=_MIN_REVIEWS,
            report=page,
        )

    def render(console: Console) -> None:
        render_run(console, summary)
        console.print(f"Lake:      {lake}", soft_wrap=True)

    common.emit(summary, as_json, render)
