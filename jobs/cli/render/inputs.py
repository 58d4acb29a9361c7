"""What every job says about its input and its scores."""

import re

from rich.console import Console

from sasi_jobs.report.wording import plural
from sasi_jobs.results import InputSummary, JudgeCounts, ModelSummary, Scored

_FATES = ("kept", "new", "edited", "unchanged", "duplicate", "rejected")


def render_inputs(console: Console, summary: InputSummary) -> None:
    for layout in summary["layouts"]:
        # File and column names are the user's text, and must not drive the terminal.
        shown = "".join(c if c.isprintable() else " " for c in layout)
        console.print(
            re.sub("; (site wording|attributes|left): ", r"\n  \1: ", shown), soft_wrap=True
        )
    counts, products = summary["counts"], summary["products"]
    if counts["read"]:
        fates = " + ".join(f"{counts[fate]:,} {fate}" for fate in _FATES if fate in counts)
        if stars_only := counts.get("stars_only"):
            fates += f" + {stars_only:,} with stars only"
        console.print(f"Rows:      {counts['read']:,} read = {fates}", soft_wrap=True)
    line = f"Products:  {products['count']:,}"
    if products["count"]:
        share = products["priced"] / products["count"]
        line += f", of which {products['priced']:,} ({share:.0%}) have a price"
    if products["rejected"]:
        line += f"; rows rejected from the products file: {products['rejected']:,}"
    if counts.get("products_changed"):
        line += f"; {counts['products_changed']:,} new or changed"
    console.print(line, soft_wrap=True)


def has_rejects(summary: InputSummary) -> bool:
    return bool(summary["counts"]["rejected"] or summary["products"]["rejected"])


def render_scored(
    console: Console, scored: Scored, model: ModelSummary | None, wordless: int = 0
) -> None:
    line = "Scored:    0 reviews"
    if model and scored["reviews"]:
        sizes = (
            f"{plural(scored['sentences'], 'sentence')} in {plural(scored['reviews'], 'review')}"
        )
        line = f"Scored:    {sizes}, with {model_name(model)}"
    console.print(line + f"; {wordless:,} more held no sentence" * bool(wordless), soft_wrap=True)
    if foreign := scored.get("other_language_reviews"):
        console.print(f"Left out:  {plural(foreign, 'review')} in other languages than English")
    if not scored["sentences"]:
        return
    line = f"Flagged:   {plural(scored['sarcastic_sentences'], 'sentence')}"
    if (reviews := scored.get("sarcastic_reviews")) is not None:
        line += f" in {plural(reviews, 'review')}"
    console.print(line)


def render_judge(console: Console, counts: JudgeCounts | None, *, is_dry: bool = False) -> None:
    if counts and is_dry:
        line = "{pending:,} passages to ask about, for some {tokens:,} tokens; {reused:,} stored"
        console.print(f"Judge:     {line.format(**counts)}")
    elif counts:
        line = (
            "{asked:,} passages asked ({refused:,} refused), {reused:,} reused, {pending:,} pending"
        )
        console.print(f"Judge:     {line.format(**counts)}; {counts['tokens']:,} tokens")


def model_name(model: ModelSummary) -> str:
    judge = f" and {model['judge']}" if model.get("judge") else ""
    return f"{model['method']} ({model['model_id']}){judge}"
