"""From a file's bytes to its lines, a chunk at a time, so that memory stays bounded."""

import bz2
import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, AnyStr

from sasi_jobs.ingest.formats.limits import MAX_RECORD_CHARACTERS

CHUNK_BYTES = 1 << 18

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class UnreadableFile(Exception):
    """The file as a whole cannot be read. The message says why, and the caller names the file."""


class Unfinished(str):
    """A last line with no ending. Some writers leave it so, and so does one that is not done."""


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# One rule reads both a Windows-1252 file and a UTF-8 file with a few stray bytes.
codecs.register_error("sasi-windows-1252", _as_windows_1252)


def file_chunks(path: str, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    try:
        with Path(path).open("rb") as file:
            file.seek(start)
            while chunk := file.read(
                CHUNK_BYTES if end is None else min(CHUNK_BYTES, end - file.tell())
            ):
                yield chunk
    except OSError as error:
        raise UnreadableFile(f"cannot be read: {error.strerror}") from error


def line_start(path: str, offset: int) -> int:
    """Where the first line that begins at or after a byte offset does."""
    if offset == 0:
        return 0
    position = offset - 1
    for chunk in file_chunks(path, position):
        if (found := chunk.find(b"\n")) >= 0:
            return position + found + 1
        position += len(chunk)
    return position


def peek(chunks: Iterator[AnyStr], empty: AnyStr) -> tuple[AnyStr, Iterator[AnyStr]]:
    """The start of a stream, and the stream with that start put back."""
    taken, size = [], 0
    for chunk in chunks:
        taken.append(chunk)
        size += len(chunk)
        if size >= CHUNK_BYTES:
            break
    head = empty.join(taken)
    return head, chain([head], chunks)


def decompressed(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Undoes gzip or bzip2, whatever the file is called."""
    head, chunks = peek(chunks, b"")
    file: io.BufferedIOBase
    if head.startswith(b"\x1f\x8b"):
        file = gzip.GzipFile(fileobj=io.BufferedReader(_ChunkFile(chunks)))
    elif head.startswith(b"BZh") and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        file = bz2.BZ2File(io.BufferedReader(_ChunkFile(chunks)))
    else:
        yield from chunks
        return
    try:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")
    except (EOFError, OSError, zlib.error) as error:
        raise UnreadableFile(f"the compressed file is cut short or damaged ({error})") from error


def encoding_of(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero in every other byte of the header.
    even, odd = head[0:64:2].count(0), head[1:64:2].count(0)
    if max(even, odd) > max(1, len(head[:64]) // 4) and min(even, odd) <= 1:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8-sig"


def decoded(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    errors = "sasi-windows-1252" if encoding == "utf-8-sig" else "replace"
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    for chunk in chunks:
        yield decoder.decode(chunk)
    # Half a UTF-16 unit at the very end is what Hadoop's line reader leaves of a last line break.
    if encoding == "utf-8-sig":
        yield decoder.decode(b"", final=True)


def lines(text: Iterator[str]) -> Iterator[str]:
    """Lines without their endings. One past the limit is cut, but stays longer than the limit."""
    head, text = peek(text, "")
    # A lone CR ends a line only in files that use nothing else; elsewhere it is part of a review.
    first_line = head.partition("\n")[0].rstrip("\r")
    ending = "\r" if "\r" in first_line and "\r\n" not in head else "\n"
    begun: list[str] = []
    size = 0
    for chunk in text:
        *ended, rest = chunk.split(ending)
        if ended:
            ended[0] = "".join([*begun, ended[0]])
            begun, size = [], 0
            yield from (line.rstrip("\r") for line in ended)
        if size <= MAX_RECORD_CHARACTERS:
            begun.append(rest)
            size += len(rest)
    # Ctrl-Z is the end-of-file mark that DOS tools still append.
    if last := "".join(begun).rstrip("\r\x1a"):
        yield last if begun[-1].endswith(("\r", "\x1a")) else Unfinished(last)


class _ChunkFile(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._left:
            self._left = memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size] = self._left[:size]
        self._left = self._left[size:]
        return size
