"""SNAP's blocks of `review/text: …` lines."""

import re
from collections.abc import Iterable, Iterator

from sasi_jobs.ingest.formats import streams
from sasi_jobs.ingest.formats.contents import Contents, Opened
from sasi_jobs.ingest.formats.limits import MAX_RECORD_CHARACTERS, RECORD_TOO_LONG
from sasi_jobs.ingest.formats.rows import HeaderScore, Row, refused

_FIELD = re.compile(r"((?:product|review)/\w+):[ \t]?(.*)", re.DOTALL)
_TITLE_LINES = 5


def read(opened: Opened, _: HeaderScore) -> Contents | None:
    if not any(map(_FIELD.match, opened.first_lines[:_TITLE_LINES])):
        return None
    return Contents("text blocks", _rows(streams.lines(opened.text)))


def _rows(lines: Iterable[str]) -> Iterator[Row]:
    """A block ends at a blank line or a repeated key. A line with no key continues a value."""
    fields: dict[str, list[str]] = {}
    raw: list[str] = []
    value: list[str] = []
    first, size, after_blank = 0, 0, False
    for number, line in enumerate(lines, 1):
        match = _FIELD.match(line)
        if match and raw and (after_blank or match[1] in fields):
            if fields:
                yield _block(first, fields, raw, size)
            fields, raw, size = {}, [], 0
        after_blank = not line.strip()
        if after_blank and not raw:
            continue
        first = first if raw else number
        size += len(line) + 1
        if raw and size > MAX_RECORD_CHARACTERS:
            continue
        raw.append(line)
        if match:
            value = fields[match[1]] = [match[2]]
        else:
            value.append(line)
    if fields:
        yield _block(first, fields, raw, size)


def _block(line: int, fields: dict[str, list[str]], raw: list[str], size: int) -> Row:
    text = "\n".join(raw).strip()
    if size > MAX_RECORD_CHARACTERS:
        return refused(line, text, RECORD_TOO_LONG)
    return Row(line, tuple(fields), ["\n".join(value).strip() for value in fields.values()], text)
