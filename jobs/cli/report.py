"""`sasi report`: how much sarcasm, where, about what, and what changed, as one HTML page."""

from typing import Any

import click

from sasi_jobs.cli.common import common_options, emit, settings_from, spark_options
from sasi_jobs.cli.lake_options import date_options, min_reviews_option


@click.command("report")
@click.option("--lake", metavar="DIR", help="Report on this lake.")
@click.option("--scores", metavar="DIR", help="Or on this output of `sasi score`.")
@click.option("--out", metavar="FILE.html", required=True, help="The page to write.")
@click.option(
    "--category", "categories", metavar="NAME", multiple=True, help="Only this one. Repeatable."
)
@date_options
@min_reviews_option
@click.option("--by", metavar="COLUMN", help="Roll up by brand, category or another column.")
@click.option("--since", metavar="DAY", help="List what changed against as many days before it.")
@click.option("--topics", metavar="FILE", help="Your own `topic` and `words`.  [default: found]")
@click.option("--covariate", metavar="COLUMN", help="Test this column of the products file too.")
@click.option("--audit", metavar="FILE", help="A filled audit sheet.  [default: the lake's latest]")
@spark_options
@common_options
def command(
    lake: str | None,
    scores: str | None,
    out: str,
    categories: tuple[str, ...],
    start: str | None,
    end: str | None,
    min_reviews: int,
    by: str | None,
    since: str | None,
    topics: str | None,
    covariate: str | None,
    audit: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Show where sarcasm is, what it is about and what changed, in an offline page."""
    if (lake is None) == (scores is None):
        raise click.UsageError("Give either --lake or --scores.")
    if not out.lower().endswith((".html", ".htm")):
        raise click.BadParameter(f"'{out}' does not end in .html", param_hint="--out")
    settings = settings_from(flags)

    from sasi_jobs.cli.render.report import render_report
    from sasi_jobs.counts.days import DayRange
    from sasi_jobs.labelling.audit import estimate_from_file
    from sasi_jobs.lake.reading import report_on
    from sasi_jobs.report.job import write_report
    from sasi_jobs.report.questions import Questions
    from sasi_jobs.report.selection import Selection
    from sasi_jobs.runtime.session import spark_session
    from sasi_jobs.scoring.folder import read_scores

    selection = Selection(categories, DayRange.parse(start, end))
    questions = Questions.parse(min_reviews, covariate, by, since, topics)
    asked: dict[str, Any] = {"selection": selection, "questions": questions}
    asked["audit"] = estimate_from_file(audit) if audit else None
    with spark_session(settings, delta=lake is not None, uris=[lake, scores]) as spark:
        if lake is not None:
            document = report_on(spark, lake, out, **asked)
        else:
            document = write_report(*read_scores(spark, str(scores)), out, **asked)
    emit(document, as_json, lambda console: render_report(console, document))
