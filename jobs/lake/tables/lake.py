"""A lake: its tables, its manifest and its lock."""

from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.sql import SparkSession

from sasi_core.errors import InputError
from sasi_jobs.io import storage
from sasi_jobs.io.lock import Lock, is_held
from sasi_jobs.lake.tables import manifest as manifests
from sasi_jobs.lake.tables.schema import PASTS, TABLES
from sasi_jobs.lake.tables.table import Table
from sasi_jobs.runtime.attaching import attach, require_delta, require_shared
from sasi_jobs.settings import Settings

LOCK = "_lock"


class Lake:
    def __init__(
        self, spark: SparkSession, uri: str, settings: Settings, *, create: bool = False
    ) -> None:
        """Writes nothing: with `create`, the lake comes to be at its first save."""
        attach(spark)
        require_delta(spark, str(uri))
        self.spark = spark
        self.uri = str(uri)
        self.settings = settings
        self.manifest = open_manifest(self.uri, create=create)
        self.tables = {name: Table(spark, self.uri, name, self) for name in TABLES}
        self.reviews, self.scores = self.tables["reviews"], self.tables["scores"]
        self.products, self.product_counts = self.tables["products"], self.tables["product_counts"]
        self.rejected, self.erased = self.tables["rejected"], self.tables["erased"]
        self.verdicts, self.runs = self.tables["verdicts"], self.tables["runs"]
        # A file for each judge that has passed its exam.
        self.exams = storage.join(self.uri, "judges")
        self.public = [table for name, table in self.tables.items() if name not in PASTS.values()]
        # What an undo takes back. Erasures stay, and counts are made again.
        self.undoable = [self.tables[name] for name in PASTS]
        # The id of the job whose turn it is, which its commits carry.
        self.author = ""
        self._lock_folder = storage.join(self.uri, LOCK)
        self._lock: Lock | None = None
        self._saved: str | None = None

    def past(self, table: Table) -> Table:
        return self.tables[PASTS[table.name]]

    def exists(self) -> bool:
        return storage.exists(storage.join(self.uri, manifests.FILE))

    def is_being_written(self) -> bool:
        return is_held(self._lock_folder)

    @contextmanager
    def locked(self, wait: float) -> Iterator[None]:
        """Be the only writer, and see what the last one left."""
        with Lock(self._lock_folder, wait, "Run it again later, or raise lock_wait.") as lock:
            require_shared(self.spark, self._lock_folder, self.uri)
            self.manifest = open_manifest(self.uri, create=True)
            self._saved = self.manifest.model_dump_json() if self.exists() else None
            self._lock = lock
            try:
                yield
            finally:
                self._lock = None

    def save(self) -> None:
        if (now := self.manifest.model_dump_json()) != self._saved:
            self.require_lock()
            manifests.save(self.uri, self.manifest)
            self._saved = now

    def require_lock(self) -> None:
        assert self._lock, "a lake is written only under its lock"
        self._lock.require_held()


def refuse_early(uri: str, *, create: bool = False) -> None:
    """A wrong local path need not wait for Spark to start."""
    if storage.is_local(uri):
        open_manifest(uri, create=create)


def open_manifest(uri: str, *, create: bool = False) -> manifests.Manifest:
    if manifest := manifests.load(uri):
        return manifest
    if storage.is_file(uri):
        raise InputError(f"{uri}: this is a file, and a lake is a folder. Choose another path.")
    if taken := [name for name in storage.list_names(uri) if name in TABLES]:
        # Another first run may have come between our two looks.
        if manifest := manifests.load(uri):
            return manifest
        raise InputError(
            f"{uri}: the folder holds `{taken[0]}` but no {manifests.FILE}, so it is not a lake. "
            "If it was one, run `sasi repair`; else choose a new folder."
        )
    if not create:
        raise InputError(f"{uri}: no lake here. `sasi run REVIEWS --lake DIR` makes one.")
    return manifests.Manifest()
