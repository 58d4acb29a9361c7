"""The first paper's Table 4 for the terminal: the products that draw most sarcasm."""

from typing import Any

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sasi_jobs.analytics import wording

COLUMNS = (
    "product_id",
    "family_id",
    "product_title",
    "reviews",
    "mean_rating",
    "price",
    "currency",
    "sarcastic_sentences",
    "sarcastic_reviews",
    "rate",
    "expected_rate",
    "excess",
)


def top_products(counts: DataFrame, limit: int = 5) -> list[dict[str, Any]]:
    """The products with most excess. A family is stood for by its most reviewed variant."""
    by_size = Window.partitionBy("family_id").orderBy(F.desc("reviews"), "product_id")
    placed = counts.select(*COLUMNS).withColumn("place", F.row_number().over(by_size))
    is_candidate = F.col("product_id").isNotNull() & (F.col("sarcastic_reviews") > 0)
    # Rounded, so that the order of a floating-point sum breaks no tie.
    ranking = (F.round("excess", 12).desc(), F.desc("reviews"), F.asc("family_id"))
    leading = placed.where((F.col("place") == 1) & is_candidate).orderBy(*ranking)
    return [row.asDict() for row in leading.select(*COLUMNS).limit(limit).collect()]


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


def render_findings(console: Console, document: dict[str, Any]) -> None:
    """Print the answers in the figures that `write_report` returns."""
    if document["not_fitted"]:
        console.print(Text(document["not_fitted"]))
        return
    for finding in document["findings"]:
        answer = wording.one_line(f"{finding['headline']}. {finding['text']}", 500)
        console.print(Text.assemble((f"{finding['topic'].capitalize()}: ", "bold"), answer))
