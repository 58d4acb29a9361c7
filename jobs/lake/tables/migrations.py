"""Lakes of an earlier format: read as they are, and brought up to date by their next writer.

Format 2 adds `kind` to each scored sentence.
"""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_jobs.lake.tables.manifest import FORMAT_VERSION, Manifest
from sasi_jobs.lake.tables.table import Table


def migrate(manifest: Manifest, scores: Table) -> None:
    """Safe to kill: until the manifest is saved, the next writer takes the steps that are left."""
    if manifest.format_version < 2 and not _has_kind(scores.read()):
        scores.add_column("sentences.element.kind STRING")
    manifest.format_version = FORMAT_VERSION


def with_kind(scores: DataFrame) -> DataFrame:
    """Stored scores in today's columns. A model of format 1 could not tell the kind."""
    if _has_kind(scores):
        return scores
    unknown = F.lit(None).cast("string")
    sentences = F.transform("sentences", lambda sentence: sentence.withField("kind", unknown))
    return scores.withColumn("sentences", sentences)


def _has_kind(scores: DataFrame) -> bool:
    return "kind" in scores.select(F.inline("sentences")).columns
