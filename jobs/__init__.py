"""The Spark jobs and the command line.

The exports load on first use, so that `sasi --help` and `sasi explain` never import Spark.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sasi_jobs.lake.backfilling import backfill
    from sasi_jobs.lake.nightly import run
    from sasi_jobs.scoring.transform import score_reviews
    from sasi_jobs.settings import Settings

__all__ = ["Settings", "backfill", "run", "score_reviews"]

_HOMES = {
    "Settings": "settings",
    "backfill": "lake.backfilling",
    "run": "lake.nightly",
    "score_reviews": "scoring.transform",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
