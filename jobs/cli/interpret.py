"""`sasi interpret`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from sasi_jobs.cli.common import common_options, emit, settings_from

if TYPE_CHECKING:
    from rich.console import Console

# Far below a flag: whoever asks already suspects irony, so only a clear "no" overrules them.
_LEAST_PROBABILITY = 0.02


@click.command("interpret")
@click.argument("text")
@click.option("--ironic", is_flag=True, help="Take TEXT as irony, even if it reads as sincere.")
@common_options
def command(text: str, ironic: bool, as_json: bool, **flags: Any) -> None:
    """Say what an ironic TEXT means, in literal words.

    It keeps quiet unless TEXT reads as sarcasm and the rewrite is safe. --json adds other readings.
    """
    from sasi_core import load_model
    from sasi_core.errors import InputError
    from sasi_core.irony.classifiers import incongruity
    from sasi_core.irony.interpretation import Interpretation, interpret_with, require_extra
    from sasi_core.irony.markers import find_markers

    settings = settings_from(flags)
    if not text.strip():
        raise InputError("TEXT is empty. Try: sasi interpret 'I love waiting in line'")
    require_extra()
    [review] = load_model(screen=0).score_reviews({"text": [text]}).to_pylist()
    probability = review["probability"]
    is_sarcasm = probability is not None and probability >= _LEAST_PROBABILITY
    reading = Interpretation(None, None)
    if is_sarcasm or ironic:
        [reading] = interpret_with(settings.base_model, [text])
    document = {
        "message": text,
        "probability": probability,
        "reads_as_sarcasm": is_sarcasm,
        "text": reading.text,
        "strategy": reading.strategy,
        "alternatives": [{"text": a.text, "strategy": a.strategy} for a in reading.alternatives],
        "markers": find_markers(text),
        "incongruity": incongruity(text),
    }

    def render(console: Console) -> None:
        if probability is None and not ironic:
            console.print("This does not read as English. If it is English irony, add --ironic.")
        elif not (is_sarcasm or ironic):
            console.print(
                f"This does not read as sarcasm (probability {probability:.2f}). If you know that "
                "it is, add --ironic.",
                soft_wrap=True,
            )
        elif reading.text is None:
            console.print("No safe rewrite: the text may be sincere, or no small edit says it.")
        else:
            console.print(reading.text, soft_wrap=True)
            console.print(f"Strategy: {reading.strategy}", style="dim")

    emit(document, as_json, render)
