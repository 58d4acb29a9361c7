"""What changed since a day, with a quote for each product or group that rose."""

from typing import Any

from pyspark.sql import functions as F

from sasi_jobs.counts.days import DayRange
from sasi_jobs.counts.flagged import quotes_by
from sasi_jobs.report.corpus import Corpus


def figures(corpus: Corpus) -> dict[str, Any]:
    if not (changes := corpus.changes):
        return {"changes": None}
    later = corpus.flagged.where(DayRange(changes["after"]["from"]).holds())
    quotes: dict[str, dict] = {"family_id": {}, "group": {}}
    for key in quotes:
        if risen := [x[key] for x in changes["movers"] if x[key] and x["direction"] == "up"]:
            sentences = corpus.group(later) if corpus.group and key == "group" else later
            quotes[key] = quotes_by(sentences.where(F.col(key).isin(risen)), key, 1)
    movers = [
        mover | {"quotes": [x for key in quotes for x in quotes[key].get(mover[key], [])]}
        for mover in corpus.titled(changes["movers"])
    ]
    return {"changes": changes | {"movers": movers}}
