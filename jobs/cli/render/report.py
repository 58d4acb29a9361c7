"""A report's main figures, for the terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sasi_jobs.report import wording
from sasi_jobs.runtime import progress

_SHARES = ("expected_sarcastic_reviews", "usual_sarcastic_reviews")


def render_report(console: Console, document: dict[str, Any]) -> None:
    totals = document["totals"]
    reviews = wording.plural(totals["reviews"], "distinct review")
    families = wording.plural(totals["families"], "product family", "product families")
    share = {
        name: wording.percent(totals["sarcastic_share"][name]) for name in ("value", "low", "high")
    }
    basis = "by the audit" if document["correction"] else "with no audit"
    line = "About {value} of reviews hold sarcasm ({low} to {high}, ".format(**share)
    console.print(f"{line}{basis}).", style="bold")
    console.print(f"Of {reviews} in {families}, {totals['sarcastic_reviews']:,} are flagged.")
    if others := totals["other_language_reviews"]:
        console.print(f"Left out: {wording.plural(others, 'review')} not in English.")
    console.print()
    factor = (document["correction"] or {"value": 1})["value"]
    render_top_products(console, document["top_products"][:5], factor)
    if document["not_ranked"]:
        console.print(f"{document['not_ranked']}\n")
    if groups := document["roll_up"]:
        _render_groups(console, groups, document["min_reviews"], factor)
    if topics := document["topics"]:
        named = (f"{wording.one_line(t['topic'], 40)} ({t['sentences']:,})" for t in topics[:10])
        console.print(Text.assemble(("Topics: ", "bold"), ", ".join(named), "\n"))
    if document["changes"]:
        _render_changes(console, document["changes"])
    _render_findings(console, document)
    for warning in document["warnings"]:
        progress.warn(warning)
    console.print(f"\nReport: {document['report']}", soft_wrap=True)


def render_top_products(console: Console, rows: list[dict[str, Any]], factor: float = 1) -> None:
    """Print the rows of `top_products`; nothing when there are none. `factor` is an audit's."""
    named = [(row["product_title"] or row["family_id"], row) for row in rows]
    _render_ranking(
        console, "Most sarcasm, against reviews with the same stars", "Product", named, factor
    )


def _render_ranking(
    console: Console,
    title: str,
    heading: str,
    rows: list[tuple[str, dict[str, Any]]],
    factor: float,
) -> None:
    if not rows:
        return
    table = Table(
        title=title,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    table.add_column(Text(heading), max_width=52)
    for name in ("Reviews", "Stars", "Flagged", "Share", "Same stars", "Gap"):
        table.add_column(name, justify="right", no_wrap=True)
    for name, row in rows:
        table.add_row(
            Text(wording.one_line(name, 50)),
            f"{row['reviews']:,}",
            "-" if row["mean_rating"] is None else f"{row['mean_rating']:.2f}",
            f"{row['sarcastic_reviews']:,}",
            *(wording.percent(min(factor * row[name] / row["reviews"], 1)) for name in _SHARES),
            wording.points(factor * row["estimated_excess"]),
        )
    console.print(table)


def _render_groups(
    console: Console, roll_up: dict[str, Any], min_reviews: int, factor: float
) -> None:
    column = wording.one_line(roll_up["by"], 40)
    ranked = [(row["value"], row) for row in roll_up["groups"] if row["is_ranked"]]
    _render_ranking(console, "The same for groups", column, ranked[:5], factor)
    if not ranked:
        console.print(Text(f"No {column} has {min_reviews:,} reviews, so none is ranked.\n"))


def _render_changes(console: Console, changes: dict[str, Any]) -> None:
    heading = "Since {from}, against {0} to {1}: ".format(
        changes["before"]["from"], changes["before"]["to"], **changes["after"]
    )
    found = f"{changes['moved']:,} of the {changes['comparisons']:,} with enough reviews moved."
    console.print(Text.assemble((heading, "bold"), found))
    for mover in changes["movers"][:5]:
        name = mover["product_title"] or mover["family_id"] or mover["group"]
        console.print(Text(f"  {mover['direction'].capitalize():<5}{describe_change(name, mover)}"))
    console.print()


def describe_change(name: str, change: dict[str, Any]) -> str:
    """One line on a mover or a burst."""
    before, after = change["before"], change["after"]
    line = (
        f"{wording.one_line(name, 50)}: {after['sarcastic_reviews']:,} of "
        f"{wording.plural(after['reviews'], 'review')} flagged"
    )
    if not before["reviews"]:
        return f"{line}, with no earlier review."
    return f"{line}, against {before['sarcastic_reviews']:,} of {before['reviews']:,} before."


def _render_findings(console: Console, document: dict[str, Any]) -> None:
    """Print the answers in the figures that `write_report` returns."""
    if document["not_fitted"]:
        console.print(Text(document["not_fitted"]))
        return
    for finding in document["findings"]:
        answer = wording.one_line(f"{finding['headline']}. {finding['text']}", 500)
        console.print(Text.assemble((f"{finding['topic'].capitalize()}: ", "bold"), answer))
