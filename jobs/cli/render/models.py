"""What `sasi train` made, and what `sasi explain` saw."""

import shlex
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from sasi_jobs.cli.render.inputs import render_inputs

_SHOWN = 5


def render_train(console: Console, summary: Any, out: str) -> None:
    training = summary["training"]
    if "lake" not in summary:
        render_inputs(console, summary)
    if trial := training.get("trial"):
        _render_trial(console, trial)
    else:
        words = f"{training['corpus_words']:,}; {training['frequencies']} frequencies used"
        console.print(f"Words:     {words}")
        console.print(
            f"Seed:      {training['seed']}; sentences by label, and what enrichment added"
        )
        for row in training["labels"]:
            console.print(f"           {row['label']}: {row['seed']:>6,} + {row['acquired']:,}")
        console.print(f"Patterns:  {training['patterns']:,} selected")
    console.print(f"Model:     {summary['model']['model_id']} in {out}", soft_wrap=True)
    if "lake" in summary and trial["seed_used"]:
        command = shlex.join(["sasi", "backfill", "--lake", summary["lake"], "--model", out])
        console.print(f"To apply it: {command}", soft_wrap=True)


def _render_trial(console: Console, trial: dict[str, Any]) -> None:
    console.print("Labels:    {sentences:,} sentences, {sarcastic:,} sarcastic".format(**trial))
    figures = "log loss {loss_before:.3f} before, {loss_after:.3f} after"
    if trial["average_precision_before"] is not None:
        precision = "{average_precision_before:.3f} before, {average_precision_after:.3f} after"
        figures = f"average precision {precision}; {figures}"
    console.print(f"Held back: {figures.format(**trial)}", soft_wrap=True)
    if trial["seed_used"]:
        line = "Flags on sincere labels: {wrong_flags_before:,} before, {wrong_flags_after:,} after"
        console.print(line.format(**trial))
    else:
        console.print("The new model is no better, so the old one is kept.")


def render_explanation(console: Console, result: dict[str, Any]) -> None:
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
    is_judged = sentence["decided_by"] == "judge"
    return {
        "score": f"{sentence['score']:.1f} of 5, probability {sentence['probability']:.2f}"
        + (
            " by the judge"
            if is_judged
            else f" ({sentence['text_probability']:.2f} from the text alone)"
        )
        + (", flagged" if sentence["is_sarcastic"] else "")
        + (f" as {sentence['kind']}" if sentence["kind"] else ""),
        "meant": sentence.get("literal"),
        "about": sentence["about"],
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
