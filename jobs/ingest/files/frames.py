"""All the sources of one kind as one DataFrame of clean rows, each usable or given a reason."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from pyspark.sql import DataFrame, SparkSession

from sasi_jobs.ingest.files.batches import IDS, NAMES, PARSED, TIMES
from sasi_jobs.ingest.files.file_frames import FileTask, files_frame
from sasi_jobs.ingest.files.recognition import Recognised
from sasi_jobs.ingest.files.records import Parser
from sasi_jobs.ingest.files.sql import by_source, known_word, whole_id
from sasi_jobs.ingest.files.tables import table_frame
from sasi_jobs.ingest.formats import limits
from sasi_jobs.ingest.source import Source
from sasi_jobs.ingest.values.ratings import THUMBS, best_mark, on_five_sql
from sasi_jobs.runtime.versions import is_connect

# An ordinary row, with nothing to score.
STARS_ONLY = "stars only"

# From 1901 to 2299, as for dates that are parsed from text.
_PLAUSIBLE_MICROS = "-2177452800000000 AND 10413791999999999"

_REVIEW_REASON = f"""CASE
    WHEN title IS NULL AND text IS NULL THEN if(
        rating IS NULL AND recommended IS NULL, 'no title or text', '{STARS_ONLY}'
    )
    WHEN coalesce(octet_length(title), 0) + coalesce(octet_length(text), 0)
        > {limits.MAX_REVIEW_BYTES} THEN '{limits.REVIEW_TOO_LONG}'
END"""
_PRODUCT_REASON = "CASE WHEN product_id IS NULL THEN 'no product id' END"

_SHOWN = (
    *("review_id", "product_id", "product_title", "coalesce(points, rating) AS rating", "price"),
    *("timestamp_micros(date) AS date", "title", "text"),
)
AS_READ = f"""nullif(left(
    to_json(struct({", ".join(_SHOWN)}), map('timeZone', 'UTC')), {limits.MAX_RAW_CHARACTERS}
), '{{}}')"""


def cores(spark: SparkSession) -> int:
    return shuffle_partitions(spark) if is_connect(spark) else spark.sparkContext.defaultParallelism


def shuffle_partitions(spark: SparkSession) -> int:
    setting = spark.conf.get("spark.sql.shuffle.partitions") or ""
    return int(setting) if setting.isdigit() else 200


def clean_rows(spark: SparkSession, found: Recognised, sources: Sequence[Source]) -> DataFrame:
    """Rows with the PARSED columns. There is a source for each input."""
    frames, files = [], defaultdict(list)
    for number, (each, source) in enumerate(zip(found.inputs, sources, strict=True)):
        parser = Parser(found.kind, source, each.name, number)
        if each.file:
            files[each.fetched].append(FileTask(each.file, each.container, parser))
        else:
            frames.append(table_frame(each, parser))
    frames += [files_frame(spark, own, cores(spark), fetched) for fetched, own in files.items()]
    scales = by_source([str(best_mark(source.rating_scale)) for source in sources])
    rows = cleaned(reduce(DataFrame.union, frames), scales)
    return _judged(rows, _REVIEW_REASON if found.kind.is_reviews else _PRODUCT_REASON)


def cleaned(rows: DataFrame, scale: str) -> DataFrame:
    return rows.selectExpr(*(f"{_cleaned(name, scale)} AS {name}" for name in rows.columns))


def _cleaned(name: str, scale: str) -> str:
    """Unknown is null, whichever way the source spelled it."""
    if name in IDS:
        return whole_id(f"({known_word(name)})")
    if name in (*NAMES, "reviewer_name"):
        return known_word(name)
    if name in ("title", "text", "product_title"):
        # The comparison spares nearly every row the regular expression.
        return rf"CASE WHEN {name} >= '!' OR {name} RLIKE r'\S' THEN trim({name}) END"
    if name in TIMES:
        return f"CASE WHEN {name} BETWEEN {_PLAUSIBLE_MICROS} THEN {name} END"
    stars = on_five_sql("points", scale)
    thumb = f"CASE WHEN {scale} = {THUMBS} AND abs(points) <= 1 THEN points > 0 END"
    if name == "rating":
        return f"coalesce(rating, {stars})"
    if name == "recommended":
        return f"coalesce(recommended, {thumb})"
    if name == "price":
        return "CASE WHEN price > 0 AND price < double('infinity') THEN price END"
    if name == "unread_rating":
        return f"unread_rating OR (points != 0 AND {stars} IS NULL AND {thumb} IS NULL)"
    return name


def _judged(rows: DataFrame, reason: str) -> DataFrame:
    """A rejected row goes on with no more than what its roles held, which is bounded."""
    changed = {
        "reason": "verdict",
        "raw": f"CASE WHEN verdict != '{STARS_ONLY}' THEN coalesce(raw, {AS_READ}) END",
        "title": "CASE WHEN verdict IS NULL THEN title END",
        "text": "CASE WHEN verdict IS NULL THEN text END",
    }
    return rows.selectExpr("*", f"coalesce(reason, {reason}) AS verdict").selectExpr(
        *(f"{changed.get(name, name)} AS {name}" for name in PARSED.names)
    )
