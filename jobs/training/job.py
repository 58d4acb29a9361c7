"""Training: frequencies, enrichment, patterns, and the fit that the method asks for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from importlib.metadata import version
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from sasi_core.errors import InputError
from sasi_core.evaluation.groups import product_families
from sasi_core.examples import Examples, bundled_seed
from sasi_core.models import loading
from sasi_core.models.adaptation import adapt
from sasi_core.models.base.model import Model
from sasi_core.models.hybrid.adaptation import CorpusFindings
from sasi_core.models.paper.training import fit_paper
from sasi_core.models.teaching import FOLDS, teach
from sasi_core.patterns.enrichment import Search
from sasi_core.patterns.parameters import Parameters
from sasi_core.patterns.selection import select
from sasi_core.patterns.word_classes import MIN_CORPUS_WORDS, WordClasses
from sasi_core.schema import NAME_COLUMNS
from sasi_jobs.ingest.reading import read_inputs
from sasi_jobs.labelling.audit import is_of_reviews
from sasi_jobs.labelling.files import read_label_file
from sasi_jobs.results import ModelSummary, TrainResult
from sasi_jobs.runtime import progress
from sasi_jobs.scoring.model_folders import save_model
from sasi_jobs.scoring.transform import with_names
from sasi_jobs.settings import Settings
from sasi_jobs.training import corpus as passes
from sasi_jobs.training import labels

_ANCHOR_REVIEWS = 4000


def parameters_from(settings: Settings) -> Parameters:
    for kind in ("hfws", "cws"):
        if getattr(settings, f"min_{kind}") > getattr(settings, f"max_{kind}"):
            raise InputError(f"the setting min_{kind} is above max_{kind}")
    return Parameters(**{field.name: getattr(settings, field.name) for field in fields(Parameters)})


def read_seed(path: str, method: str | None) -> pa.Table:
    file = read_label_file(path)
    if is_of_reviews(file):
        raise InputError(f"{path}: this is an audit of whole reviews, and a seed is of sentences.")
    rows = file.rows
    rows = rows.append_column("family_id", pa.array(product_families(rows), pa.string()))
    if method == "paper":
        Examples(rows).require_both_classes(path)
    return rows


def train(
    spark: SparkSession,
    reviews: Sequence[str],
    products: str | None,
    folder: str,
    settings: Settings,
    *,
    method: str,
    seed: pa.Table | None,
) -> TrainResult:
    """`sasi train`: fills an empty folder with a model."""
    with read_inputs(spark, reviews, products, settings) as inputs:
        model = train_model(
            spark, inputs.reviews, inputs.products, settings, method=method, seed=seed
        )
    save_model(model, folder)
    described: ModelSummary = {"method": method, "model_id": model.model_id}
    return {**inputs.summary(), "model": described, "training": model.contents.provenance}


def train_model(
    spark: SparkSession,
    reviews: DataFrame,
    products: DataFrame,
    settings: Settings,
    *,
    method: str = loading.DEFAULT_MODEL,
    seed: str | pa.Table | None = None,
) -> Model:
    """`seed` is a file of labelled sentences, or what `read_seed` made of one."""
    shipped = loading.load_model(method, base_model=settings.base_model)
    parameters, corpus = parameters_from(settings), passes.training_corpus(reviews, products)
    own = read_seed(seed, method) if isinstance(seed, str) else seed
    if own is not None and method != "paper":
        provenance: dict[str, Any] = {"adapted_from": shipped.model_id, "seed": "own"}
        return taught(shipped, reviews, products, provenance, seed=own)
    rows = bundled_seed() if own is None else in_corpus_families(own, reviews, products)
    labelled = Examples(rows, context=parameters.context and method == "paper")

    with progress.stage("Counting words", spark):
        classes, words = word_classes(corpus, settings)
    with progress.stage("Searching the corpus for the seed's phrases", spark):
        search = Search(labelled, parameters)
        acquired = search.acquired(
            labelled, passes.search_corpus(corpus, search, settings.max_hits)
        )
    provenance = {
        "sasi": version("sasi"),
        "corpus_words": words,
        "frequencies": "corpus" if words >= MIN_CORPUS_WORDS else "shipped",
        "seed": "bundled" if own is None else "own",
        "labels": _yield_per_label(labelled, acquired),
    }
    with progress.stage("Selecting patterns", spark):
        enriched = labelled.plus(acquired)
        patterns = select(
            enriched,
            classes,
            parameters,
            lambda some: passes.pattern_families(corpus, some, classes, parameters.min_families),
            required=method == "paper",
        )
        provenance["patterns"] = len(patterns)
    with progress.stage("Fitting", spark):
        if method == "paper":
            return fit_paper(enriched, classes, parameters, patterns, provenance=provenance)
        findings = CorpusFindings(classes, patterns, passes.sample_reviews(corpus, _ANCHOR_REVIEWS))
        return adapt(shipped, findings, provenance)


def taught(
    model: Model,
    reviews: DataFrame,
    products: DataFrame,
    provenance: dict[str, Any],
    *,
    seed: pa.Table | None,
    verdicts: DataFrame | None = None,
) -> Model:
    """With a correction from a seed, a lake's verdicts, or both."""
    with progress.stage("Gathering the labelled reviews", reviews.sparkSession):
        found, lone = [], pa.table({})
        if verdicts is not None:
            found.append(labels.of_verdicts(verdicts, reviews, products))
        if seed is not None:
            own, lone = labels.of_seed(seed, reviews, products)
            found.append(own)
        named = with_names(reviews, products).select("title", "text", "rating", *NAME_COLUMNS)
        sample = passes.sample_reviews(named, _ANCHOR_REVIEWS)
    with progress.stage(f"Fitting, and testing in {FOLDS} folds"):
        labelled = pa.concat_tables(found, promote_options="permissive")
        return teach(model, labelled, lone, sample, {"sasi": version("sasi")} | provenance)


def word_classes(corpus: DataFrame, settings: Settings) -> tuple[WordClasses, int]:
    thresholds = settings.hfw_per_million, settings.cw_per_million
    per_million, words = passes.word_frequencies(corpus, min(thresholds))
    if words < MIN_CORPUS_WORDS:
        progress.note(
            f"The corpus has {words:,} words, too few to tell frequent words from rare ones:"
            " using the shipped frequencies."
        )
        per_million = loading.load_model("paper").classes.per_million
    return WordClasses(per_million, *thresholds), words


def in_corpus_families(seed: pa.Table, reviews: DataFrame, products: DataFrame) -> pa.Table:
    """A seed sentence about a product of the corpus counts for that product's family there."""
    named = sorted(set(filter(None, seed["product_id"].to_pylist())))
    if not named:
        return seed
    known = passes.families(reviews, products)
    rows = known.where(known.product_id.isin(named)).select("product_id", "family_id").collect()
    family_of = {row.product_id: row.family_id for row in rows}
    pairs = zip(seed["product_id"].to_pylist(), seed["family_id"].to_pylist(), strict=True)
    merged = pa.array([family_of.get(product, own) for product, own in pairs], pa.string())
    return seed.drop_columns("family_id").append_column("family_id", merged)


def _yield_per_label(seed: Examples, acquired: pa.Table) -> list[dict[str, Any]]:
    given, found = Counter(seed.labels.tolist()), Counter(acquired["label"].to_pylist())
    return [{"label": n, "seed": given[n], "acquired": found[n]} for n in sorted(given)]
