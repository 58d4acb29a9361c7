"""From the paths, folders and globs that the user gave to the files and tables behind them."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pyspark.sql import SparkSession

from sasi_core.errors import InputError
from sasi_jobs import storage
from sasi_jobs.ingest import hadoop

TABLE_PREFIX = "table:"

_DELTA_LOG = "_delta_log"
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


def is_delta(source: str) -> bool:
    if source.startswith(TABLE_PREFIX):
        return False
    try:
        return storage.exists(storage.join(source, _DELTA_LOG))
    except (InputError, OSError):
        # A file system that only Hadoop knows. The listing reports what is really missing.
        return False


def require_local_paths(sources: Sequence[str | None]) -> None:
    """Catches a mistyped path before the seconds that Spark takes to start."""
    for source in (source for source in sources if source is not None):
        is_path = storage.scheme(source) == "file" and not source.startswith(TABLE_PREFIX)
        if is_path and not is_delta(source):
            next(_local_files(source), None)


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
        raise InputError(f"{source}: there are no data files in it.")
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
        for match in matches:
            for file in _walk(match) if match.is_dir() else [match]:
                yield File(str(file), str(file.resolve()), file.stat().st_size, source)
    else:
        what = "no file matches" if glob.has_magic(source) else "no such file or folder"
        raise InputError(f"{source}: {what}.")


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
        # The scores of an earlier job may lie among the reviews, and are not reviews.
        inputs = (name for name in folders if not Path(parent, name, "_sasi.json").exists())
        folders[:] = sorted(filter(_is_data, inputs))
        paths = (Path(parent, name) for name in sorted(names) if _is_data(name))
        yield from filter(Path.is_file, paths)


def _is_data(name: str) -> bool:
    """Hidden files, Spark's markers, Excel's locks and the notes that come with a dump are not."""
    lower = name.lower()
    is_note = lower.partition(".")[0] in _NOTES or lower.endswith(_NOT_DATA)
    return not (name.startswith((".", "_", "~$")) or is_note)
