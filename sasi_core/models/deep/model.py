"""`deep` is the fine-tuned network, with a `hybrid` inside as a second opinion and a screen."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sasi_core.errors import InputError
from sasi_core.models.base.contents import Contents
from sasi_core.models.base.model import Options, Scores
from sasi_core.models.base.signals import PLEASED, SignalModel, calibrated
from sasi_core.models.deep import base
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.text.sentences import Sentences

if TYPE_CHECKING:
    from sasi_core.models.deep.runtime import Encoder

GRAPH = "network.onnx"
_HYBRID, _ADAPTER = "hybrid.", "adapter."


def assemble(
    hybrid: Contents,
    adapter: dict[str, np.ndarray],
    calibration: dict[str, Any],
    settings: dict[str, Any],
    provenance: dict[str, Any],
) -> Contents:
    """`settings` has `threshold`, `hybrid_share`, and the base network's name and checksum."""
    inner = {"settings": hybrid.settings, "fitted": hybrid.fitted}
    arrays = {_HYBRID + name: array for name, array in hybrid.arrays.items()}
    arrays |= {_ADAPTER + name: array for name, array in adapter.items()}
    fitted = {"calibration": calibration, "hybrid": inner}
    return Contents("deep", settings, fitted, arrays, provenance)


def blended(quick: np.ndarray, logits: np.ndarray, hybrid_share: float) -> np.ndarray:
    """The two err on different sentences, so their mean flags better than the network alone."""
    mean = hybrid_share * quick[:, :PLEASED] + (1 - hybrid_share) * logits
    return np.column_stack([mean, quick[:, PLEASED]])


class DeepModel(SignalModel):
    def __init__(self, contents: Contents, options: Options | None = None) -> None:
        base.require_extra()
        super().__init__(contents, options)
        self.base_folder = options.base_model if options else None
        inner = Contents("hybrid", **contents.fitted["hybrid"], arrays=self._arrays(_HYBRID))
        self.hybrid, self.adapter = HybridModel(inner), self._arrays(_ADAPTER)
        self.classes = self.hybrid.classes

    def _arrays(self, prefix: str) -> dict[str, np.ndarray]:
        stored = self.contents.arrays
        return {
            name.removeprefix(prefix): stored[name] for name in stored if name.startswith(prefix)
        }

    def base_weights(self) -> dict[str, np.ndarray]:
        if base.checksum(self.base_folder) != self.contents.settings["base_checksum"]:
            raise InputError(
                f"{base.locate(base.WEIGHTS, self.base_folder).parent}: these are not the files of"
                f" {base.NAME} that {self.model_id} was trained on; download them again"
            )
        return base.load_weights(self.base_folder)

    def runtime_files(self) -> dict[str, bytes]:
        """The driver builds the graph, so executors need neither the base network nor a network."""
        if GRAPH in self.files:
            return self.files
        from sasi_core.models.deep.graph import build

        graph = build(self.base_weights(), self.adapter)
        tokenizer = base.locate(base.TOKENIZER, self.base_folder).read_bytes()
        return self.files | {GRAPH: graph, base.TOKENIZER: tokenizer}

    @cached_property
    def encoder(self) -> "Encoder":
        from sasi_core.models.deep.runtime import Encoder

        files = self.runtime_files()
        return Encoder(files[GRAPH], files[base.TOKENIZER].decode())

    def _refined(self, signals: np.ndarray, sentences: Sentences, sent: np.ndarray) -> np.ndarray:
        if sent.any():
            texts = sentences.texts.to_arrow().filter(sent).to_pylist()
            share = self.contents.settings["hybrid_share"]
            signals[sent] = blended(signals[sent], self.encoder.logits(texts), share)
        return signals

    def signals(self, sentences: Sentences) -> np.ndarray:
        everything = np.ones(len(sentences), bool)
        return self._refined(self.hybrid.signals(sentences), sentences, everything)

    def predict(self, sentences: Sentences, ratings: np.ndarray) -> Scores:
        if self.screen is None:
            return super().predict(sentences, ratings)
        signals = self.hybrid.signals(sentences)
        quick = calibrated(self.hybrid.calibration, signals, sentences, ratings)
        # By the text alone, or the rating would reach `text_probability` through the screen.
        sent = quick.text_probability > self.screen
        full = calibrated(
            self.calibration, self._refined(signals, sentences, sent), sentences, ratings
        )
        return Scores(
            np.where(sent, full.probability, quick.probability),
            np.where(sent, full.text_probability, quick.text_probability),
            full.review_probability,
        )
