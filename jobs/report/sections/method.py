"""How the figures were made, and what they leave out."""

from typing import Any

from sasi_jobs.report.corpus import Corpus
from sasi_jobs.report.wording import plural


def figures(corpus: Corpus) -> dict[str, Any]:
    notes, totals, cells = [], corpus.totals, corpus.cells
    if others := totals["other_language_reviews"]:
        subject = plural(others, "review is", "reviews are")
        notes.append(f"{subject} not in English: not scored, and in no figure here.")
    if len(corpus.choice.studied) < totals["families"]:
        notes.append(
            "The statistics and the charts of price and hype rest on a random sample of "
            f"{len(corpus.choice.studied):,} of the {totals['families']:,} families."
        )
    lacking = {
        "product": (totals["reviews_without_product"], "the table or the statistics"),
        "date": (cells["reviews"][cells["month"].isna()].sum(), "the chart by month"),
        "rating": (cells["reviews"][cells["stars"].isna()].sum(), "the chart by stars"),
    }
    if interpreted := totals["interpreted_reviews"]:
        lacking["interpretation"] = (cells["reviews"].sum() - interpreted, "the sentiment")
    for what, (count, place) in lacking.items():
        if count:
            subject = plural(int(count), "review has", "reviews have")
            notes.append(f"{subject} no {what}: counted in the totals, but not in {place}.")
    return {"left_out": notes}
