"""`sasi label`."""

from typing import Any

import click

from sasi_jobs.cli.common import common_options, emit, judge_options, settings_from, spark_options

# The paper's sample is 90 flagged and 90 unflagged sentences.
_SIZES = {"teach": 200, "audit": 300, "paper": 180}


@click.command("label")
@click.argument("folder", metavar="[SCORES]", required=False)
@click.option("--scores", metavar="DIR", help="A folder from `sasi score`; the same as SCORES.")
@click.option("--lake", metavar="DIR", help="A lake, instead of a folder of scores.")
@click.option("--out", metavar="FILE.csv", required=True, help="The sheet to write.")
@click.option("--audit", is_flag=True, help="Draw whole reviews, to measure the true share.")
@click.option(
    "--paper",
    is_flag=True,
    help="Audit as the paper did: 90 flagged and 90 unflagged sentences of 1-3-star reviews,"
    " all naming their product, its maker or its author.",
)
@click.option(
    "--size",
    type=click.IntRange(3, 100_000),
    metavar="N",
    help="Rows to draw.  [default: 200; 300 with --audit; 180 with --paper]",
)
@click.option(
    "--skip",
    metavar="FILE",
    multiple=True,
    help="Leave out the sentences that are labelled in this file. Repeatable.",
)
@click.option("--salt", default="", metavar="TEXT", help="Any text; another gives another sample.")
@judge_options
@spark_options
@common_options
def command(
    folder: str | None,
    scores: str | None,
    lake: str | None,
    out: str,
    audit: bool,
    paper: bool,
    size: int | None,
    skip: tuple[str, ...],
    salt: str,
    as_json: bool,
    **flags: Any,
) -> None:
    """Write scored sentences or reviews to a CSV for you to label.

    By default these are the sentences that would teach a model most: fill in `label`, then pass
    the file to `sasi train --seed`. With --audit, --judge fills it in. The same scores give the
    same sheet.
    """
    if sum(source is not None for source in (folder, scores, lake)) != 1:
        raise click.UsageError("Give one folder of scores, or --lake DIR.")
    draw = "paper" if paper else "audit" if audit else "teach"
    if flags["judge"] and draw != "audit":
        raise click.UsageError("--judge fills in only the sheet of an --audit.")
    if skip and draw == "audit":
        raise click.UsageError("An audit is of all reviews, so it takes no --skip. Use --salt.")

    from sasi_jobs.cli.render.evaluation import render_sheet
    from sasi_jobs.labelling import auditing
    from sasi_jobs.labelling.files import read_labelled
    from sasi_jobs.labelling.job import label
    from sasi_jobs.labelling.sheet import require_blank
    from sasi_jobs.lake.reading import read_for_report
    from sasi_jobs.lake.reviewing import audit_by_judge
    from sasi_jobs.runtime.session import spark_session
    from sasi_jobs.scoring.folder import read_scores
    from sasi_jobs.scoring.job import open_judge
    from sasi_jobs.scoring.transform import flatten

    settings, source = settings_from(flags), folder or scores or lake or ""
    size = size or _SIZES[draw]
    require_blank(out)
    skipped = [text for path in skip for text in read_labelled(path)["text"].to_pylist()]
    with spark_session(settings, delta=bool(lake), uris=[source]) as spark:
        scored, products, _ = (read_for_report if lake else read_scores)(spark, source)
        if draw != "audit":
            sentences = flatten(scored) if lake else scored
            document = label(
                source, sentences, products, out, draw=draw, size=size, skipped=skipped, salt=salt
            )
        elif lake and settings.judge:
            document = audit_by_judge(spark, lake, out, settings, size=size, salt=salt)
        else:
            judge, verdicts = open_judge(spark, source, settings)
            reader = (judge, verdicts) if judge else None
            document = auditing.audit(
                source, scored, products, out, size=size, salt=salt, judge=reader
            )
    emit(document, as_json, lambda console: render_sheet(console, document, lake))
