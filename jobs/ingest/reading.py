"""Reads reviews and products for a job: one row per key, the rest accounted for."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.functions import expr

from sasi_core.errors import InputError
from sasi_jobs.ingest import checks, description, identity
from sasi_jobs.ingest import products as product_rows
from sasi_jobs.ingest.files import frames, listing, splits
from sasi_jobs.ingest.files.batches import PARSED
from sasi_jobs.ingest.files.finding import find_inputs
from sasi_jobs.ingest.files.looking import Input
from sasi_jobs.ingest.files.recognition import Recognised, check_columns_exist
from sasi_jobs.ingest.files.sql import by_source
from sasi_jobs.ingest.guessing.layouts import Kind, product_kind, review_kind
from sasi_jobs.ingest.guessing.scales import Dates, date_orders, only, with_scale
from sasi_jobs.ingest.inputs import Inputs, as_inputs
from sasi_jobs.ingest.source import NO_COLUMN, Source
from sasi_jobs.io import storage
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.session import spark_schema, with_options
from sasi_jobs.settings.inputs import InputSettings

# pandas writes times in nanoseconds, which Spark otherwise refuses.
_NANOSECONDS = {"spark.sql.legacy.parquet.nanosAsLong": "true"}
# Stored bytes per partition of reviews; they may unpack to five times that.
_PARTITION_BYTES = 16_000_000
_SMALL_BYTES = 100_000


def needs_delta(sources: Sequence[str | None]) -> bool:
    """Only Spark can tell what a URI holds. A catalog's tables are left to its own settings."""
    paths = (str(x) for x in sources if x and not str(x).startswith(listing.TABLE_PREFIX))
    return any(not storage.is_local(path) or listing.is_delta(path) for path in paths)


@contextmanager
def read_inputs(
    spark: SparkSession,
    reviews: Sequence[str] | DataFrame | None,
    products: str | DataFrame | None,
    settings: InputSettings,
    *,
    remembered: Sequence[Source] | None = None,
) -> Iterator[Inputs]:
    """Reads everything once, and keeps it on the workers' disks while the block runs.

    Only a lake has `remembered` sources, and only a lake keeps the reviews' attributes.
    """
    with with_options(spark, _NANOSECONDS), ExitStack() as kept:
        found = _find(spark, reviews, review_kind(settings, remembered or ()), kept)
        catalogue = _find(spark, products, product_kind(settings, remembered or ()), kept)
        check_columns_exist(settings, [found, catalogue])
        if not found.inputs and not catalogue.inputs:
            raise InputError("There is nothing to read: give reviews, products or both.")
        if remembered is None:
            found.readings = {x: r.but(attributes=[], keep=[]) for x, r in found.readings.items()}
        both = found, catalogue
        sources = [[own.reading(each).source for each in own.inputs] for own in both]
        with progress.stage("Reading", spark), checks.unreadable_files_reported():
            loaded = _load(spark, kept, both, sources)
            settled = [
                _settled(found, loaded.rows, loaded.totals),
                _settled(catalogue, loaded.listed, loaded.totals),
            ]
            if settled != sources:
                # Ids are made from dates and ratings, so a surprise costs a second reading.
                kept.close()
                loaded = _load(spark, kept, both, settled)
        rows, listed, grouped, totals = loaded
        checks.check_totals(totals, rows, listed, found.inputs, settings.max_rejected)
        for reading in found.readings.values():
            for warning in description.doubts(reading):
                progress.warn(warning)
        layouts = [*description.described(found), *description.described(catalogue)]
        yield as_inputs(rows, listed, grouped, totals, layouts, found, catalogue)


class _Loaded(NamedTuple):
    rows: DataFrame
    listed: DataFrame | None
    grouped: DataFrame
    totals: dict[str, Any]


def _find(spark: SparkSession, given: Any, kind: Kind, kept: ExitStack) -> Recognised:
    if not isinstance(given, DataFrame):
        paths = [given] if isinstance(given, str | PathLike) else given or []
        given = [str(path) for path in paths]
        if not given:
            return Recognised(kind)
    with checks.unreadable_files_reported():
        return find_inputs(spark, given, kind, kept)


