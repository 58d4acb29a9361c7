"""From the paths, folders and globs that the user gave to the files and tables behind them."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from pyspark.sql import SparkSession

from sasi_core.errors import InputError
from sasi_jobs.errors import NoReviewsError
from sasi_jobs.ingest.sources import hadoop
from sasi_jobs.io import storage

TABLE_PREFIX = "table:"

_DELTA_LOG = "_delta_log"
_SMALL_BYTES = 16_000_000
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_NOTES = ("readme", "license", "licence", "changelog")
_NOT_DATA = (".md", ".pdf", ".html", ".crc", ".md5", ".sha256", ".log", ".ini", ".db", ".tmp")


@dataclass(frozen=True)
class File:
    # As the user would write it; `location` is a local path, or a URI that only Hadoop opens.
    name: str
    location: str
    size: int
    # The folder or glob that it was found through, unless it was named itself.
    found_in: str | None = None

    @property
    def is_local(self) -> bool:
        return "://" not in self.location

    @property
    def folder_columns(self) -> dict[str, str | None]:
        """The values that folders like `product_id=007` hold, below the folder that was given."""
        if not self.found_in or not self.name.startswith(self.found_in):
            return {}
        below = self.name.removeprefix(self.found_in)
        folders = (name.partition("=") for name in below.split("/")[:-1] if "=" in name)
        return {key: None if value == _HIVE_NULL else unquote(value) for key, _, value in folders}


def is_delta(source: str, spark: SparkSession | None = None) -> bool:
    """Before there is a session, a file system that only Hadoop knows cannot be asked."""
    log = storage.join(hadoop.full_uri(source), _DELTA_LOG)
    if source.startswith(TABLE_PREFIX):
        return False
    if spark and storage.scheme(log) != "file":
        return hadoop.exists(spark, storage.join(log, "*.json"))
    try:
        return storage.exists(log)
    except (InputError, OSError):
        return False


def require_local_paths(sources: Sequence[str | None]) -> None:
    """Catches a mistyped path before the seconds that Spark takes to start."""
    for source in (source for source in sources if source is not None):
        if _is_local_files(source):
            next(_local_files(source), None)


def is_small(sources: Sequence[str | None]) -> bool:
    """Whether these are local files that Spark will be done with in moments."""
    given = [source for source in sources if source is not None]
    sizes = (file.size for source in given for file in _local_files(source))
    try:
        return all(map(_is_local_files, given)) and all(
            n <= _SMALL_BYTES for n in accumulate(sizes)
        )
    except NoReviewsError:  # Whether that is an error is for the job to say.
        return False


def _is_local_files(source: str) -> bool:
    is_path = storage.scheme(hadoop.full_uri(source)) == "file"
    return is_path and not source.startswith(TABLE_PREFIX) and not is_delta(source)


def list_files(spark: SparkSession, source: str) -> list[File]:
    if storage.scheme(source) == "file":
        files = list(_local_files(source))
    else:
        files = [
            File(uri, uri, size, None if uri == source else source)
            for uri, size in hadoop.list_files(spark, source)
            if uri == source or _is_data(PurePosixPath(uri).name)
        ]
    if not files:
        raise NoReviewsError(f"{source}: there are no data files in it.")
    return files


def _local_files(source: str) -> Iterator[File]:
    path = Path(storage.locate(source)[1])
    if path.is_file():
        yield File(source, str(path), path.stat().st_size)
    elif path.is_dir():
        for file in _walk(path):
            name = storage.join(source, str(file.relative_to(path)))
            yield File(name, str(file), file.stat().st_size, source)
    elif path.exists():
        raise InputError(f"{source}: a pipe or a device cannot be read twice; save it as a file.")
    elif matches := _glob(source if not source.startswith("file:") else str(path)):
        for match in (match for match in matches if not _holds_sentences(match)):
            for file in _walk(match) if match.is_dir() else [match]:
                yield File(str(file), str(file.resolve()), file.stat().st_size, source)
    else:
        what = "no file matches" if glob.has_magic(source) else "no such file or folder"
        raise NoReviewsError(f"{source}: {what}.")


def _glob(pattern: str) -> Sequence[Path]:
    # Path.glob takes no absolute pattern.
    names = glob.glob(str(Path(pattern).expanduser()), recursive=True)  # noqa: PTH207
    return sorted(path for path in map(Path, names) if _is_data(path.name) and path.exists())


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}.")

    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if _DELTA_LOG in folders:
            # Its Parquet files include every version that was ever overwritten.
            raise InputError(f"{parent}: this is a Delta table; give its own path as an input.")
        inputs = (name for name in folders if not _holds_sentences(Path(parent, name)))
        folders[:] = sorted(filter(_is_data, inputs))
        paths = (Path(parent, name) for name in sorted(names) if _is_data(name))
        yield from filter(Path.is_file, paths)


def _holds_sentences(folder: Path) -> bool:
    """An earlier job's output may lie among the reviews. Read, it would pass for edits of them."""
    with suppress(OSError):
        return (folder / "_sasi.json").exists() or (
            b'"sentences"' in (folder / "_sasi-export.json").read_bytes()
        )
    return False


def _is_data(name: str) -> bool:
    """Hidden files, Spark's markers, Excel's locks and the notes that come with a dump are not."""
    lower = name.lower()
    is_note = lower.partition(".")[0] in _NOTES or lower.endswith(_NOT_DATA)
    return not (name.startswith((".", "_", "~$")) or is_note)


def holds_anything(spark: SparkSession, source: str) -> bool:
    """A table does. A path does unless it is missing or has no data file."""
    try:
        is_table = source.startswith(TABLE_PREFIX) or is_delta(source, spark)
        return is_table or bool(list_files(spark, hadoop.full_uri(source)))
    except NoReviewsError:
        return False
