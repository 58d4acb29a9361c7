"""`sasi report`: sarcasm against price and hype, as one HTML page."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from sasi_jobs.cli.common import common_options, emit, settings_from, spark_options

if TYPE_CHECKING:
    from rich.console import Console

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command("report")
@click.option("--lake", metavar="DIR", help="Report on this lake.")
@click.option("--scores", metavar="DIR", help="Or on this output of `sasi score`.")
@click.option("--out", metavar="FILE.html", required=True, help="The page to write.")
@click.option(
    "--category", "categories", metavar="NAME", multiple=True, help="Only this one. Repeatable."
)
@click.option("--from", "first", type=_DAY, metavar="DAY", help="Only reviews from YYYY-MM-DD on.")
@click.option("--to", "last", type=_DAY, metavar="DAY", help="Only reviews up to this day.")
@click.option("--covariate", metavar="COLUMN", help="Test this column of the products file too.")
@click.option("--audit", metavar="FILE", help="Show the precision of this filled audit sheet.")
@spark_options
@common_options
def command(
    lake: str | None,
    scores: str | None,
    out: str,
    categories: tuple[str, ...],
    first: datetime | None,
    last: datetime | None,
    covariate: str | None,
    audit: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Relate sarcasm to price and hype, in a page that opens offline."""
    if (lake is None) == (scores is None):
        raise click.UsageError("Give either --lake or --scores.")
    if not out.lower().endswith((".html", ".htm")):
        raise click.BadParameter(f"'{out}' does not end in .html", param_hint="--out")
    settings = settings_from(flags)

    from sasi_jobs.analytics.report import write_report
    from sasi_jobs.analytics.selection import Selection
    from sasi_jobs.labelling.audit import estimate_from_file
    from sasi_jobs.session import spark_session

    selection = Selection(
        categories, first.date() if first else None, last.date() if last else None
    )
    estimate = estimate_from_file(audit) if audit else None
    with spark_session(settings, delta=lake is not None, uris=[lake, scores]) as spark:
        if lake is not None:
            from sasi_jobs.lake.reading import read_for_report

            tables = read_for_report(spark, lake)
        else:
            from sasi_jobs.score import read_scores

            tables = read_scores(spark, str(scores))
        document = write_report(
            *tables, out, selection=selection, covariate=covariate, audit=estimate
        )
    emit(document, as_json, lambda console: _render(console, document))


def _render(console: Console, document: dict[str, Any]) -> None:
    from sasi_jobs import progress
    from sasi_jobs.analytics.summary import render_findings, render_top_products
    from sasi_jobs.analytics.wording import plural

    totals = document["totals"]
    console.print(
        f"{totals['sarcastic_reviews']:,} of {plural(totals['reviews'], 'distinct review')} "
        f"flagged ({totals['rate']:.1%}), in "
        f"{plural(totals['families'], 'product family', 'product families')}.\n"
    )
    leading = [row for row in document["top_products"] if row["sarcastic_reviews"]]
    render_top_products(console, leading[:5])
    render_findings(console, document)
    for warning in document["warnings"]:
        progress.warn(warning)
    console.print(f"\nReport: {document['report']}", soft_wrap=True)
