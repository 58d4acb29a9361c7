"""`sasi report`: sarcasm against price and hype, as one HTML page."""

from typing import Any

import click

from sasi_jobs.cli.common import common_options, emit, settings_from, spark_options
from sasi_jobs.cli.lake_options import date_options


@click.command("report")
@click.option("--lake", metavar="DIR", help="Report on this lake.")
@click.option("--scores", metavar="DIR", help="Or on this output of `sasi score`.")
@click.option("--out", metavar="FILE.html", required=True, help="The page to write.")
@click.option(
    "--category", "categories", metavar="NAME", multiple=True, help="Only this one. Repeatable."
)
@date_options
@click.option("--covariate", metavar="COLUMN", help="Test this column of the products file too.")
@click.option("--audit", metavar="FILE", help="Show the precision of this filled audit sheet.")
@spark_options
@common_options
def command(
    lake: str | None,
    scores: str | None,
    out: str,
    categories: tuple[str, ...],
    start: str | None,
    end: str | None,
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

    from sasi_jobs.cli.render.report import render_report
    from sasi_jobs.counts.days import DayRange
    from sasi_jobs.labelling.audit import estimate_from_file
    from sasi_jobs.report.job import write_report
    from sasi_jobs.report.selection import Selection
    from sasi_jobs.runtime.session import spark_session

    selection = Selection(categories, DayRange.parse(start, end))
    estimate = estimate_from_file(audit) if audit else None
    with spark_session(settings, delta=lake is not None, uris=[lake, scores]) as spark:
        if lake is not None:
            from sasi_jobs.lake.reading import read_for_report

            tables = read_for_report(spark, lake)
        else:
            from sasi_jobs.scoring.folder import read_scores

            tables = read_scores(spark, str(scores))
        document = write_report(
            *tables, out, selection=selection, covariate=covariate, audit=estimate
        )
    emit(document, as_json, lambda console: render_report(console, document))
