"""The morning's reading: flagged sentences with their reviews, the most probable first."""

from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_core.schema import INTERPRETATION
from sasi_jobs.counts.days import DayRange
from sasi_jobs.counts.sentiment import with_sentiment
from sasi_jobs.labelling.keys import sheet_key
from sasi_jobs.labelling.sheet import LONGEST_CELL
from sasi_jobs.lake.tables.joins import join_on_key
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.schema import KEY
from sasi_jobs.report.selection import Selection
from sasi_jobs.scoring.transform import with_decider

# What a reader wants comes first, for a spreadsheet.
COLUMNS = (
    *("probability", "text", "kind", "product_title", "rating", "date"),
    *("review_title", "review_text", "recommended", "attributes", "brand", "category"),
    *("product_id", "review_id", "position", "text_probability", *INTERPRETATION.names),
    *("model_id", "scoring_id", "run_id", "decided_by", "about"),
    *("sentiment_written", "sentiment_meant", "key"),
)
_OF_REVIEW = ("product_title", "title", "text", "run_id")


@dataclass(frozen=True)
class Filters:
    """`run` is a job's id or `last`. A product is named by its id, or its title in any case."""

    run: str | None = None
    products: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    min_probability: float | None = None


def flagged(lake: Lake, days: DayRange, filters: Filters) -> DataFrame:
    rows = _sentences(lake, days, filters).withColumn("key", sheet_key("s", F.col("text")))
    return rows.select(*COLUMNS).orderBy(F.desc("probability"), *KEY, "position")


def queue(lake: Lake, days: DayRange, filters: Filters) -> DataFrame:
    """A row for each distinct review with a flag that no person has yet decided."""
    unread = _sentences(lake, days, filters).where("decided_by != 'person'")
    order = F.desc("probability"), *KEY, "position"
    place = F.row_number().over(Window.partitionBy("summary.link").orderBy(*order))
    best = unread.withColumn("place", place).where("place = 1").orderBy(*order)
    return best.select(
        F.coalesce("product_title", "product_id").alias("product"),
        F.col("rating").alias("stars"),
        "date",
        F.substring("text", 1, LONGEST_CELL).alias("sentence"),
        F.substring(F.concat_ws("\n", "review_title", "review_text"), 1, LONGEST_CELL).alias(
            "review"
        ),
        F.col("literal").alias("meant"),
        "about",
        F.lit(None).cast("string").alias("label"),
        "review_id",
        sheet_key("r", F.col("text")),
    )


def _sentences(lake: Lake, days: DayRange, filters: Filters) -> DataFrame:
    products, selection = lake.products.read(), Selection(filters.categories, days)
    selection.check(products)
    if filters.products:
        _check_products(products, filters.products)
    scores = selection.apply(lake.scores.read().where("is_sarcastic"), products)
    # During a run, or after a failed one, a review's scores may be those of its old text.
    key = (*KEY, "content_hash")
    own = (F.col(name).alias(f"review_{name}") for name in _OF_REVIEW)
    reviews = lake.reviews.read().where(days.holds())
    rows = join_on_key(
        scores, reviews.select(*key, *own, "recommended", "attributes"), "inner", key
    )
    names = products.select("product_id", "product_title", "brand", "category")
    title = F.coalesce("product_title", "review_product_title")
    rows = rows.join(names, "product_id", "left").withColumn("product_title", title)
    if filters.products:
        rows = rows.where(_is_product(*filters.products))
    if filters.run:
        # A failed run may have stored what its retry scored, and a later one had judged.
        run_id = _run_id(lake, filters.run)
        rows = rows.where(
            F.lit(run_id).isin(*map(F.col, ("run_id", "review_run_id", "written_by")))
        )
    sentences = F.inline(F.filter("sentences", lambda sentence: sentence["is_sarcastic"]))
    rows = with_sentiment(rows).drop("probability", "is_sarcastic").select("*", sentences)
    return with_decider(rows).where(F.col("probability") >= (filters.min_probability or 0))


def _is_product(*names: str) -> Column:
    titles = [F.lower(F.lit(name)) for name in names]
    return F.col("product_id").isin(*names) | F.lower("product_title").isin(titles)


def _check_products(products: DataFrame, names: tuple[str, ...]) -> None:
    """A mistyped one would otherwise look like a product with no sarcasm."""
    counts = products.select(*(F.count_if(_is_product(name)) for name in names)).collect()[0]
    for name, count in zip(names, counts, strict=True):
        if not count:
            raise InputError(f"--product: no product has the id or the title '{name}'.")


def _run_id(lake: Lake, name: str) -> str:
    is_nightly = (F.col("command") == "run") & (F.col("outcome") == "succeeded")
    runs = lake.runs.read().where(is_nightly if name == "last" else F.col("run_id") == name)
    if found := runs.orderBy(F.desc("started_at")).select("run_id").take(1):
        return found[0].run_id
    cause = "no run has succeeded yet" if name == "last" else f"no job has the id '{name}'"
    raise InputError(f"--run: {cause}. `sasi status` lists the jobs.")
