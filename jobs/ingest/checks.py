"""What stops a job before it writes anything, and what it only warns about."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from sasi_core.errors import InputError
from sasi_jobs.errors import NoReviewsError
from sasi_jobs.ingest.fields.headers import Matcher, no_such_column
from sasi_jobs.ingest.fields.layouts import PRODUCT_ROLES, REVIEW_ROLES
from sasi_jobs.ingest.sources.recognition import Source
from sasi_jobs.runtime import progress

_ROLES = {role: () for role in REVIEW_ROLES | PRODUCT_ROLES if role != "product_author"}
_FAILED_READ = re.compile(r"\[FAILED_READ_FILE[.\w]*\] [^\n]*? file (\S+?)\.?\s")

_WARNINGS = {
    "conflict": "Rows set aside with the rejected ones because a review with other content has "
    "the same id: {:,}. If they are different reviews, name another column with --column "
    "review_id=NAME; if they are edits, add an updated_at column.",
    "unread_ratings": "Ratings left unknown because they are not from 1 to 5: {:,}.",
    "unread_dates": "Dates left unknown because they could not be read: {:,}.",
}


def check_roles(columns: Mapping[str, str]) -> None:
    for role in sorted(columns.keys() - _ROLES.keys()):
        raise InputError(f"--column {role}=…: no such role. The roles are {', '.join(_ROLES)}.")


def check_columns_exist(columns: Mapping[str, str], sources: Sequence[Source]) -> None:
    """Files may differ, so a named column need only be in one of them."""
    matcher = Matcher(_ROLES, (), columns)
    found = {role for source in sources for role in matcher.chosen(source.names)}
    for role in sorted(columns.keys() - found) if sources else ():
        raise no_such_column(sources[0].name, role, columns[role], sources[0].names)


@contextmanager
def unreadable_files_reported() -> Iterator[None]:
    """Damage inside a file that Spark reads shows only once a task reaches it."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        if failed := _FAILED_READ.search(str(error)):
            raise InputError(
                f"{unquote(failed[1])}: the file is damaged, or changed while it was read."
            ) from error
        raise


def check_totals(
    totals: Mapping[str, Any],
    reviews: DataFrame,
    listed: DataFrame | None,
    sources: Sequence[Source],
    max_rejected: float,
) -> None:
    read = sum(totals[name] for name in ("kept", "duplicate", "conflict", "unusable"))
    if sources and not read:
        raise NoReviewsError(
            f"{sources[0].name}: the input is empty; it has columns but no reviews."
        )
    _check_share(reviews, totals["unusable"], read, max_rejected)
    if listed is not None:
        _check_share(listed, totals["unusable_product_rows"], totals["product_rows"], max_rejected)
    for name, text in _WARNINGS.items():
        if totals[name]:
            progress.warn(text.format(totals[name]))


def _check_share(rows: DataFrame, rejected: int, read: int, limit: float) -> None:
    if not rejected or rejected / read <= limit:
        return
    reasons = (
        rows.where("reason IS NOT NULL")
        .groupBy("reason")
        .agg(expr("count(*) AS rows"), expr("min(struct(source, line)) AS first"))
        .orderBy(expr("rows").desc(), "reason")
        .collect()
    )
    lines = [
        f"\n  {rows:,} × {reason}, first in {source}{f', line {line}' if line else ''}"
        for reason, rows, (source, line) in reasons
    ]
    raise InputError(
        f"{rejected:,} of {read:,} rows ({rejected / read:.1%}) were rejected, and the limit is "
        f"{limit * 100:g}%. Mend the input or raise --max-rejected.{''.join(lines)}"
    )
