"""One Delta table. Every method that writes changes its rows in a single commit."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from delta.tables import DeltaMergeBuilder, DeltaTable
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from sasi_jobs.io import storage
from sasi_jobs.lake.tables.joins import broadcast_if_few, same
from sasi_jobs.lake.tables.schema import KEY, TABLES
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.session import spark_schema

_MB = 2**20
_SMALL_FILE, _FULL_FILE = 32 * _MB, 128 * _MB
_SMALL_FILES_ALLOWED = 12
_DELETION_VECTORS = "delta.enableDeletionVectors"
# Statistics of any other column would copy reviews' ids and text into the log.
_STATISTICS = ("date", "run_id", "product_id")


class Table:
    def __init__(
        self,
        spark: SparkSession,
        lake: str,
        name: str,
        deletion_vectors_mb: float,
        require_lock: Callable[[], None],
    ) -> None:
        self.name = name
        self._spark = spark
        self._uri = storage.spark_uri(storage.join(lake, name))
        self._log = storage.join(lake, name, "_delta_log")
        self._schema = spark_schema(TABLES[name])
        self._deletion_vectors_bytes = deletion_vectors_mb * _MB
        self._require_lock = require_lock
        # The version that our own writes account for; None once a stranger's has come between.
        self.known_version: int | None = None

    def version(self) -> int:
        """-1 before the first commit. A listing, because asking Delta would cost a Spark job."""
        commits = [n for n in storage.list_names(self._log) if re.fullmatch(r"\d{20}\.json", n)]
        return int(commits[-1][:20]) if commits else -1

    def exists(self) -> bool:
        return self.version() >= 0

    def read(self, *, pinned: bool = False) -> DataFrame:
        """Unless `pinned` to this version, each query on the frame sees the latest commit."""
        if (version := self.version()) >= 0:
            options = {"versionAsOf": version} if pinned else {}
            return self._spark.read.format("delta").options(**options).load(self._uri)
        nulls = (F.lit(None).cast(field.dataType).alias(field.name) for field in self._schema)
        return self._spark.range(0).select(*nulls)

    def create(self, rows: DataFrame) -> None:
        self._save(rows, "errorifexists")

    def append(self, rows: DataFrame) -> None:
        self._save(rows, "append")

    def overwrite(self, rows: DataFrame) -> None:
        self._save(rows, "overwrite")

    def insert(self, rows: DataFrame, key: Sequence[str] = KEY) -> None:
        """Add the rows whose key is not there yet. Rewrites no file."""
        if not self.exists():
            self.create(rows)
            return
        with self._writing():
            merge = self._merge(self._conform(rows), same("stored", "given", key))
            merge.whenNotMatchedInsertAll().execute()

    def upsert(
        self, rows: DataFrame, count: int, key: Sequence[str] = KEY, within: Column | None = None
    ) -> None:
        """Add or replace about `count` rows. Only `stored` rows `within` are looked at."""
        if not self.exists():
            self.create(rows)
            return
        matches = same("stored", "given", key)
        with self._writing():
            given = broadcast_if_few(self._conform(rows), count)
            merge = self._merge(given, matches if within is None else matches & within)
            merge.whenMatchedUpdateAll().whenNotMatchedInsertAll().execute()

    def delete(self, rows: DataFrame, key: Sequence[str] = KEY) -> int:
        """Remove these rows of the table, and say how many they were."""
        with cached(rows.select(*key)) as keys:
            if count := keys.count():
                with self._writing():
                    merge = self._merge(broadcast_if_few(keys, count), same("stored", "given", key))
                    merge.whenMatchedDelete().execute()
        return count

    def add_column(self, definition: str) -> None:
        """Changes only the table's description: the rows that are there read as null."""
        with self._writing():
            self._alter(f"ADD COLUMNS ({definition})")

    def _save(self, rows: DataFrame, mode: str) -> None:
        writer = self._conform(rows).write.format("delta").mode(mode)
        if not self.exists():
            columns = ",".join(name for name in _STATISTICS if name in self._schema.names)
            writer = writer.option("delta.dataSkippingStatsColumns", columns)
        with self._writing():
            writer.save(self._uri)

    def _merge(self, given: DataFrame, matches: Column) -> DeltaMergeBuilder:
        return self._delta().alias("stored").merge(given.alias("given"), matches)

    def _conform(self, rows: DataFrame) -> DataFrame:
        return rows.select(*(F.col(f.name).cast(f.dataType) for f in self._schema))

    def _delta(self) -> DeltaTable:
        return DeltaTable.forPath(self._spark, self._uri)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._require_lock()
        undisturbed = self.version() == self.known_version
        yield
        self._tidy()
        self.known_version = self.version() if undisturbed else None

    def _tidy(self) -> None:
        detail = self._delta().detail().select("numFiles", "sizeInBytes", "properties")
        files, size, properties = detail.collect()[0]
        if files > _SMALL_FILES_ALLOWED + size // _SMALL_FILE:
            sizes = {"minFileSize": _SMALL_FILE, "maxFileSize": _FULL_FILE}
            with _optimize_options(self._spark, sizes):
                self._delta().optimize().executeCompaction()
        # Scattered edits touch every file. A small table is cheap to rewrite, and any reader can
        # open it; a large one marks the old rows instead, which takes a newer reader.
        is_edited = self.name in ("reviews", "scores")
        if (
            is_edited
            and size >= self._deletion_vectors_bytes
            and _DELETION_VECTORS not in properties
        ):
            self._alter(f"SET TBLPROPERTIES ({_DELETION_VECTORS} = true)")

    def _alter(self, change: str) -> None:
        self._spark.sql(f"ALTER TABLE delta.`{self._uri.replace('`', '``')}` {change}")


@contextmanager
def _optimize_options(spark: SparkSession, options: dict[str, int]) -> Iterator[None]:
    """The session may be the caller's, so it is left as it was."""
    values = {f"spark.databricks.delta.optimize.{name}": value for name, value in options.items()}
    before = {name: spark.conf.get(name, None) for name in values}
    try:
        for name, value in values.items():
            spark.conf.set(name, value)
        yield
    finally:
        for name, earlier in before.items():
            if earlier is None:
                spark.conf.unset(name)
            else:
                spark.conf.set(name, earlier)
