"""The studies as tables for a person."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from sasi_core.irony.names import STRATEGIES
from sasi_core.irony.studies import PANEL
from sasi_jobs.strategies import SHOWN

SHORT_NAMES = dict(
    zip(STRATEGIES, ("antonym", "negation", "weakened", "question", "wish", "phrasal"), strict=True)
)


def render_study(console: Console, study: Mapping[str, Any]) -> None:
    console.print(
        f"Pairs: {study['pairs']:,}. Messages: {study['messages']:,}. "
        f"Plain copies or blanks, which have no strategy: {study['unchanged']:,}."
    )
    if study["accuracy"]:
        _show(
            console,
            "Against the gold labels, % (the paper's Table 3)",
            _accuracy(study["accuracy"]),
        )
    if study["distribution"]["pairs"]:
        _show(console, "Strategies (Table 4)", _distribution(study["distribution"]))
    predicted = study["incongruity_predicted"]
    note = f"; predicted for {predicted:,} of the pairs" if predicted else ""
    for key, heading, title in (
        ("by_hearer", "Hearer", "By hearer, %"),
        ("by_incongruity", "Incongruity", f"By incongruity, % (Table 5{note})"),
        ("by_markers", "Markers", "By irony markers, % (Table 5)"),
        ("situations", "Situation", "By negative situation, %"),
    ):
        if groups := study[key]:
            cut = f" (the {SHOWN} largest of {len(groups):,})" if len(groups) > SHOWN else ""
            _show(console, title + cut, _groups(heading, groups))
    if messages := study["agreement"]["messages"]:
        title = f"Agreement on the {messages:,} messages with {PANEL} hearers (Figure 1)"
        _show(console, title, _agreement(study["agreement"]))


def _show(console: Console, title: str, table: Table) -> None:
    console.print(f"\n{title}", style="bold")
    console.print(table)


def _table(first: str, *others: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column(first, overflow="fold")
    for heading in others:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _accuracy(accuracy: Mapping[str, Any]) -> Table:
    table = _table("Strategy", "Gold", "Precision", "Recall", "F1", "95% interval")
    for name, row in accuracy.items():
        values = [_percent(row[metric]["value"]) for metric in ("precision", "recall", "f1")]
        low, high = row["f1"]["low"], row["f1"]["high"]
        interval = "-" if low is None else f"{_percent(low)} to {_percent(high)}"
        table.add_row(name, f"{row['gold']:,}", *values, interval)
    return table


def _distribution(distribution: Mapping[str, Any]) -> Table:
    table = _table("Strategy", "Pairs", "%")
    for name, count in distribution["counts"].items():
        table.add_row(name, f"{count:,}", _percent(distribution["shares"][name]))
    return table


def _groups(heading: str, groups: Mapping[str, Any]) -> Table:
    table = _table(heading, "Pairs", *SHORT_NAMES.values())
    for name, group in islice(groups.items(), SHOWN):
        table.add_row(name, f"{group['pairs']:,}", *map(_percent, group["shares"].values()))
    return table


def _agreement(agreement: Mapping[str, Any]) -> Table:
    table = _table("Hearers alike", "% of messages")
    for split, share in agreement["shares"].items():
        table.add_row(split, _percent(share))
    return table


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"
