"""`sasi train`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from sasi_jobs.cli import common

if TYPE_CHECKING:
    from rich.console import Console


@click.command("train")
@click.argument("reviews", nargs=-1, required=True)
@click.option("--out", required=True, metavar="MODEL", help="The model's folder.")
@click.option(
    "--method", type=click.Choice(["paper", "hybrid", "deep"]), default="hybrid", show_default=True
)
@click.option("--products", metavar="FILE", help="The products' titles, brands and authors.")
@click.option("--seed", metavar="FILE", help="Sentences labelled 1 to 5.  [default: the bundled]")
@common.input_options
@common.spark_options
@common.common_options
def command(
    reviews: tuple[str, ...],
    out: str,
    method: str,
    products: str | None,
    seed: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Fit a model to your reviews and, if you have one, your seed.

    paper is built from nothing. hybrid and deep start from the shipped weights.
    """
    from sasi_core.models.contents import MANIFEST
    from sasi_jobs import storage
    from sasi_jobs.ingest.listing import is_small, require_local_paths
    from sasi_jobs.ingest.reading import needs_delta, read_inputs
    from sasi_jobs.ingest.summary import input_summary
    from sasi_jobs.models import save_model
    from sasi_jobs.session import spark_session
    from sasi_jobs.training.job import read_seed, train_model

    settings = common.settings_from(flags)
    sources = [*reviews, products]
    require_local_paths(sources)
    labelled = read_seed(seed) if seed else None
    with (
        storage.replacing_folder(out, MANIFEST) as staging,
        spark_session(
            settings, delta=needs_delta(sources), uris=[*sources, out], brief=is_small(sources)
        ) as spark,
        read_inputs(spark, reviews, products, settings) as inputs,
    ):
        model = train_model(
            spark, inputs.reviews, inputs.products, settings, method=method, seed=labelled
        )
        save_model(model, staging)
    summary = {
        **input_summary(inputs),
        "model": {"method": method, "model_id": model.model_id},
        "training": model.contents.provenance,
        "out": out,
    }
    common.emit(summary, as_json, lambda console: _render(console, summary))


def _render(console: Console, summary: dict[str, Any]) -> None:
    from sasi_jobs.ingest.summary import render_inputs

    training = summary["training"]
    render_inputs(console, summary)
    console.print(
        f"Words:     {training['corpus_words']:,}; {training['frequencies']} frequencies used"
    )
    console.print(f"Seed:      {training['seed']}; sentences by label, and what enrichment added")
    for row in training["labels"]:
        console.print(f"           {row['label']}: {row['seed']:>6,} + {row['acquired']:,}")
    console.print(f"Patterns:  {training['patterns']:,} selected")
    if trial := training.get("trial"):
        console.print(f"Trial:     {_describe(trial)}")
    console.print(f"Model:     {summary['model']['model_id']} in {summary['out']}", soft_wrap=True)


def _describe(trial: dict[str, Any]) -> str:
    if trial["auc_before"] is None:
        return "the seed is too small to test on, and was used untested"
    outcome = "was used" if trial["seed_used"] else "did not help, so its labels were not used"
    return (
        f"AUC on held-back seed rows went from {trial['auc_before']:.3f} to"
        f" {trial['auc_after']:.3f}; the seed {outcome}"
    )
