"""One input file, wherever it lies: how it is opened, and what a first look at it finds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import pyarrow as pa

from sasi_jobs.ingest.formats import archive, parquet, registry, streams
from sasi_jobs.ingest.formats.contents import Contents, with_constants
from sasi_jobs.ingest.formats.nesting import flattened
from sasi_jobs.ingest.formats.rows import HeaderScore, Row
from sasi_jobs.ingest.formats.streams import UnreadableFile, is_unicode
from sasi_jobs.ingest.guessing.layouts import Kind
from sasi_jobs.ingest.guessing.roles import header_score
from sasi_jobs.ingest.guessing.sample import Record

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

SAMPLE_ROWS = 1000

_SAMPLE_CHARACTERS, _TEXT_END = 4_000_000, 500
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_NOTES = ("readme", "license", "licence", "changelog")
_NOT_DATA = (".md", ".pdf", ".html", ".crc", ".md5", ".sha256", ".log", ".ini", ".db", ".tmp")

# A local path, a whole file, or a stream of one.
Content = str | bytes | Iterator[bytes]


@dataclass(frozen=True)
class File:
    # As the user would write it; `location` is a local path, or a URI as Hadoop spells it.
    name: str
    location: str
    size: int
    # The folder, glob or archive that it was found through, unless it was named itself.
    found_in: str | None = None
    # Its name within the zip archive at `location`.
    member: str | None = None
    is_local: bool = True

    @property
    def folder_columns(self) -> dict[str, str | None]:
        """The values that folders like `product_id=007` hold, below the folder that was given."""
        if not self.found_in or not self.name.startswith(self.found_in):
            return {}
        below = self.name.removeprefix(self.found_in)
        folders = (name.partition("=") for name in below.split("/")[:-1] if "=" in name)
        return {key: None if value == _HIVE_NULL else unquote(value) for key, _, value in folders}


@dataclass(frozen=True)
class Input:
    """A file that our own parsers read, or a table that Spark does."""

    name: str
    container: str = ""
    # An empty file has none.
    names: tuple[str, ...] = ()
    # Some of its rows, unless other inputs with these names have enough.
    records: Sequence[Record] = ()
    file: File | None = None
    table: "DataFrame | None" = None
    encoding: str | None = None
    # Bytes as stored, where that is known.
    size: int | None = None
    has_parts: bool = False
    # The bytes of this file and of its like, if they were fetched to be looked at.
    fetched: "DataFrame | None" = None
    # It lay in a folder that was given, and need not be wanted.
    is_found: bool = False
    # What Parquet files of one schema share, if Spark can read them.
    spark_key: str | None = None
    # Why it cannot be read. A worker would bury an exception in a Java stack trace.
    problem: str | None = None


def is_data(path: str) -> bool:
    """Hidden files, Spark's markers, Excel's locks and the notes that come with a dump are not."""
    return not any(
        name.startswith((".", "_", "~$"))
        or name.partition(".")[0] in _NOTES
        or name.endswith(_NOT_DATA)
        for name in path.lower().split("/")
    )


@lru_cache(maxsize=8)
def scorer(kind: Kind) -> HeaderScore:
    cached = lru_cache(maxsize=1024)(partial(header_score, kind))
    return lambda names: cached(tuple(names))


def open_contents(file: File, content: Content, kind: Kind, usual: str | None) -> Contents:
    """`usual` is the encoding of a text that is not in Unicode."""
    if file.member is not None:
        assert isinstance(content, str | bytes)
        content = archive.member_chunks(content, file.member)
    path, encodings = content if isinstance(content, str) else None, (kind.settings.encoding, usual)
    contents = registry.open_chunks(_chunks(content), scorer(kind), encodings, path, file.size)
    return completed(contents, file, kind)


def completed(contents: Contents, file: File, kind: Kind) -> Contents:
    """With the columns that its folders name, and with its nested values as columns."""
    contents = with_constants(contents, file.folder_columns)
    if kind.reads_paths and contents.container not in ("CSV", "TSV", "xlsx"):
        return contents._replace(rows=map(flattened, contents.rows))
    return contents


def look_at(files: Iterable[tuple[File, Content]], kind: Kind) -> Iterator[Input]:
    """Files with the same names share one sample, so only the first few of them carry records."""
    counts: Counter[tuple[str, ...]] = Counter()
    for file, content in files:
        own = file
        try:
            for own in _unpacked(file, content):
                yield _look(own, content, kind, counts)
        except UnreadableFile as error:
            yield Input(own.name, problem=f"{own.name}: {error}.")


def sampled(row: Row) -> Record:
    return dict(zip(row.names, map(_brief, row.cells), strict=True))


def _chunks(content: Content) -> Iterator[bytes]:
    if isinstance(content, bytes):
        size = streams.CHUNK_BYTES
        return (content[start : start + size] for start in range(0, len(content), size))
    return streams.file_chunks(content) if isinstance(content, str) else content


def _starts_with(content: Content, magic: bytes) -> bool:
    return isinstance(content, str | bytes) and next(_chunks(content), b"").startswith(magic)


def _unpacked(file: File, content: Content) -> list[File]:
    if not _starts_with(content, archive.MAGIC):
        return [file]
    assert isinstance(content, str | bytes)
    if (members := archive.members(content)) is None:
        return [file]
    inner = replace(file, found_in=file.found_in or file.name)
    return [replace(inner, name=f"{file.name}/{x}", member=x) for x in members if is_data(x)]


def _look(file: File, content: Content, kind: Kind, counts: Counter[tuple[str, ...]]) -> Input:
    key = None
    # Hadoop hides names that begin so, and cannot spell a path with a colon.
    is_hidden = PurePosixPath(file.name).name.startswith(("_", "."))
    if _starts_with(content, parquet.MAGIC) and not (
        is_hidden or (file.is_local and ":" in file.location)
    ):
        key = parquet.spark_key(content if isinstance(content, str) else pa.BufferReader(content))
    usual = next((x.encoding for x in kind.known if not is_unicode(x.encoding or "utf-8")), None)
    contents, score = open_contents(file, content, kind, usual), scorer(kind)
    names = dict.fromkeys(contents.header)
    records: list[Record] = []
    refused, size = None, 0
    try:
        for row in () if counts[contents.header] >= SAMPLE_ROWS else contents.rows:
            refused = refused or (row if row.problem else None)
            names.update(dict.fromkeys(row.names))
            records.append(sampled(row))
            size += len(row.raw or "")
            has_enough = size > _SAMPLE_CHARACTERS or counts[tuple(names)] >= SAMPLE_ROWS
            if len(records) == SAMPLE_ROWS or (
                has_enough and len(records) > SAMPLE_ROWS // 10 and score(list(names))
            ):
                break
    except UnreadableFile:
        # Only the head of a large remote file is fetched, and Spark's reader may do better than
        # ours. If the damage is real, it will show.
        if key is None and (isinstance(content, str | bytes) or not names):
            raise
    if refused and not names:
        return Input(file.name, problem=f"{file.name}, line {refused.line}: {refused.problem}.")
    found = tuple(names)
    records = records[: max(0, SAMPLE_ROWS - counts[found])]
    counts[found] += len(records)
    each = Input(file.name, contents.container, found, records, file, None, contents.encoding)
    return replace(each, size=file.size, is_found=file.found_in is not None, spark_key=key)


def _brief(cell: Any) -> Any:
    """A long text's two ends are enough, unless it may be a list of reviews."""
    if isinstance(cell, str) and len(cell) > 2 * _TEXT_END and not cell.startswith("["):
        return cell[:_TEXT_END] + cell[-_TEXT_END:]
    return cell[:SAMPLE_ROWS] if isinstance(cell, list) else cell
