"""Turns columns of text into typed columns, parsing each distinct value once."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_NUMBER_WORDS = {"one": 1.0, "two": 2.0, "three": 3.0, "four": 4.0, "five": 5.0}
# How a spreadsheet saves a cell that is formatted as scientific.
EXPONENT = re.compile(r"\d(\.\d+)?[eE][+-]?\d\d?")
_RATING = re.compile(
    r"(?:rated |rating: ?)?'?\+?(?P<value>\d+(?:[.,]\d+)?|one|two|three|four|five)[ -]?(?:stars?)?"
    r"(?: ?(?:/|out of|of|von|sur|su|de) ?(?P<scale>\d+)(?:[.,]0)?)? ?(?:[^\W\d]+|[★⭐*])?"
)


def parse_rating(text: str) -> float | None:
    """Stars from 1 to 5. A value outside that range, or on another scale, is unknown."""
    text = " ".join(text[:100].lower().split())
    if EXPONENT.fullmatch(text):
        text = repr(float(text))
    if text and not text.strip("★☆⭐\ufe0f* "):
        value = float(sum(map(text.count, "★⭐*")))
    elif (match := _RATING.fullmatch(text)) and match["scale"] in (None, "5"):
        value = _NUMBER_WORDS.get(match["value"]) or float(match["value"].replace(",", "."))
    else:
        return None
    return value if 1 <= value <= 5 else None


def bare_ids(ids: pa.Array) -> pa.Array:
    """`="007"` and `'007` are how people keep a spreadsheet from dropping the zeros."""
    return pc.replace_substring_regex(ids, r'^="(.*)"$|^\'(\d+)$', r"\1\2")


def first_name(text: str) -> str | None:
    """Metadata gives a category as a path and an author as an object: take the leading name."""
    if not text.startswith(("[", "{")):
        return text
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    while isinstance(value, list | dict):
        value = value.get("name") if isinstance(value, dict) else next(iter(value), None)
    return None if value is None else _whole_characters(str(value))


def first_listed(text: str) -> str:
    return text.partition(",")[0]


def with_decimal_point(text: str) -> str:
    return text.replace(",", ".") if re.fullmatch(r"-?\d+,\d+", text) else text


def parse_distinct(column: pa.Array, parse: Callable[[str], Any], result: pa.DataType) -> pa.Array:
    encoded = pc.dictionary_encode(column)
    parsed = pa.array([parse(text) for text in encoded.dictionary.to_pylist()], result)
    return parsed.take(encoded.indices)


def string_array(cells: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(cells, pa.string())
    except UnicodeEncodeError:
        return pa.array([cell and _whole_characters(cell) for cell in cells], pa.string())


def _whole_characters(text: str) -> str:
    # JSON can hold half an emoji, which UTF-8 cannot.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
