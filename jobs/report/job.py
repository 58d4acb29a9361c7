"""The report job: scores in, one HTML file and its figures out."""

from collections.abc import Mapping
from typing import Any

from pyspark.sql import DataFrame

from sasi_core.errors import InputError
from sasi_jobs.io import storage
from sasi_jobs.report.aggregation import aggregate
from sasi_jobs.report.document import build_document
from sasi_jobs.report.page import render_page
from sasi_jobs.report.selection import Selection, with_covariate
from sasi_jobs.runtime import progress


def write_report(
    scores: DataFrame,
    products: DataFrame,
    thresholds: Mapping[str, float],
    out: str,
    *,
    selection: Selection | None = None,
    covariate: str | None = None,
    audit: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Write the page for nested or flat `scores`, and return its figures with `report`: `out`."""
    selection = selection or Selection()
    selection.check(products)
    products = with_covariate(products, covariate)
    with progress.stage("Counting by family", scores.sparkSession):
        corpus = aggregate(scores, products, thresholds, selection)
    with progress.stage("Fitting and drawing"):
        document = build_document(corpus, selection, covariate, audit)
        page, document["left_out"] = render_page(document, corpus, selection)
    try:
        storage.write_bytes(str(out), page)
    except OSError as error:
        raise InputError(f"{out}: cannot write the report there: {error}") from error
    return {"report": str(out)} | document
