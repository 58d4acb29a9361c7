"""A report's main figures, for the terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sasi_jobs.report import wording
from sasi_jobs.runtime import progress


def render_report(console: Console, document: dict[str, Any]) -> None:
    totals = document["totals"]
    reviews = wording.plural(totals["reviews"], "distinct review")
    families = wording.plural(totals["families"], "product family", "product families")
    console.print(
        f"{totals['sarcastic_reviews']:,} of {reviews} flagged ({totals['rate']:.1%}), "
        f"in {families}.\n"
    )
    leading = [row for row in document["top_products"] if row["sarcastic_reviews"]]
    render_top_products(console, leading[:5])
    _render_findings(console, document)
    for warning in document["warnings"]:
        progress.warn(warning)
    console.print(f"\nReport: {document['report']}", soft_wrap=True)


def render_top_products(console: Console, rows: list[dict[str, Any]]) -> None:
    """Print the rows of `top_products`; nothing when there are none."""
    if not rows:
        return
    table = Table(
        title="Most sarcastic products, allowing for review length",
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    table.add_column("Product", max_width=52)
    for heading in ("Reviews", "Stars", "Price", "Sarcastic", "Rate", "Expected"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(
            Text(wording.one_line(row["product_title"] or row["family_id"], 50)),
            f"{row['reviews']:,}",
            "-" if row["mean_rating"] is None else f"{row['mean_rating']:.2f}",
            Text(wording.one_line(wording.money(row["price"], row["currency"]), 20)),
            f"{row['sarcastic_reviews']:,}",
            f"{row['rate']:.1%}",
            f"{row['expected_rate']:.1%}",
        )
    console.print(table)


def _render_findings(console: Console, document: dict[str, Any]) -> None:
    """Print the answers in the figures that `write_report` returns."""
    if document["not_fitted"]:
        console.print(Text(document["not_fitted"]))
        return
    for finding in document["findings"]:
        answer = wording.one_line(f"{finding['headline']}. {finding['text']}", 500)
        console.print(Text.assemble((f"{finding['topic'].capitalize()}: ", "bold"), answer))
