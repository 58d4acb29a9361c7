"""`sasi evaluate` of ready models: on labelled sentences, labelled reviews or an audit sheet."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sasi_core.errors import InputError
from sasi_core.evaluation.agreement import fleiss_kappa
from sasi_core.evaluation.comparison import (
    Gold,
    Prediction,
    baselines,
    differences,
    estimates,
    measure,
)
from sasi_core.evaluation.groups import text_key
from sasi_core.examples import bundled_seed
from sasi_core.models.base.model import Model
from sasi_core.models.loading import DEFAULT_MODEL
from sasi_core.schema import NAME_COLUMNS
from sasi_jobs.io import storage
from sasi_jobs.labelling.audit import Audit, is_audit, read_audit
from sasi_jobs.labelling.files import LabelFile
from sasi_jobs.runtime import progress
from sasi_jobs.scoring.model_folders import open_model
from sasi_jobs.settings import Settings

_PLOT_FORMATS = ("png", "svg", "pdf")
# Characters. Nearly every sentence is shorter, and most reviews are longer.
_REVIEW_LENGTH = 250
_WANTED_PRECISION = 0.8


def evaluate(
    file: LabelFile,
    specs: Sequence[str],
    settings: Settings,
    *,
    unit: str | None = None,
    plot: str | None = None,
    precision: float | None = None,
) -> dict[str, Any]:
    """The command's JSON document. An audit is of the scores it was drawn from, so it needs no
    model; any that are named are weighted to stand for the same corpus.
    """
    audit = read_audit(file) if is_audit(file) else None
    if precision is not None and not (audit and audit.sample.mean_chance):
        raise InputError(
            f"{file.path}: --precision needs a sheet from `sasi label --audit`, with its column"
            " per_million."
        )
    specs = list(dict.fromkeys(specs)) or ([] if audit else [DEFAULT_MODEL])
    if plot and _suffix(plot) not in _PLOT_FORMATS:
        raise InputError(f"{plot}: a plot's name must end in .png, .svg or .pdf.")
    if plot and not specs:
        raise InputError(f"{file.path}: an audit sheet holds no scores to plot. Add --model.")
    unit = unit or (audit.unit if audit else detect_unit(file))
    # The paper's Table 3 takes its sample as it is.
    as_the_paper = audit is not None and audit.draw == "paper"
    gold = Gold.of(file.rows, audit.sample.weights if audit and not as_the_paper else None)
    document = describe(file, gold, unit) | {"in_bundled_seed": _count_in_seed(file)}
    if gold.truth.all() or not gold.truth.any():
        which = "every" if gold.truth.all() else "no"
        progress.warn(f"{which} row is labelled sarcastic (3 to 5), so some figures are undefined.")

    # Rewrites change no score, and a screen that was set for one model may not suit another.
    plain = settings.model_copy(update={"interpret": False, "screen": None})
    models = {spec: open_model(spec, plain) for spec in specs}
    predictions = []
    for spec, model in models.items():
        with progress.stage(f"Scoring {len(file.rows):,} {unit} with {spec}"):
            predictions.append(Prediction.of(spec, _score(model, file.rows, unit)))
    others = _without_a_model(file, unit, audit) if specs or as_the_paper else []

    measured = [measure(gold, prediction) for prediction in predictions]
    document["models"] = [
        {
            "name": spec,
            "model_id": model.model_id,
            "threshold": model.threshold,
            **estimates(values),
            "difference": None if values is measured[0] else differences(values, measured[0]),
        }
        for (spec, model), values in zip(models.items(), measured, strict=True)
    ]
    document["baselines"] = [
        {"name": other.name, **estimates(measure(gold, other))} for other in others
    ]
    document["audit"] = audit.estimates() if audit else None
    document["plot"] = plot
    document["suggestion"] = audit.suggestion(precision or _WANTED_PRECISION) if audit else None
    if plot:
        _write_plot(gold, predictions + others, plot)
    return document


def detect_unit(file: LabelFile) -> str:
    """`reviews` when rows have titles of their own, or are too long to be sentences."""
    rows = file.rows
    if rows["is_title"].null_count < len(rows):
        return "sentences"
    titled = rows["title"].null_count < len(rows)
    long = np.median(pc.utf8_length(rows["text"])) > _REVIEW_LENGTH
    return "reviews" if titled or long else "sentences"


def describe(file: LabelFile, gold: Gold, unit: str) -> dict[str, Any]:
    """What the file holds, whatever is then measured on it."""
    agreement = None
    if len(file.annotators) > 1:
        kappa = fleiss_kappa(file.annotations)
        agreement = {
            "annotators": file.annotators,
            "fleiss_kappa": None if np.isnan(kappa) else kappa,
        }
    return {
        "unit": unit,
        "labelled": len(file.rows),
        "sarcastic": int(gold.truth.sum()),
        "unlabelled": file.unlabelled,
        "groups": {"unit": gold.groups.unit, "count": gold.groups.count},
        "agreement": agreement,
    }


def _score(model: Model, rows: pa.Table, unit: str) -> pa.Table:
    if unit == "sentences":
        return model.score_rows(rows.select(["text", "is_title", "rating", *NAME_COLUMNS]))
    return model.score_reviews(rows.select(["title", "text", "rating", *NAME_COLUMNS]))


def _without_a_model(file: LabelFile, unit: str, audit: Audit | None) -> list[Prediction]:
    audited = [Prediction("as audited", audit.sample.flagged)] if audit else []
    return audited + baselines(file.rows, reviews=unit == "reviews")


def _count_in_seed(file: LabelFile) -> int:
    seed = set(map(text_key, bundled_seed()["text"].to_pylist()))
    count = sum(text_key(text) in seed for text in file.rows["text"].to_pylist())
    if count:
        progress.warn(
            f"{count:,} of {len(file.rows):,} rows are in the bundled seed. Models trained on it,"
            " as the shipped ones are, will look better than they are."
        )
    return count


def _suffix(path: str) -> str:
    return PurePath(path).suffix.lower().removeprefix(".")


def _write_plot(gold: Gold, predictions: list[Prediction], path: str) -> None:
    from sasi_core.evaluation.plot import precision_recall_plot  # matplotlib is slow to import

    if not gold.truth.any():
        raise InputError(f"{path}: recall cannot be plotted, as no row is labelled sarcastic.")
    try:
        storage.write_bytes(path, precision_recall_plot(gold, predictions, _suffix(path)))
    except OSError as error:
        raise InputError(f"{path}: cannot write there: {error}") from error
