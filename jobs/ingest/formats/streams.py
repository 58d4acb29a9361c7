"""From a file's bytes to its lines, a chunk at a time, so that memory stays bounded."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import Any, AnyStr

import chardet
from xopen import xopen

from sasi_jobs.ingest.formats.limits import MAX_BLANK_BYTES, MAX_RECORD_CHARACTERS, MAX_UNPACKING

CHUNK_BYTES = 1 << 18

# What English text is saved in. Left to choose among all, a detector takes “é” for Greek.
_ENCODINGS = ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LINE_END, _TELLING_LINES = re.compile(rb"(?<!\0)\n(?!\0)"), 9
# Not any NUL, which fixed-width exports leave in text of every encoding.
_UTF_16 = re.compile(rb"\0[^\0]\0[^\0]")


class UnreadableFile(Exception):
    """The file as a whole cannot be read. The message says why, and the caller names the file."""


class Unfinished(str):
    """A last line with no ending. Some writers leave it so, and so does one that is not done."""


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


def decompressed(chunks: Iterator[bytes], stored_size: int | None = None) -> Iterator[bytes]:
    """Undoes gzip, bzip2, xz or zstd, whatever the file is called."""
    # Blanks are held back until they end, so that too many are refused before any is parsed.
    size, held = 0, list[bytes]()
    try:
        with xopen(io.BufferedReader(_ChunkFile(chunks)), "rb", threads=0) as file:
            for chunk in iter(partial(file.read, CHUNK_BYTES), b""):
                size += len(chunk)
                if stored_size and size > max(MAX_UNPACKING * stored_size, 4 * MAX_BLANK_BYTES):
                    raise UnreadableFile(f"unpacks to over {MAX_UNPACKING} times its size")
                held.append(chunk)
                if not chunk.isspace():
                    yield from held
                    held.clear()
                elif sum(map(len, held)) > MAX_BLANK_BYTES:
                    raise UnreadableFile(f"holds over {MAX_BLANK_BYTES:,} blanks in a row")
            yield from held
    except UnreadableFile:
        raise
    except Exception as error:  # Each codec has errors of its own.
        raise UnreadableFile(f"the compressed file is cut short or damaged ({error})") from error


def encoding_of(chunk: bytes) -> str | None:
    """That of most of its lines, as any one may hold a stray byte or be UTF-8 by chance."""
    if chunk.isascii() and not _UTF_16.search(chunk):
        return None
    telling = (x for x in _LINE_END.split(chunk) if not x.isascii() or _UTF_16.search(x))
    found = (
        chardet.detect(x, include_encodings=_ENCODINGS) for x in islice(telling, _TELLING_LINES)
    )
    return mode(sorted(codecs.lookup(each["encoding"] or "cp1252").name for each in found))


def decoded(chunks: Iterable[bytes], named: str | None, usual: str | None = None) -> Iterator[str]:
    """The `usual` encoding is that of a file that proves not to be in Unicode."""
    decoder = None
    for chunk in chunks:
        if not decoder and (found := named or encoding_of(chunk)):
            is_usual = usual and not named and not (is_unicode(found) or is_unicode(usual))
            decoder = codecs.getincrementaldecoder(usual if usual and is_usual else found)(
                "replace"
            )
        yield decoder.decode(chunk) if decoder else chunk.decode()


def is_unicode(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith("utf")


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