def _load(
    spark: SparkSession,
    kept: ExitStack,
    found: Sequence[Recognised],
    sources: Sequence[Sequence[Source]],
) -> _Loaded:
    def cache(frame: DataFrame, inputs: Sequence[Input] = ()) -> DataFrame:
        return splits.renumbered(kept.enter_context(cached(frame, on_disk=True)), inputs)

    (reviews, products), rows, listed = found, None, None
    if reviews.inputs:
        clean = frames.clean_rows(spark, reviews, [*map(_with_its_ids, sources[0])])
        is_stable = by_source([str(source.ids == "stable") for source in sources[0]])
        identified = identity.identified(clean, _partitions(spark, reviews.inputs), is_stable)
        rows = cache(identified, reviews.inputs)
    if products.inputs:
        listed = cache(frames.clean_rows(spark, products, sources[1]), products.inputs)
    grouped = cache(product_rows.by_product(rows, listed))
    totals = product_rows.totals(grouped)
    if totals["damage"]:
        raise InputError(totals["damage"])
    if rows is None:
        rows = identity.identified(spark.createDataFrame([], spark_schema(PARSED)), 1)
    return _Loaded(rows, listed, grouped, totals)


def _with_its_ids(source: Source) -> Source:
    """Ids that start again in each file are as good as none."""
    no_id = {"review_id": [NO_COLUMN]} if source.ids == "per-file" else {}
    return source.but(roles=source.roles | no_id)


def _partitions(spark: SparkSession, inputs: Sequence[Input]) -> int:
    """A whole number of rounds on all cores, since later stages keep these partitions."""
    cores = frames.cores(spark)
    if any(each.size is None for each in inputs):
        return max(cores, frames.shuffle_partitions(spark))
    size = sum({x.file.location if x.file else x.name: x.size or 0 for x in inputs}.values())
    return 1 if size < _SMALL_BYTES else cores * math.ceil(size / (cores * _PARTITION_BYTES))


def _settled(found: Recognised, rows: DataFrame | None, totals: Mapping[str, Any]) -> list[Source]:
    """Each input's source, once all its rows have had their say. `found` takes that in too."""
    if rows is None or not found.inputs:
        return []
    inputs = found.inputs
    orders: list[str | None] = [found.reading(each).source.date_order for each in inputs]
    if totals["off_scale"]:
        marks: dict[tuple[str, ...], Counter[float]] = defaultdict(Counter)
        # Rounded, they are some thousand at most.
        mark = "round(least(greatest(points, -2d), 101d), 1)"
        rated = rows.where("points IS NOT NULL AND (reason IS NULL OR date IS NOT NULL)")
        for number, points, count in rated.groupBy("source_number", expr(mark)).count().collect():
            marks[inputs[number].names][points] += count
        found.readings |= {x: with_scale(found.readings[x], own) for x, own in marks.items()}
    if totals["open_date"] or any(totals[x] and {x} != set(orders) for x in ("dmy", "mdy")):
        orders = date_orders(_dates(found, rows))
        for names, reading in found.readings.items():
            own = {order for x, order in zip(inputs, orders, strict=True) if x.names == names}
            found.readings[names] = reading.but(date_order=only(own))
    return [found.reading(x).source.but(date_order=o) for x, o in zip(inputs, orders, strict=True)]


def _dates(found: Recognised, rows: DataFrame) -> list[Dates]:
    first = "min(struct(source, line, open_date)) FILTER (WHERE open_date IS NOT NULL)"
    said = (
        rows.groupBy("source_number").agg(expr("collect_set(shown_order)"), expr(first)).collect()
    )
    files = [Dates(found.reading(each), each.name, (), None) for each in found.inputs]
    for number, shown, at in said:
        place = at and (at.source + f", line {at.line}" * bool(at.line), at.open_date)
        files[number] = files[number]._replace(shown=shown, open=place)
    return files
