"""Fits the `paper` model to an enriched training set."""

from dataclasses import asdict
from typing import Any

import numpy as np

from sasi_core.examples import Examples
from sasi_core.models.base.contents import Contents
from sasi_core.models.paper.model import THRESHOLD, Features, PaperModel
from sasi_core.patterns.parameters import Parameters
from sasi_core.patterns.word_classes import WordClasses


def fit_paper(
    examples: Examples,
    classes: WordClasses,
    parameters: Parameters,
    patterns: list[str],
    *,
    punctuation: bool = True,
    provenance: dict[str, Any] | None = None,
) -> PaperModel:
    """With no `patterns`, or no `punctuation`, this is a row of the paper's Table 2."""
    counts = examples.sentences.punctuation
    settings = asdict(parameters) | {"threshold": THRESHOLD}
    fitted = {
        "patterns": patterns,
        "punctuation_maxima": counts.max(axis=0, initial=1).tolist() if punctuation else [],
        "word_classes": classes.to_json(),
    }
    offsets = examples.tokens.offsets
    vectors = Features(settings, fitted).vectors(examples.tokens, offsets[:-1], offsets[1:], counts)
    arrays = {"vectors": vectors, "labels": examples.labels.astype(np.int8)}
    return PaperModel(Contents("paper", settings, fitted, arrays, provenance or {}))
