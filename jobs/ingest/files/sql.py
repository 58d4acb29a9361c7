"""Pieces of SQL that hold the users' names and values safely."""

import re
from collections import defaultdict
from collections.abc import Sequence

from sasi_jobs.ingest.values.cells import FLOAT_ID, WORDS_FOR_NOTHING

# A pattern, because the first `lower` of a Spark 4 spends seconds on tabling all of Unicode.
_NOTHING = rf"(?i)\A(?:{'|'.join(map(re.escape, WORDS_FOR_NOTHING))})\z"


def literal(text: str) -> str:
    """Any text as an SQL string, with nothing to escape."""
    return f"cast(X'{text.encode(errors='replace').hex()}' AS string)"


def known_word(column: str) -> str:
    """An id or a name, trimmed, and null where it only says that there is none."""
    return f"CASE WHEN trim({column}) NOT RLIKE r'{_NOTHING}' THEN trim({column}) END"


def whole_id(column: str) -> str:
    """`17.0` is `17`."""
    whole = f"regexp_replace({column}, r'{FLOAT_ID}', '$1')"
    return f"if(right({column}, 2) IN ('.0', ',0'), {whole}, {column})"


def by_source(values: Sequence[str]) -> str:
    """The value of a row's own source. Thousands of files have only a few different ones."""
    numbers: dict[str, list[str]] = defaultdict(list)
    for number, value in enumerate(values):
        numbers[value].append(str(number))
    if len(numbers) < 2:
        return next(iter(numbers), "string(null)")
    cases = (f"WHEN source_number IN ({', '.join(own)}) THEN {x}" for x, own in numbers.items())
    return f"CASE {' '.join(cases)} END"
