"""Reads reviews and products for a job: one row per key, the rest accounted for."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from sasi_core.errors import InputError
from sasi_core.schema import REVIEW
from sasi_jobs.ingest import checks, identity
from sasi_jobs.ingest import products as product_rows
from sasi_jobs.ingest.fields.batches import PARSED
from sasi_jobs.ingest.fields.layouts import Kind, product_kind, review_kind
from sasi_jobs.ingest.sources import frames, listing
from sasi_jobs.ingest.sources.date_order import date_orders
from sasi_jobs.ingest.sources.recognition import Source, describe, find_sources
from sasi_jobs.results import InputSummary
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.session import spark_schema
from sasi_jobs.settings.inputs import InputSettings

# Stored bytes per partition of reviews; they may unpack to five times that.
_PARTITION_BYTES = 16_000_000
_SMALL_BYTES = 100_000

_CONFLICT_REASON = "another review with the same id was kept"


@dataclass(frozen=True)
class Counts:
    """Rows of the review files: read = duplicate + rejected + kept."""

    read: int
    duplicate: int
    rejected: int
    kept: int


@dataclass(frozen=True)
class ProductTotals:
    """The products that were reviewed, or all that were listed when there are no reviews."""

    count: int
    priced: int
    # Rows of the products file that could not be used.
    rejected: int


@dataclass(frozen=True)
class Inputs:
    # schema.REVIEW and `content_hash`, one row per key.
    reviews: DataFrame
    # The same with `alias`, `source`, `is_unfinished`, and the roles that the source `lacks`.
    as_read: DataFrame
    # The roles that any source lacks.
    lacking: frozenset[str]
    # schema.PRODUCT and `attributes`, one row per product.
    products: DataFrame
    # The same with `from_file`: the columns whose values the products file gave.
    products_as_read: DataFrame
    # source, line, reason and raw, from both kinds of file, and the row's key where it shows one.
    rejected: DataFrame
    # product_id, review_id and content_hash of the versions that lost to one in `reviews`.
    replaced: DataFrame
    # product_id, review_id, content_hash and `alias` of the reviews that would have another id in
    # other company; None if there are none.
    aliases: DataFrame | None
    counts: Counts
    product_totals: ProductTotals
    layouts: list[str]

    def summary(self) -> InputSummary:
        counts, products = asdict(self.counts), asdict(self.product_totals)
        return {"layouts": self.layouts, "counts": counts, "products": products}


def needs_delta(sources: Sequence[str | None]) -> bool:
    """A catalog's tables are left to the catalog's own Spark settings."""
    return any(listing.is_delta(str(source)) for source in sources if source)


@contextmanager
def read_inputs(
    spark: SparkSession,
    reviews: Sequence[str] | DataFrame | None,
    products: str | DataFrame | None,
    settings: InputSettings,
) -> Iterator[Inputs]:
    """Reads everything once, and keeps it on the workers' disks while the block runs."""
    checks.check_roles(settings.columns)
    review_input = _find(spark, reviews, review_kind(settings.columns))
    product_input = _find(spark, products, product_kind(settings.columns))
    checks.check_columns_exist(settings.columns, [*review_input.sources, *product_input.sources])
    if not review_input.sources and not product_input.sources:
        raise InputError("There is nothing to read: give reviews, products or both.")

    with ExitStack() as kept:
        with progress.stage("Reading", spark), checks.unreadable_files_reported():
            rows, listed, grouped, totals = _load(spark, kept, review_input, product_input)
            if totals["open_date"]:
                # Ids are made from dates, so this rare case costs a second reading.
                orders = [
                    date_orders(frame, settings.date_order) if frame is not None else {}
                    for frame in (rows, listed)
                ]
                kept.close()
                loaded = _load(spark, kept, review_input, product_input, *orders)
                rows, listed, grouped, totals = loaded
        layouts = [*review_input.described(), *product_input.described()]
        if rows is None:
            rows = identity.identified(spark.createDataFrame([], spark_schema(PARSED)), 1)
        inputs = _inputs(rows, listed, grouped, totals, layouts, review_input.lacks())
        checks.check_totals(totals, rows, listed, review_input.sources, settings.max_rejected)
        yield inputs


@dataclass(frozen=True)
class _Input:
    kind: Kind
    sources: Sequence[Source] = ()
    skipped: Sequence[str] = ()

    def lacks(self) -> list[tuple[str, ...]]:
        """For each source, the columns of a review that it does not have."""
        found = (self.kind.positions(source.names, source.layout) for source in self.sources)
        return [tuple(name for name in REVIEW.names if name not in roles) for roles in found]

    def described(self) -> list[str]:
        """A line for each layout, however many files have it."""
        descriptions = [describe(source, self.kind) for source in self.sources]
        first = dict(zip(descriptions[::-1], self.sources[::-1], strict=True))
        return [
            f"{first[what].name}{f' and {count - 1} more' if count > 1 else ''}: {what}"
            for what, count in Counter(descriptions).items()
        ] + [f"{name}: skipped, as it lists products (see --products)" for name in self.skipped]


