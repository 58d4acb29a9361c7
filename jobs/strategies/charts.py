"""The studies as charts."""

import io
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sasi_core.irony.names import STRATEGIES
from sasi_core.irony.studies import PANEL
from sasi_jobs.io import storage
from sasi_jobs.strategies import SHOWN

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#999999")
_LABEL_LENGTH = 30
_MIN_LABELLED_SHARE = 0.05


def write_charts(study: Mapping[str, Any], folder: str) -> list[str]:
    """A PNG file for each study that has data, named by its key. Returns their paths."""
    paths = []
    # Hearers' names are the user's text, in which "$" must not start a formula.
    with matplotlib.rc_context({"text.parse_math": False}):
        for name, figure in _figures(study):
            image = io.BytesIO()
            figure.savefig(image, format="png", dpi=150)
            paths.append(storage.join(folder, f"{name}.png"))
            storage.write_bytes(paths[-1], image.getvalue())
    return paths


def _figures(study: Mapping[str, Any]) -> Iterator[tuple[str, Figure]]:
    if pairs := study["distribution"]["pairs"]:
        title = f"Strategies in {pairs:,} pairs"
        yield "distribution", _bars(study["distribution"]["shares"], title, "Share of uses", "")
    for key, title in (
        ("by_hearer", "Strategies of the busiest hearers"),
        ("by_incongruity", "Strategies by the message's incongruity"),
        ("by_markers", "Strategies by irony markers in the message"),
        ("situations", "Strategies drawn by negative situations"),
    ):
        if study[key]:
            yield key, _stacks(dict(islice(study[key].items(), SHOWN)), title)
    if messages := study["agreement"]["messages"]:
        title = f"Agreement on {messages:,} messages with {PANEL} hearers"
        shares = study["agreement"]["shares"]
        yield "agreement", _bars(shares, title, "Share of messages", "Hearers with like strategies")


def _bars(shares: Mapping[str, float], title: str, xlabel: str, ylabel: str) -> Figure:
    figure = Figure(figsize=(7.5, 3.6), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(shares), list(shares.values()), color=_COLOURS[0])
    axes.bar_label(bars, [f"{share:.1%}" for share in shares.values()], padding=3)
    axes.set(title=title, xlabel=xlabel, ylabel=ylabel, xlim=(0, 1.15 * max(shares.values())))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _stacks(groups: Mapping[str, Any], title: str) -> Figure:
    figure = Figure(figsize=(7.5, 1.9 + 0.4 * len(groups)), layout="constrained")
    axes = figure.subplots()
    rows, left = np.arange(len(groups)), np.zeros(len(groups))
    for strategy, colour in zip(STRATEGIES, _COLOURS, strict=True):
        shares = np.array([group["shares"][strategy] for group in groups.values()])
        bars = axes.barh(rows, shares, left=left, color=colour, label=strategy)
        labels = [f"{100 * share:.0f}" if share >= _MIN_LABELLED_SHARE else "" for share in shares]
        ink = "white" if colour == _COLOURS[0] else "black"
        axes.bar_label(bars, labels, label_type="center", color=ink, fontsize=9)
        left = left + shares
    names = [f"{name[:_LABEL_LENGTH]} ({group['pairs']:,})" for name, group in groups.items()]
    axes.set_yticks(rows, names)
    axes.set(title=title, xlim=(0, 1), xlabel="Share of uses (number of pairs in brackets)")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure
