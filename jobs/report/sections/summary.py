"""The first screen: the one share, the worst product and the main complaint."""

from typing import Any

from sasi_jobs.report import accuracy
from sasi_jobs.report.comparing import with_corrected
from sasi_jobs.report.corpus import Corpus

_SUMMED = (
    *("reviews", "sarcastic_reviews", "expected_sarcastic_reviews", "text_flagged"),
    *("sentences", "sarcastic_sentences", "expected_sarcastic_sentences"),
)


def figures(corpus: Corpus) -> dict[str, Any]:
    sums, totals = {name: corpus.cells[name].sum().item() for name in _SUMMED}, dict(corpus.totals)
    correction, days, ids = corpus.correction, corpus.selection.days, totals.pop("scoring_ids")
    share = correction.share(sums["expected_sarcastic_reviews"], sums["reviews"])
    totals |= sums | {
        "sarcastic_share": share | {"basis": correction.basis},
        "rate": sums["sarcastic_reviews"] / sums["reviews"],
    }
    return {
        "selection": {
            "categories": list(corpus.selection.categories),
            "from": days.start,
            "to": days.end,
        },
        "totals": with_corrected(totals, corpus),
        "audit": corpus.audit and corpus.audit | {"is_stale": bool(corpus.why_audit_is_stale)},
        "correction": correction.factor if correction.basis == "audit" else None,
        "scoring_ids": ids,
        "models": accuracy.describe_models(ids, corpus.scorings),
        "warnings": _warnings(corpus),
    }


def _warnings(corpus: Corpus) -> list[str]:
    found, ids = [], corpus.totals["scoring_ids"]
    if len(ids) > 1:
        found.append(
            f"These scores come from {len(ids)} different models or scoring settings, so a "
            "difference between products or months may be the models'. Run sasi backfill to score "
            "them all alike."
        )
    if cause := corpus.why_audit_is_stale:
        found.append(
            f"The audit is stale and corrects nothing: {cause}. "
            "Draw a new one with sasi label --audit."
        )
    if corpus.totals["other_language_reviews"] and any(
        corpus.scorings[x].get("judge") for x in ids
    ):
        found.append(
            "Some reviews in other languages still wait for the judge. It reads bad ones first, so "
            "the share may be too high until it has read them all."
        )
    return found
