"""A night that brings the very files of the night before, and so need not read them."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from sasi_core.errors import InputError
from sasi_jobs.ingest.files.listing import is_local_files, local_files
from sasi_jobs.io import storage
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.turns import turn
from sasi_jobs.results import RunResult
from sasi_jobs.settings.inputs import InputSettings

# What the last night's input was, and what reading it again would report.
FILE = "_taken.json"


def fingerprint(lake: Lake, reviews: Any, products: Any, *choices: object) -> str | None:
    """Of the files' names and bytes, and of all that decides how they are taken. None unless they
    are plain local files."""
    if not isinstance(reviews, list) or not isinstance(products, str | None):
        return None
    groups = (reviews, [products], [lake.settings.source])
    paths = [(number, path) for number, own in enumerate(groups) for path in own if path]
    if not all(is_local_files(path) for _, path in paths):
        return None
    asked = lake.settings.model_dump(include=set(InputSettings.model_fields))
    digest = hashlib.sha256(json.dumps([version("sasi"), asked, choices]).encode())
    try:
        for number, file in ((n, file) for n, path in paths for file in local_files(path)):
            with Path(file.location).open("rb") as content:
                own = hashlib.file_digest(content, "sha256").digest()
            digest.update(repr((number, file.name, own)).encode())
    except (InputError, OSError):  # Reading will say what is wrong.
        return None
    return digest.hexdigest()


def repeated(job: Job, taken: str | None) -> RunResult | None:
    """Records the job, if the lake's last one took this input whole."""
    try:
        last = json.loads(storage.read_bytes(storage.join(job.lake.uri, FILE))) if taken else {}
    except (OSError, ValueError):
        return None
    if not taken or last.get("fingerprint") != taken:
        return None
    with turn(job):
        if job.history.last.stamp != last["stamp"] or not job.history.is_settled:
            return None
        job.counts |= last["night"]["counts"]
        digest = {"new_reviews": 0, "flagged_reviews": 0, "moved": [], "quotes": []}
        night = cast(RunResult, last["night"] | job.finish() | {"bursts": [], "digest": digest})
        remember(job, taken, night)
    return night


def remember(job: Job, taken: str, night: RunResult) -> None:
    counts = night["counts"]
    unchanged = counts["new"] + counts["edited"] + counts["unchanged"]
    again = dict.fromkeys(("new", "edited", "removed", "products_changed"), 0) | {
        "unchanged": unchanged
    }
    same = ("layouts", "top_products", "products", "left_due", "min_reviews")
    kept = {name: cast(dict, night)[name] for name in same} | {"counts": counts | again}
    record = {"fingerprint": taken, "stamp": job.stamp, "night": kept}
    storage.write_bytes(storage.join(job.lake.uri, FILE), json.dumps(record).encode())
