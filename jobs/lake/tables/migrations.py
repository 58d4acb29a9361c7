"""Brings a lake of an earlier format up to date, at its next write. Until then it is read as it is.

Format 2 adds columns to `scores.sentences`, `rejected`, `erased` and `runs`, keeps a copy of each
scoring, and links reviews with derived ids by their text.
"""

from collections.abc import Mapping

from pyspark.sql import functions as F

from sasi_jobs.counts.reviews import summary_columns
from sasi_jobs.ingest.identity import DERIVED
from sasi_jobs.lake.tables.manifest import FORMAT_VERSION, Manifest, save_scoring
from sasi_jobs.lake.tables.table import Table
from sasi_jobs.runtime import progress


def migrate(lake: str, manifest: Manifest, tables: Mapping[str, Table]) -> None:
    """Safe to kill: every step can be repeated, and is until the caller saves the manifest."""
    if manifest.format_version == FORMAT_VERSION:
        return
    with progress.stage(f"Upgrading the lake to format {FORMAT_VERSION}"):
        for scoring_id, scoring in manifest.scorings.items():
            save_scoring(lake, scoring_id, scoring)
        for table in tables.values():
            table.add_missing_columns()
        *_, link = summary_columns({}, [])
        is_stale = F.col("review_id").rlike(DERIVED) & (F.col("summary.link") != link)
        if tables["scores"].exists():
            tables["scores"].update(is_stale, {"summary.link": link})
    manifest.format_version = FORMAT_VERSION
