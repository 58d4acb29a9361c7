"""`sasi evaluate --cross-validate`. Spark starts only when there is a corpus to search."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from sasi_core.errors import InputError
from sasi_core.evaluation.comparison import Gold
from sasi_core.evaluation.groups import product_families
from sasi_core.examples import Examples
from sasi_core.models.loading import load_model
from sasi_core.models.paper.cross_validation import (
    FOLDS,
    REPEATS,
    CrossValidation,
    require_enough,
    snippets_of,
)
from sasi_core.patterns.enrichment import Search
from sasi_core.patterns.selection import CorpusFamilies
from sasi_core.patterns.word_classes import WordClasses
from sasi_jobs.ingest.reading import needs_delta, read_inputs
from sasi_jobs.labelling.evaluation import describe, detect_unit
from sasi_jobs.labelling.files import LabelFile
from sasi_jobs.runtime import progress
from sasi_jobs.runtime.caching import cached
from sasi_jobs.runtime.session import spark_session
from sasi_jobs.settings import Settings
from sasi_jobs.training import corpus as passes
from sasi_jobs.training.job import in_corpus_families, parameters_from, word_classes


def validate(
    file: LabelFile,
    settings: Settings,
    unit: str | None,
    repeats: int | None,
    corpus: Sequence[str],
    products: str | None,
) -> dict[str, Any]:
    """The command's JSON document."""
    if (unit or detect_unit(file)) == "reviews":
        raise InputError(
            f"{file.path}: the rows look like whole reviews, and cross-validation trains on"
            " sentences. If they are sentences, add --unit sentences."
        )
    gold = Gold.of(file.rows)
    require_enough(gold, file.path)
    rows = file.rows.append_column("family_id", pa.array(product_families(file.rows), pa.string()))
    shipped = load_model("paper").classes.per_million
    classes = WordClasses(shipped, settings.hfw_per_million, settings.cw_per_million)
    experiment = CrossValidation(rows, gold, classes, parameters_from(settings))
    if not corpus:
        return _run(file, _without_corpus(experiment), repeats or REPEATS)

    sources = [*corpus, *filter(None, [products])]
    with (
        spark_session(settings, delta=needs_delta(sources), uris=sources) as spark,
        read_inputs(spark, corpus, products, settings) as inputs,
        cached(passes.training_corpus(inputs.reviews, inputs.products)) as reviews,
    ):
        with progress.stage("Counting words and searching the corpus", spark):
            rows = in_corpus_families(rows, inputs.reviews, inputs.products)
            experiment = _with_corpus(experiment, rows, reviews, settings)
        require_enough(experiment.gold, file.path)
        return _run(file, experiment, repeats or REPEATS)


def _without_corpus(experiment: CrossValidation) -> CrossValidation:
    families = len(experiment.rows["family_id"].drop_null().unique())
    if families >= max(FOLDS, 2 * experiment.parameters.min_families):
        return experiment
    progress.note("Too few products are named for the single-product filter, so it is off.")
    return replace(experiment, parameters=replace(experiment.parameters, min_families=1))


def _with_corpus(
    experiment: CrossValidation, rows: pa.Table, reviews: DataFrame, settings: Settings
) -> CrossValidation:
    # Products that the corpus shows to be one family must share a fold.
    related = rows.drop_columns("parent_id").append_column("parent_id", rows["family_id"])
    classes, _ = word_classes(reviews, settings)
    search = Search(Examples(rows), experiment.parameters)
    return CrossValidation(
        rows,
        Gold.of(related),
        classes,
        experiment.parameters,
        snippets_of(passes.search_corpus(reviews, search, settings.max_hits)),
        _remembering_families(reviews, classes, settings.min_families),
    )


def _remembering_families(reviews: DataFrame, classes: WordClasses, most: int) -> CorpusFamilies:
    """Where a pattern occurs in the corpus depends on no label, so folds can share the answer."""
    known: dict[str, set[str]] = {}

    def families(patterns: list[str]) -> dict[int, set[str]]:
        if new := [pattern for pattern in patterns if pattern not in known]:
            found = passes.pattern_families(reviews, new, classes, most)
            known.update({pattern: found.get(n, set()) for n, pattern in enumerate(new)})
        return dict(enumerate(known[pattern] for pattern in patterns))

    return families


def _run(file: LabelFile, experiment: CrossValidation, repeats: int) -> dict[str, Any]:
    results = []
    for repeat in range(repeats):
        with progress.stage(f"Cross-validating, repeat {repeat + 1} of {repeats}"):
            results.append(experiment.run(repeat))
    with progress.stage("Resampling"):
        table = {
            "folds": FOLDS,
            "repeats": repeats,
            "corpus": experiment.snippets is not None,
            "enriched": sum(result.enriched for result in results) / repeats,
            "rows": experiment.table(results),
        }
    return describe(file, experiment.gold, "sentences") | {"cross_validation": table}
