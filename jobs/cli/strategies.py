"""`sasi strategies`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from sasi_jobs.cli.common import common_options, emit, settings_from

if TYPE_CHECKING:
    from rich.console import Console


@click.command("strategies")
@click.argument("files", metavar="PAIRS...", nargs=-1, required=True)
@click.option(
    "--out",
    metavar="PATH",
    help="Write the labelled pairs: .csv, .jsonl or .json, and otherwise Parquet.",
)
@click.option("--charts", metavar="DIR", help="Draw each study as a PNG file in this folder.")
@click.option(
    "--column",
    "named",
    metavar="ROLE=NAME",
    multiple=True,
    help="Name a column that is not recognised, such as message=tweet. Repeatable.",
)
@common_options
def command(
    files: tuple[str, ...],
    out: str | None,
    charts: str | None,
    named: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Label how people interpreted ironic messages.

    PAIRS has the columns `message` and `interpretation`, and may have `hearer`, `incongruity`
    (explicit or implicit) and `strategies` (gold labels to measure against).
    """
    from sasi_core.irony.parsing import require_extra
    from sasi_core.irony.studies import label_pairs, study
    from sasi_jobs.cli.render.strategies import render_study
    from sasi_jobs.runtime.progress import stage
    from sasi_jobs.strategies.files import check_outputs, read_pairs, write_pairs

    columns = {role: name for role, _, name in (value.partition("=") for value in named)}
    settings_from(flags)
    require_extra()
    check_outputs(files, out, charts)
    read = [read_pairs(file, columns) for file in files]
    pairs = [pair for own, _ in read for pair in own]
    with stage(f"Labelling {len(pairs):,} pairs"):
        labelled = label_pairs(pairs)
        document: dict[str, Any] = study(labelled) | {"out": out, "charts": []}
    if out:
        write_pairs(labelled, [cells for _, others in read for cells in others], out)
    if charts:
        from sasi_jobs.strategies.charts import write_charts

        document["charts"] = write_charts(document, charts)

    def render(console: Console) -> None:
        render_study(console, document)
        if written := [path for path in (out, *document["charts"]) if path]:
            console.print("\nWrote " + "\n      ".join(written), soft_wrap=True)

    emit(document, as_json, render)
