"""The products whose sentiment sarcasm distorts most."""

from typing import Any

from sasi_jobs.report.corpus import Corpus


def figures(corpus: Corpus) -> dict[str, Any]:
    return {"distorted": corpus.choice.distorted}
