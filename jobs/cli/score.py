"""`sasi score`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from sasi_jobs.cli import common

if TYPE_CHECKING:
    from rich.console import Console


@click.command("score")
@click.argument("reviews", nargs=-1, required=True)
@click.option("--out", required=True, metavar="DIR", help="The folder to write, or to replace.")
@click.option("--model", metavar="M", help="paper, hybrid, deep or a folder.  [default: hybrid]")
@click.option("--products", metavar="FILE", help="The products' titles, brands and prices.")
@common.scoring_options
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
    from sasi_jobs import storage
    from sasi_jobs.ingest.listing import is_small, require_local_paths
    from sasi_jobs.ingest.reading import needs_delta
    from sasi_jobs.models import open_model
    from sasi_jobs.score import MARKER, score
    from sasi_jobs.session import spark_session

    settings = common.settings_from(flags)
    sources = [*reviews, products]
    require_local_paths(sources)
    opened = open_model(model, settings)
    with (
        storage.replacing_folder(out, MARKER) as staging,
        spark_session(
            settings, delta=needs_delta(sources), uris=[*sources, out], brief=is_small(sources)
        ) as spark,
    ):
        summary = {**score(spark, reviews, products, opened, staging, settings), "out": out}
    common.emit(summary, as_json, lambda console: _render(console, summary))


def _render(console: Console, summary: dict[str, Any]) -> None:
    from sasi_jobs.analytics.wording import plural
    from sasi_jobs.ingest.summary import render_inputs
    from sasi_jobs.score import REJECTED
    from sasi_jobs.storage import join

    render_inputs(console, summary)
    scored, model = summary["scored"], summary["model"]
    wordless = summary["counts"]["kept"] - scored["reviews"]
    console.print(
        f"Scored:    {plural(scored['sentences'], 'sentence')} "
        f"in {plural(scored['reviews'], 'review')}, "
        f"with {model['method']} ({model['model_id']})"
        + (f"; {wordless:,} more held no sentence" if wordless else "")
    )
    if scored["reviews"]:
        console.print(
            f"Sarcastic: {plural(scored['sarcastic_sentences'], 'sentence')} "
            f"({scored['sarcastic_sentences'] / scored['sentences']:.2%}) in "
            f"{plural(scored['sarcastic_reviews'], 'review')} "
            f"({scored['sarcastic_reviews'] / scored['reviews']:.1%})"
        )
    console.print(f"Output:    {summary['out']}", soft_wrap=True)
    if summary["counts"]["rejected"] or summary["products"]["rejected"]:
        console.print(f"Rejected:  {join(summary['out'], REJECTED)}", soft_wrap=True)
