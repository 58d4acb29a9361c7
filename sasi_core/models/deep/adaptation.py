"""Fine-tunes the adapter of `deep` further on the user's seed."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from sasi_core.errors import InputError
from sasi_core.examples import TARGETS, Examples
from sasi_core.models.base.model import Options
from sasi_core.models.base.signals import PLEASED, SARCASTIC, logistic, text_logits
from sasi_core.models.deep import base
from sasi_core.models.deep.model import DeepModel, assemble
from sasi_core.models.hybrid.adaptation import CorpusFindings, adapt_hybrid, folds, verdict
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.text.sentences import split_reviews

_LEARNING_RATE = 2e-4


def require_torch() -> None:
    if find_spec("torch") is None:
        raise InputError(
            "training deep on a seed needs PyTorch: run `scripts/setup --all`, or"
            ' `pip install ".[train]"` in the checkout'
        )


def adapt_deep(model: DeepModel, findings: CorpusFindings, provenance: dict[str, Any]) -> DeepModel:
    """The inner `hybrid` always adapts. The network learns only from a seed of the user's own."""

    def built(hybrid: HybridModel, adapter: dict[str, np.ndarray], **more: Any) -> DeepModel:
        settings = model.contents.settings
        contents = assemble(
            hybrid.contents, adapter, model.calibration, settings, provenance | more
        )
        return DeepModel(contents, Options(base_model=model.base_folder))

    untaught = replace(findings, seed=None, acquired=None)
    if (seed := findings.seed) is None:
        return built(adapt_hybrid(model.hybrid, untaught, {}), model.adapter)
    held_back = folds(seed) == 0
    tested, taught = (Examples(seed.table.filter(rows)) for rows in (held_back, ~held_back))
    candidate = built(model.hybrid, _fine_tune(model, taught, findings))
    before, after = (
        text_logits(model.calibration, m.signals(tested.sentences), tested.sentences)
        for m in (model, candidate)
    )
    trial = verdict(tested.labels, before, after)
    if not trial["seed_used"]:
        return built(adapt_hybrid(model.hybrid, untaught, {}), model.adapter, trial=trial)
    hybrid = adapt_hybrid(model.hybrid, findings, {})
    return built(hybrid, _fine_tune(model, seed, findings), trial=trial)


def _fine_tune(model: DeepModel, seed: Examples, findings: CorpusFindings) -> dict[str, np.ndarray]:
    """As many corpus sentences as seed rows must keep their scores, which holds the calibration."""
    from sasi_core.models.deep import finetune

    corpus = split_reviews(findings.reviews).texts.to_arrow()
    anchors = corpus[:: len(corpus) // max(len(seed), 1) + 1]
    texts = seed.sentences.texts.to_arrow().to_pylist() + anchors.to_pylist()
    targets = logistic(model.encoder.logits(texts)[:, :PLEASED])
    targets[: len(seed), SARCASTIC] = TARGETS[seed.labels]
    tokenizer = base.Tokenizer(base.locate(base.TOKENIZER, model.base_folder).read_text("utf-8"))
    network = finetune.Network(model.base_weights(), model.adapter)
    return finetune.train_pass(
        network, tokenizer(texts), targets, np.ones_like(targets), learning_rate=_LEARNING_RATE
    )
