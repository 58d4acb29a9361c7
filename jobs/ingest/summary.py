"""What every job says about its input."""

from dataclasses import asdict
from typing import Any

from rich.console import Console

from sasi_jobs.ingest.reading import Inputs


def input_summary(inputs: Inputs) -> dict[str, Any]:
    return {
        "layouts": inputs.layouts,
        "counts": asdict(inputs.counts),
        "products": asdict(inputs.product_totals),
    }


def render_inputs(console: Console, summary: dict[str, Any]) -> None:
    for layout in summary["layouts"]:
        # File and column names are the user's text, and must not drive the terminal.
        console.print("".join(c if c.isprintable() else " " for c in layout), soft_wrap=True)
    counts, products = summary["counts"], summary["products"]
    if counts["read"]:
        console.print(
            f"Rows:      {counts['read']:,} read = {counts['kept']:,} kept + "
            f"{counts['duplicate']:,} duplicate + {counts['rejected']:,} rejected"
        )
    console.print(products_line(products))


def products_line(products: dict[str, int]) -> str:
    line = f"Products:  {products['count']:,}"
    if products["count"]:
        share = products["priced"] / products["count"]
        line += f", of which {products['priced']:,} ({share:.0%}) have a price"
    if products["rejected"]:
        line += f"; rows rejected from the products file: {products['rejected']:,}"
    return line
