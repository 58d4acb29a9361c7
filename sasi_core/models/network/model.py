"""What `cascade` and `deep` share: a `hybrid` reads every sentence, and an encoder judges some."""

from abc import abstractmethod
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from sasi_core.encoder.architecture import OUTPUTS, Weights
from sasi_core.encoder.passages import Context, Passage, Passages, Tokenizer
from sasi_core.encoder.runtime import GRAPH, TOKENIZER, Encoder
from sasi_core.models.base import signals as calibration
from sasi_core.models.base.contents import Contents
from sasi_core.models.base.model import Model, Options, Scores
from sasi_core.models.base.signals import SARCASTIC, Terms, logistic
from sasi_core.models.base.word_effects import word_effects
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.text.sentences import Sentences

_HYBRID = "hybrid."


def judged_terms(
    signals: np.ndarray,
    logits: np.ndarray,
    sent: np.ndarray,
    sentences: Sentences,
    ratings: np.ndarray,
) -> Terms:
    """`hybrid`'s terms and the encoder's. Its `logits` count only for the sentences `sent`."""
    sarcastic, passage, _, if_displeased, if_pleased = logits.T
    terms = calibration.sentence_terms(signals, sentences, ratings)
    displeased = terms["displeasure"]
    by_rating = np.maximum(displeased, 0) * if_displeased + np.maximum(-displeased, 0) * if_pleased
    best = logistic(np.where(sent, sarcastic, signals[:, SARCASTIC]))
    own = {"judged": sarcastic, "judged_passage": passage, "judged_by_rating": by_rating}
    own["brief_judged"] = terms["brevity"] * sarcastic
    return terms | calibration.company_terms(best, sentences) | own


class NetworkModel(Model):
    has_screen = True
    # What the names of the encoder's own arrays start with.
    prefix: str

    def __init__(self, contents: Contents, options: Options | None = None) -> None:
        super().__init__(contents, options)
        inner = contents.fitted["hybrid"]
        self.hybrid = HybridModel(
            Contents("hybrid", **inner, arrays=contents.arrays_under(_HYBRID))
        )
        self.classes = self.hybrid.classes
        self.learnt = contents.arrays_under(self.prefix)

    @classmethod
    def assemble(cls, outline: Contents, hybrid: Contents, learnt: Weights) -> Contents:
        """`outline` with this `hybrid` and these arrays of the encoder inside it."""
        arrays = {_HYBRID + name: array for name, array in hybrid.arrays.items()}
        arrays |= {cls.prefix + name: array for name, array in learnt.items()}
        inner = {"settings": hybrid.settings, "fitted": hybrid.fitted}
        return replace(outline, fitted=outline.fitted | {"hybrid": inner}, arrays=arrays)

    def with_hybrid(self, hybrid: HybridModel, provenance: dict[str, Any]) -> Self:
        outline = replace(self.contents, provenance=provenance)
        contents = self.assemble(outline, hybrid.contents, self.learnt)
        return type(self)(contents, Options(base_model=self.base_folder))

    @abstractmethod
    def encoder_files(self) -> dict[str, bytes]:
        """The encoder as ONNX, and its tokenizer's definition."""

    def runtime_files(self) -> dict[str, bytes]:
        """The driver builds the graph, which takes memory and may take a download."""
        return super().runtime_files() | self.encoder_files()

    @cached_property
    def _runtime(self) -> tuple[Encoder, Tokenizer]:
        files = self.files if GRAPH in self.files else self.encoder_files()
        return Encoder(files), Tokenizer(files[TOKENIZER].decode())

    def cutter(self, sentences: Sentences) -> Passages:
        texts = sentences.texts.to_arrow()
        return Passages(self._runtime[1], texts, sentences.row_of, sentences.positions)

    def passages(self, sentences: Sentences, sent: np.ndarray) -> Iterator[Passage]:
        """Those that hold a `sent` sentence. They are cut the same whichever others are sent."""
        context = Context(**self.contents.settings["context"])
        wanted = np.isin(sentences.row_of, sentences.row_of[sent]) if context.judged else sent
        found = self.cutter(sentences).around(np.flatnonzero(wanted), context)
        return (passage for passage in found if sent[passage.sentences].any())

    def vectors(self, sentences: Sentences, sent: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        return self._runtime[0].vectors(self.passages(sentences, sent))

    def logits(self, sentences: Sentences, sent: np.ndarray) -> np.ndarray:
        """The head's outputs, a row per sentence. Only those of the `sent` have a meaning."""
        weight, bias = self.learnt["head.weight"].astype(np.float64), self.learnt["head.bias"]
        sums = np.zeros((len(sentences), len(bias)), np.float32)
        for sentence, vector in self.vectors(sentences, sent) if sent.any() else ():
            # Not through BLAS, whose order of sums varies with the processor.
            sums[sentence] = (weight * vector).sum(axis=1)
        return (sums + bias.astype(np.float32)).astype(np.float64)

    def screened(self, probabilities: np.ndarray) -> np.ndarray:
        """Which sentences `hybrid` passes on."""
        screen = self.contents.settings.get("screen") if self.screen is None else self.screen
        return probabilities > (-1 if screen is None else screen)

    def _predict(self, sentences: Sentences, ratings: np.ndarray) -> Scores:
        signals = self.hybrid.signals(sentences)
        quick = calibration.calibrated(self.hybrid.calibration, signals, sentences, ratings)
        # Each probability has its own screen, or the rating would reach `text_probability`.
        sent, sent_by_text = self.screened(quick.probability), self.screened(quick.text_probability)
        logits = self.logits(sentences, sent | sent_by_text)

        def judged(name: str, among: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
            terms = judged_terms(signals, logits, among, sentences, ratings)
            weights = self.contents.fitted["calibration"][name]
            return np.where(among, logistic(calibration.combine(weights, terms)), otherwise)

        text = judged("text", sent_by_text, quick.text_probability)
        rated = calibration.rated_or_text(judged("rated", sent, quick.probability), text)
        return Scores(
            rated,
            text,
            np.where(
                sent, logits[:, OUTPUTS.index("irony")] > 0, signals[:, calibration.IRONY] > 0
            ),
        )

    def evidence(self, sentences: Sentences) -> list[dict[str, Any]]:
        """With no screen, or a word's figure would be mostly whether the sentence passed it."""
        unscreened = copy(self)
        unscreened.screen = 0
        return word_effects(unscreened, sentences)
