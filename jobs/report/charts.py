"""The report's charts, as inline SVG. No text of the user's is ever drawn into them."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates, rc_context, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sasi_jobs.report.wording import percent

# Stand-ins, swapped for the page's CSS variables so that charts follow its light or dark theme.
INK, GRID, DOT, ACCENT = "#000001", "#000002", "#000003", "#000004"
_VARIABLES = {INK: "--muted", GRID: "--line", DOT: "--dot", ACCENT: "--accent"}

MAX_GROUPS = 6
MONTHS_POOLED = 7
_AXES = {"price": "Price", "hype": "Number of reviews", "mean_rating": "Mean stars"}
_SHARE = "Reviews with sarcasm"


@dataclass(frozen=True)
class Chart:
    """`svg` is empty when there is nothing to draw, and the caption then says so."""

    title: str
    caption: str
    svg: str = ""


def against(
    column: str, studied: pd.DataFrame, dots: pd.DataFrame, unpriced: pd.DataFrame | None = None
) -> str:
    """Expected over usual sarcastic reviews against a column of the families.

    The line pools all `studied` families in groups. `dots` are those drawn one by one, each with
    the `anchor` of its row in the table. `unpriced` are pooled into a level of their own.
    """
    axes = _axes(_AXES[column], "Sarcasm, against the usual")
    studied, dots = (f[f[column].notna() & (f["usual"] > 0)] for f in (studied, dots))
    line = _pooled(studied, column)
    ratio = dots["observed"] / dots["usual"]
    # A few tiny families would otherwise flatten all the rest; they sit on the top edge.
    top = max(2.0, 1.2 * line["ratio"].max(), 1.1 * ratio.quantile(0.96) if len(dots) else 0)
    size = 8 + 110 * np.sqrt(dots["reviews"] / studied["reviews"].max())
    urls = [f"#{anchor}" for anchor in dots["anchor"]]
    _dots(axes, dots[column], ratio.clip(upper=top), size).set_urls(urls)
    axes.axhline(1, color=INK, linewidth=0.8)
    if unpriced is not None and unpriced["usual"].sum() > 0:
        level = unpriced["observed"].sum() / unpriced["usual"].sum()
        axes.axhline(min(level, top), color=ACCENT, linewidth=1.2, linestyle=(0, (3, 3)))
    axes.plot(line["x"], line["ratio"], "o-", color=ACCENT, linewidth=2, markersize=4.5, zorder=4)
    axes.set_ylim(0, top)
    axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}×"))
    if column != "mean_rating":
        _log_x(axes, studied[column])
    return _svg(axes, column)


def shares(name: str, labels: Sequence[str], values: Sequence[float]) -> str:
    """Labelled bars, over an axis of that `name`."""
    axes = _axes(name, _SHARE)
    places = range(len(labels))
    crowded = len(labels) > 7
    bars = axes.bar(places, values, width=0.72, color=ACCENT, zorder=2)
    texts = [f"{value:.0%}" if crowded else percent(value) for value in values]
    axes.bar_label(bars, texts, color=INK, fontsize=8.5 if crowded else 9.5, padding=2)
    axes.set_xticks(places, labels, rotation=45 if crowded else 0)
    axes.set_ylim(0, 1.15 * max(values) or 1)
    axes.set_yticks([])
    return _svg(axes, name)


def by_month(rows: list[dict[str, Any]], values: Sequence[float]) -> str:
    """A dot for each month's share, and a line that pools months."""
    axes = _axes("Month of the review", _SHARE)
    months: list[date] = [row["month"] for row in rows]
    share, reviews = np.array(values), np.array([row["reviews"] for row in rows])
    number = np.array([12 * month.year + month.month for month in months])
    near = np.abs(number[:, None] - number) <= MONTHS_POOLED // 2
    pooled = (near @ (share * reviews)) / (near @ reviews)
    top = max(1.3 * np.quantile(pooled, 0.95), 1.1 * np.quantile(share, 0.95)) or 0.01
    days = dates.date2num(months)
    _dots(axes, days, np.minimum(share, top), 6 + 40 * np.sqrt(reviews / reviews.max()))
    axes.plot(days, np.minimum(pooled, top), color=ACCENT, linewidth=2, zorder=4)
    axes.set_ylim(0, top)
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    # Ticks by hand: a placeholder date in year 1 or 9999 is beyond matplotlib's date axes.
    ticks = _month_ticks(int(number.min()) - 1, int(number.max()) - 1)
    axes.set_xticks(dates.date2num(list(ticks)), list(ticks.values()))
    return _svg(axes, "month")


def _month_ticks(first: int, last: int) -> dict[date, str]:
    """At most six round months, numbered from January of year 0, with their labels."""
    steps = (1, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 500, 2000)))
    step = next(step for step in steps if (last - first) // step < (5 if step < 12 else 6))
    days = [date(n // 12, n % 12 + 1, 1) for n in range(first + -first % step, last + 1, step)]
    return {day: f"{day:%b %Y}" if step < 12 else str(day.year) for day in days}


def _pooled(families: pd.DataFrame, column: str) -> pd.DataFrame:
    """Groups of neighbours with equally many families; equal values stay together."""
    count = int(np.clip(len(families) // 6, 1, MAX_GROUPS))
    group = (families[column].rank(method="min") - 1) * count // len(families)
    groups = families.groupby(group)
    ratio = groups["observed"].sum() / groups["usual"].sum()
    return pd.DataFrame({"x": groups[column].median(), "ratio": ratio})


def _dots(axes: Axes, x: Any, y: Any, size: Any) -> Any:
    return axes.scatter(x, y, size, color=DOT, alpha=0.5, linewidths=0, clip_on=False, zorder=3)


def _log_x(axes: Axes, values: pd.Series) -> None:
    decades = np.log10(values.max() / values.min())
    if decades > 0.7:
        axes.set_xscale("log")
        multiples = (1, 2, 5) if decades < 2 else (1, 3) if decades < 3.5 else (1,)
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=multiples, numticks=8))
        axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(4.0, 3.1), layout="constrained").add_subplot()
    axes.set_xlabel(across, color=INK, fontsize=10)
    axes.set_ylabel(up, color=INK, fontsize=10)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(GRID)
    axes.grid(axis="y", color=GRID, linewidth=0.7)
    axes.set_axisbelow(True)
    axes.tick_params(length=0, labelsize=9.5, labelcolor=INK, pad=5)
    axes.locator_params(nbins=5)
    return axes


def _svg(axes: Axes, name: str) -> str:
    buffer = io.StringIO()
    # Text stays text, and ids repeat from run to run.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": name}):
        axes.figure.savefig(buffer, format="svg", transparent=True)  # type: ignore[union-attr]
    svg = buffer.getvalue()
    body = svg[svg.index("</metadata>") + len("</metadata>") :]
    body = re.sub(r'(?<=<g) id="[^"]*"| target="_blank"|font-family: [^;"]*;?', "", body)
    body = re.sub(r"<style.*?</style>", "", body, flags=re.DOTALL)
    body = re.sub(r"\s+", " ", re.sub(r"(\.\d\d)\d{4}\b", r"\1", body))
    for colour, variable in _VARIABLES.items():
        body = body.replace(colour, f"var({variable})")
    width, height = 72 * axes.figure.get_size_inches()  # type: ignore[union-attr]
    # The caption says what a chart shows, and the table repeats its links.
    body = body.replace("<a ", '<a tabindex="-1" ')
    return f'<svg viewBox="0 0 {width:g} {height:g}" aria-hidden="true">{body}'