def _find(spark: SparkSession, given: Any, kind: Kind) -> _Input:
    if not isinstance(given, DataFrame):
        paths = [given] if isinstance(given, str | PathLike) else given or []
        given = [str(path) for path in paths]
        if not given:
            return _Input(kind)
    return _Input(kind, *find_sources(spark, given, kind))


def _load(
    spark: SparkSession,
    kept: ExitStack,
    reviews: _Input,
    products: _Input,
    review_orders: Mapping[int, str] | None = None,
    product_orders: Mapping[int, str] | None = None,
) -> tuple[DataFrame | None, DataFrame | None, DataFrame, dict[str, Any]]:
    def cache(frame: DataFrame) -> DataFrame:
        return kept.enter_context(cached(frame, on_disk=True))

    rows = listed = None
    if reviews.sources:
        clean = frames.clean_rows(spark, reviews.sources, reviews.kind, review_orders or {})
        rows = cache(identity.identified(clean, _partitions(spark, reviews.sources)))
    if products.sources:
        listed = cache(
            frames.clean_rows(spark, products.sources, products.kind, product_orders or {})
        )
    grouped = cache(product_rows.by_product(rows, listed))
    totals = product_rows.totals(grouped)
    if totals["damage"]:
        raise InputError(totals["damage"])
    return rows, listed, grouped, totals


def _partitions(spark: SparkSession, sources: Sequence[Source]) -> int:
    """A whole number of rounds on all cores, since later stages keep these partitions."""
    cores = frames.cores(spark)
    if any(source.size is None for source in sources):
        return max(cores, frames.shuffle_partitions(spark))
    size = sum(source.size or 0 for source in sources)
    return 1 if size < _SMALL_BYTES else cores * math.ceil(size / (cores * _PARTITION_BYTES))


def _inputs(
    rows: DataFrame,
    listed: DataFrame | None,
    grouped: DataFrame,
    totals: Mapping[str, Any],
    layouts: list[str],
    lacks: Sequence[tuple[str, ...]],
) -> Inputs:
    typed = {"date": product_rows.day_of("date"), "updated_at": "timestamp_micros(updated_at)"}
    columns = [f"{typed.get(name, name)} AS {name}" for name in REVIEW.names]
    as_read = f"to_json(struct({', '.join(columns)}), map('timeZone', 'UTC'))"
    rejected = rows.where(f"status IN ('{identity.REJECTED}', '{identity.CONFLICT}')").selectExpr(
        "source",
        "line",
        f"coalesce(reason, '{_CONFLICT_REASON}') AS reason",
        f"coalesce(raw, {as_read}) AS raw",
        "product_id",
        "review_id",
    )
    if listed is not None and totals["unusable_product_rows"]:
        rejected = rejected.union(listed.where("reason IS NOT NULL").select(rejected.columns))
    lost = rows.where(f"status IN ('{identity.SUPERSEDED}', '{identity.CONFLICT}')")
    reviews = rows.where(f"status = '{identity.KEPT}'")
    version = ("product_id", "review_id", "content_hash")
    aliases = reviews.where("alias IS NOT NULL").select(*version, "alias")
    kept, duplicate = totals["kept"], totals["duplicate"]
    set_aside = totals["unusable"] + totals["conflict"]
    products = product_rows.product_table(grouped)
    scope = "reviewed" if kept else "listed"
    return Inputs(
        reviews=reviews.selectExpr(*columns, "content_hash"),
        as_read=reviews.selectExpr(
            *columns,
            "content_hash",
            "alias",
            "source",
            "is_unfinished",
            f"{_by_source(lacks)} AS lacks",
        ),
        lacking=frozenset().union(*lacks),
        products=products.drop("from_file"),
        products_as_read=products,
        rejected=rejected,
        replaced=lost.select(*version),
        aliases=aliases if totals["aliased"] else None,
        counts=Counts(kept + duplicate + set_aside, duplicate, set_aside, kept),
        product_totals=ProductTotals(
            totals[scope], totals[f"{scope}_priced"], totals["unusable_product_rows"]
        ),
        layouts=layouts,
    )


def _by_source(lacks: Sequence[tuple[str, ...]]) -> str:
    """SQL for the list of a row's own source. Thousands of files have only a few layouts."""
    numbers: dict[str, list[str]] = defaultdict(list)
    for number, names in enumerate(lacks):
        numbers[" ".join(names)].append(str(number))
    cases = [f"WHEN source_number IN ({', '.join(own)}) THEN '{n}'" for n, own in numbers.items()]
    listed = f"CASE {' '.join(cases)} END" if cases else "''"
    return f"split({listed}, ' ')"
