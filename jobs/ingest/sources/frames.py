"""All the sources of one kind as one DataFrame of clean rows, each usable or given a reason."""

from collections.abc import Mapping, Sequence
from functools import reduce

from pyspark.sql import DataFrame, SparkSession

from sasi_jobs.ingest.fields.batches import IDS, NAMES, PARSED, TIMES, WORDS_FOR_NOTHING
from sasi_jobs.ingest.fields.layouts import Kind
from sasi_jobs.ingest.formats import limits
from sasi_jobs.ingest.sources.file_frames import FileTask, local_files_frame, remote_files_frame
from sasi_jobs.ingest.sources.recognition import Source
from sasi_jobs.ingest.sources.table_frames import table_frame

_WORDS_FOR_NOTHING = ", ".join(map(repr, WORDS_FOR_NOTHING))
# From 1901 to 2299, as for dates that are parsed from text.
_PLAUSIBLE_MICROS = "-2177452800000000 AND 10413791999999999"

_REVIEW_REASON = f"""CASE
    WHEN title IS NULL AND text IS NULL THEN 'no title or text'
    WHEN coalesce(octet_length(title), 0) + coalesce(octet_length(text), 0)
        > {limits.MAX_REVIEW_BYTES} THEN '{limits.REVIEW_TOO_LONG}'
END"""
_PRODUCT_REASON = "CASE WHEN product_id IS NULL THEN 'no product id' END"


def cores(spark: SparkSession) -> int:
    # Spark Connect has no context to ask.
    context = getattr(spark, "sparkContext", None)
    return context.defaultParallelism if context else shuffle_partitions(spark)


def shuffle_partitions(spark: SparkSession) -> int:
    setting = spark.conf.get("spark.sql.shuffle.partitions") or ""
    return int(setting) if setting.isdigit() else 200


def clean_rows(
    spark: SparkSession, sources: Sequence[Source], kind: Kind, date_orders: Mapping[int, str]
) -> DataFrame:
    """Rows with the PARSED columns. `date_orders` is keyed by a source's place in the list."""
    frames, local, remote = [], list[FileTask](), list[FileTask]()
    for number, source in enumerate(sources):
        order, file = date_orders.get(number), source.file
        if file is None:
            frames.append(table_frame(source, number, kind, order))
        else:
            task = FileTask(file, number, source.container, source.layout, order, file.size)
            (local if file.is_local else remote).append(task)
    if local:
        frames.append(local_files_frame(spark, local, kind, cores(spark)))
    if remote:
        frames.append(remote_files_frame(spark, remote, kind))
    rows = reduce(DataFrame.union, frames)
    cleaned = rows.selectExpr(*(f"{_cleaned(name)} AS {name}" for name in PARSED.names))
    return _judged(cleaned, _REVIEW_REASON if "text" in kind.matcher.required else _PRODUCT_REASON)


def known_word(column: str) -> str:
    """SQL for an id or a name, trimmed, and null where it only says that there is none."""
    return f"CASE WHEN lower(trim({column})) NOT IN ({_WORDS_FOR_NOTHING}) THEN trim({column}) END"


def _cleaned(name: str) -> str:
    """Unknown is null, whichever way the source spelled it."""
    if name in (*IDS, *NAMES, "reviewer_name"):
        return known_word(name)
    if name in ("title", "text", "product_title"):
        # The comparison spares nearly every row the regular expression.
        return rf"CASE WHEN {name} >= '!' OR {name} RLIKE r'\S' THEN trim({name}) END"
    if name in TIMES:
        return f"CASE WHEN {name} BETWEEN {_PLAUSIBLE_MICROS} THEN {name} END"
    if name == "rating":
        return "CASE WHEN rating BETWEEN 1 AND 5 THEN rating END"
    if name == "price":
        return "CASE WHEN price > 0 AND price < double('infinity') THEN price END"
    if name == "unread_rating":
        return "unread_rating OR (rating > 5 AND NOT isnan(rating))"
    return name


def _judged(rows: DataFrame, reason: str) -> DataFrame:
    """A rejected row goes on with its raw text alone, which is bounded."""
    changed = {
        "reason": "verdict",
        "raw": "CASE WHEN verdict IS NOT NULL THEN raw END",
        "title": "CASE WHEN verdict IS NULL THEN title END",
        "text": "CASE WHEN verdict IS NULL THEN text END",
    }
    return rows.selectExpr("*", f"coalesce(reason, {reason}) AS verdict").selectExpr(
        *(f"{changed.get(name, name)} AS {name}" for name in PARSED.names)
    )
