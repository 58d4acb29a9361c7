"""`product_counts` and `report` on a caller's own DataFrames, as in a notebook."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from os import PathLike
from typing import Any

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_core.models.loading import METHODS, load_model
from sasi_core.schema import PRODUCT
from sasi_jobs.counts import products as counting
from sasi_jobs.counts.days import DayRange
from sasi_jobs.counts.ranking import MIN_REVIEWS
from sasi_jobs.counts.reviews import KEY, summaries
from sasi_jobs.ingest.reading import read_inputs
from sasi_jobs.labelling.audit import estimate_from_file
from sasi_jobs.report.job import write_report
from sasi_jobs.report.questions import OwnTopics, Questions
from sasi_jobs.report.selection import Selection
from sasi_jobs.results import ModelSummary
from sasi_jobs.runtime.attaching import attach
from sasi_jobs.runtime.caching import cached, persist
from sasi_jobs.runtime.session import spark_schema
from sasi_jobs.settings import Settings

Location = str | PathLike[str]


def product_counts(scores: DataFrame, products: DataFrame | Location | None = None) -> DataFrame:
    """A row for each reviewed product, as in a lake. It is computed at once, and cached.

    `scores` are from `score_reviews`, or the sentences that `sasi score` wrote.
    """
    with _opened(scores, products) as (scores, known, scorings):
        thresholds = {scoring_id: model["threshold"] for scoring_id, model in scorings.items()}
        counts = counting.product_counts(summaries(scores, thresholds), known)
        if persist(counts):
            counts.count()
        return counts


def report(
    scores: DataFrame,
    out: Location,
    *,
    products: DataFrame | Location | None = None,
    categories: Sequence[str] = (),
    start: date | str | None = None,
    end: date | str | None = None,
    min_reviews: int = MIN_REVIEWS,
    by: str | None = None,
    since: date | str | None = None,
    topics: OwnTopics | None = None,
    covariate: str | None = None,
    audit: Location | None = None,
) -> dict[str, Any]:
    """`sasi report` on scores as `product_counts` takes them. Returns what `--json` prints."""
    if not isinstance(out, str | PathLike) or not str(out).lower().endswith((".html", ".htm")):
        raise InputError("report: `out` is the page to write, and must end in .html.")
    names = (categories,) if isinstance(categories, str) else tuple(categories)
    selection = Selection(names, DayRange.parse(start, end))
    if hasattr(scores, "sparkSession"):
        attach(scores.sparkSession)
    questions = Questions.parse(min_reviews, covariate, by, since, topics)
    estimate = estimate_from_file(str(audit)) if audit else None
    with _opened(scores, products) as (scores, known, scorings):
        reviews = scores.dropDuplicates(["product_id", "review_id"])
        asked: dict[str, Any] = {"selection": selection, "questions": questions, "audit": estimate}
        return write_report(scores, known, scorings, str(out), reviews=reviews, **asked)


@contextmanager
def _opened(
    scores: DataFrame, products: DataFrame | Location | None
) -> Iterator[tuple[DataFrame, DataFrame, dict[str, ModelSummary]]]:
    """Keeps the scores while they are read, since each pass would otherwise score them again."""
    needed = (*KEY, "model_id", "probability", "is_sarcastic")
    if not hasattr(scores, "sparkSession") or not set(needed) <= set(scores.columns):
        raise InputError(
            "These are not scores. Give the Spark DataFrame that score_reviews returns."
        )
    if "sentences" in scores.columns:
        number = F.monotonically_increasing_id().cast("string")
        scores = scores.withColumn("review_id", F.coalesce("review_id", number))
    else:
        # The sentences of earlier folders lack these.
        lacking = {"kind", "decided_by", "about"} - set(scores.columns)
        scores = scores.withColumns(dict.fromkeys(sorted(lacking), F.lit(None).cast("string")))
    with ExitStack() as stack:
        if scores.storageLevel == StorageLevel.NONE:
            stack.enter_context(cached(scores, on_disk=True))
        if products is None:
            known = _named_in(scores)
        else:
            source = str(products) if isinstance(products, PathLike) else products
            reading = read_inputs(scores.sparkSession, None, source, Settings())
            known = stack.enter_context(reading).products
        yield scores, known, _scorings(scores)


def _named_in(scores: DataFrame) -> DataFrame:
    """The products, with whichever of their columns the scores have kept."""
    details = (
        F.expr(
            f"try_cast(max({field.name if field.name in scores.columns else 'null'}) "
            f"AS {field.dataType.simpleString()}) AS {field.name}"
        )
        for field in spark_schema(PRODUCT).fields[1:]
    )
    named = scores.dropna(subset="product_id").groupBy("product_id").agg(*details)
    return named.withColumn("attributes", F.create_map().cast("map<string,string>"))


def _scorings(scores: DataFrame) -> dict[str, ModelSummary]:
    """Rows do not say their threshold. Unless they are a shipped model's as it comes, the lowest
    flagged probability stands for it, which gives the same flags.
    """
    lowest = "CASE WHEN is_sarcastic THEN probability END"
    if "sentences" in scores.columns:
        lowest = "array_min(filter(sentences, each -> each.is_sarcastic).probability)"
    seen = scores.groupBy("scoring_id", "model_id").agg(F.expr(f"coalesce(min({lowest}), 1D)"))
    found = {}
    for scoring_id, model_id, threshold in seen.collect():
        method = model_id.partition("-")[0]
        if method in METHODS and (shipped := load_model(method)).scoring_id == scoring_id:
            threshold = shipped.threshold
        found[scoring_id] = ModelSummary(method=method, model_id=model_id, threshold=threshold)
    return found
