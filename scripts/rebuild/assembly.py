"""Puts trained weights together into calibrated models."""

from dataclasses import asdict, replace
from pathlib import Path

import calibration
import numpy as np
from held_out import Sample

from sasi_core.encoder import base
from sasi_core.encoder.architecture import Weights
from sasi_core.encoder.passages import Context
from sasi_core.models.base.contents import Contents
from sasi_core.models.base.model import Model
from sasi_core.models.base.signals import sentence_terms
from sasi_core.models.cascade.model import CascadeModel
from sasi_core.models.deep.model import DeepModel
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.models.network.model import NetworkModel, judged_terms

# The least share of a model's flags in bad reviews that must be right.
PRECISION = {"hybrid": 0.46, "cascade": 0.58, "deep": 0.62}
SCREEN = 0.037
CONTEXT = {"cascade": Context(0, 16, 0, judged=0), "deep": Context(12, 0, 0, judged=96)}
PROVENANCE = {"built_by": "scripts/rebuild/build.py", "model_card": "docs/model-card.md"}


def save(files: dict[str, bytes], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _finished(model: Model, weights: dict, sample: Sample) -> Model:
    """With this calibration, and the threshold and the error that go with it."""
    fitted = model.contents.fitted | {"calibration": weights}
    model.contents = replace(model.contents, fitted=fitted, provenance=PROVENANCE)
    if isinstance(model, HybridModel):
        model.calibration = weights
    probability = model.predict(sample.sentences, sample.ratings).probability
    threshold = calibration.threshold(sample, probability, PRECISION[model.method])
    settings = model.contents.settings | {"threshold": threshold}
    rows = sample.rows.assign(probability=probability)
    print(f"{model.method}: a review's chance fits best at", calibration.independence(rows))
    fitted["error_between_trades"] = calibration.error_between_trades(rows)
    return type(model)(replace(model.contents, settings=settings, fitted=fitted))


def hybrid(trained: Contents, sample: Sample) -> HybridModel:
    model, everything = HybridModel(trained), np.ones(len(sample.rows), bool)
    terms = sentence_terms(model.signals(sample.sentences), sample.sentences, sample.ratings)
    weights = {
        "text": calibration.for_text(terms, sample, everything),
        "rated": calibration.for_rated(terms, sample, everything),
    }
    return _finished(model, weights, sample)


def _calibrated(model: NetworkModel, sample: Sample) -> NetworkModel:
    sentences, ratings = sample.sentences, sample.ratings
    signals, quick = model.hybrid.signals(sentences), model.hybrid.predict(sentences, ratings)
    sent, sent_by_text = model.screened(quick.probability), model.screened(quick.text_probability)
    logits = model.logits(sentences, sent | sent_by_text)
    model.logits = lambda *_: logits  # Choosing the threshold asks for the same again.
    weights = {
        name: fit(judged_terms(signals, logits, among, sentences, ratings), sample, among)
        for name, fit, among in (
            ("text", calibration.for_text, sent_by_text),
            ("rated", calibration.for_rated, sent),
        )
    }
    return _finished(model, weights, sample)


def cascade(screen: HybridModel, encoder: Weights, sample: Sample) -> NetworkModel:
    settings = {"threshold": 0.5, "screen": SCREEN, "context": asdict(CONTEXT["cascade"])}
    outline = Contents("cascade", settings, {}, {})
    return _calibrated(
        CascadeModel(CascadeModel.assemble(outline, screen.contents, encoder)), sample
    )


def deep(inner: HybridModel, adapter: Weights, sample: Sample) -> NetworkModel:
    settings = {"threshold": 0.5, "context": asdict(CONTEXT["deep"])}
    settings |= {"base": base.NAME, "base_checksum": base.checksum(None)}
    outline = Contents("deep", settings, {}, {})
    return _calibrated(DeepModel(DeepModel.assemble(outline, inner.contents, adapter)), sample)
