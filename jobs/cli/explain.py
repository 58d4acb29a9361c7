"""`sasi explain`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from sasi_jobs.cli import common

if TYPE_CHECKING:
    from rich.console import Console

_SHOWN = 5


@click.command("explain")
@click.argument("text")
@click.option("--rating", type=click.FloatRange(1, 5), metavar="N", help="The review's stars.")
@click.option("--model", metavar="M", help="paper, hybrid, deep or a folder.  [default: hybrid]")
@click.option("--product-title", metavar="TITLE", help="The product, whose names become tags.")
@common.scoring_options
@common.common_options
def command(
    text: str,
    rating: float | None,
    model: str | None,
    product_title: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Score one text and show why. Starts no Spark."""
    from sasi_core.models.explanation import explain
    from sasi_jobs.models import open_model

    result = explain(open_model(model, common.settings_from(flags)), text, rating, product_title)
    common.emit(result, as_json, lambda console: _render(console, result))


def _render(console: Console, result: dict[str, Any]) -> None:
    from rich.padding import Padding
    from rich.table import Table

    verdict = "Sarcastic" if result["is_sarcastic"] else "Not sarcastic"
    console.print(
        f"{verdict}: probability {result['probability']:.2f}, flagged from"
        f" {result['threshold']:.2f} ({result['model_id']})",
        style="bold",
    )
    for sentence in result["sentences"]:
        console.print(f"\n{sentence['text']}", style="bold" if sentence["is_sarcastic"] else None)
        table = Table.grid(padding=(0, 2))
        table.add_column(style="dim")
        for name, value in _lines(sentence).items():
            if value:
                table.add_row(name, value)
        console.print(Padding(table, (0, 2), expand=False))


def _lines(sentence: dict[str, Any]) -> dict[str, str | None]:
    words = sorted(sentence.get("words", []), key=lambda word: -abs(word["effect"]))[:_SHOWN]
    slots = {"HFW": "{}", "CW": "({})", "HFW+CW": "{}*", "": "{}?"}
    return {
        "score": f"{sentence['score']:.1f} of 5, probability {sentence['probability']:.2f}"
        f" ({sentence['text_probability']:.2f} from the text alone)"
        + (", flagged" if sentence["is_sarcastic"] else ""),
        "meant": sentence.get("literal"),
        "words": "  ".join(f"{word['word']} {word['effect']:+.1f}" for word in words),
        "classes": " ".join(
            slots[token["class"]].format(token["token"]) for token in sentence["tokens"]
        )
        + "\nHFW, (CW), both*",
        "patterns": "\n".join(map(_pattern, sentence.get("patterns", [])[:_SHOWN])),
        "neighbours": "  ".join(
            f"label {near['label']} at {near['distance']:.2f}"
            for near in sentence.get("neighbours", [])
        ),
    }


def _pattern(match: dict[str, Any]) -> str:
    figure = f"{match['effect']:+.2f}" if "effect" in match else f"{match['value']:.2f}"
    return f"{figure}  {match['pattern']}"
