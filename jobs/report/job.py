"""The report job: scores in, one HTML file and its figures out."""

from collections.abc import Mapping
from typing import Any

from pyspark.sql import DataFrame

from sasi_core.errors import InputError
from sasi_jobs.io import storage
from sasi_jobs.report import sections
from sasi_jobs.report.corpus import Corpus
from sasi_jobs.report.page import render_page
from sasi_jobs.report.questions import Questions
from sasi_jobs.report.selection import Selection
from sasi_jobs.results import ModelSummary
from sasi_jobs.runtime import progress


def write_report(
    scores: DataFrame,
    products: DataFrame,
    scorings: Mapping[str, ModelSummary],
    out: str,
    *,
    selection: Selection | None = None,
    questions: Questions | None = None,
    audit: dict[str, Any] | None = None,
    reviews: DataFrame | None = None,
) -> dict[str, Any]:
    """Write the page for nested or flat `scores`, and return its figures with `report`: `out`.

    `scorings` are by scoring id, and `reviews` have further columns to roll up by.
    """
    selection, questions = selection or Selection(), questions or Questions()
    selection.check(products)
    with Corpus(scores, products, scorings, selection, questions, audit, reviews) as corpus:
        document: dict[str, Any] = {}
        with progress.stage("Counting, fitting and finding quotes", scores.sparkSession):
            for section in sections.modules().values():
                document |= section.figures(corpus)
        rows = document.pop("rows")
        page, document["left_out"] = render_page(corpus, document, rows)
    try:
        storage.write_bytes(str(out), page)
    except OSError as error:
        raise InputError(f"{out}: cannot write the report there: {error}") from error
    return {"report": str(out)} | document
