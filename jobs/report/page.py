"""One HTML file that needs nothing else. Jinja escapes all but our own SVG."""

import hashlib
import math
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sasi_jobs.report import sections, wording
from sasi_jobs.report.corpus import Corpus

MAX_BYTES = 9_000_000
MAX_DOTS = 400
# On a page that would be too large, only so many rows' quotes open to their reviews.
FEW_ROWS = 100
_WORDING = ("money", "change", "plural", "one_line", "printable", "percent", "points")


@dataclass(frozen=True)
class Page:
    corpus: Corpus
    document: dict[str, Any]
    # The families that it lists, each with its `anchor`.
    rows: list[dict[str, Any]]
    is_brief: bool


def render_page(
    corpus: Corpus, document: dict[str, Any], rows: list[dict[str, Any]]
) -> tuple[bytes, list[str]]:
    """The page, and its notes on what it leaves out."""
    rows, is_brief = [row | {"anchor": _anchor(row["family_id"])} for row in rows], False
    while True:
        notes = document["left_out"] + _left_out(len(rows), corpus.totals["families"], is_brief)
        html = _html(Page(corpus, document | {"left_out": notes}, rows, is_brief)).encode()
        # Lengths are capped, but escapes and wide characters can multiply them.
        if len(html) <= MAX_BYTES or not rows:
            return html, notes
        rows, is_brief = rows[: len(rows) * 2 // 3] if is_brief else rows, True


def _anchor(family_id: str) -> str:
    """The same in every night's report, so that a link to a product lasts."""
    return f"p-{hashlib.sha256(family_id.encode()).hexdigest()[:10]}"


def _html(page: Page) -> str:
    environment = _environment()
    shared = page.document | {
        "rows": page.rows,
        "anchors": {row["family_id"]: row["anchor"] for row in page.rows},
        "scope": page.corpus.selection.describe(),
        "factor": page.corpus.correction.factor["value"],
        "is_brief": page.is_brief,
        "few_rows": FEW_ROWS,
        "parts": environment.get_template("parts.html").module,
    }
    bodies = {}
    for name, module in sections.modules().items():
        own = module.view(page) if hasattr(module, "view") else {}
        bodies[name] = Markup(environment.get_template(f"{name}.html").render(shared | own).strip())
    menu = {name: link for name, link in sections.SECTIONS.items() if link and bodies[name]}
    return environment.get_template("page.html").render(shared, menu=menu, bodies=bodies.values())


def _left_out(listed: int, families: int, is_brief: bool) -> list[str]:
    notes = []
    if is_brief:
        notes.append(f"Only the quotes of the first {FEW_ROWS} families open to their reviews.")
    if listed < families:
        notes.append(
            f"The table leaves out {families - listed:,} of the {families:,} families: it keeps "
            "those that rank highest, then those with the most reviews. All products are in "
            "sasi export --table products, or in the _products folder of sasi score."
        )
    if families > MAX_DOTS:
        notes.append(f"Charts have a dot for only the table's {MAX_DOTS} most reviewed families.")
    return notes


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("sasi_jobs.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        {name: getattr(wording, name) for name in _WORDING},
        number=lambda value, form=",": "-" if value is None else format(value, form),
        log=math.log,
    )
    return environment
