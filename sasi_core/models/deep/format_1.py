"""A `deep` model stored in format 1, whose encoder reads each sentence with no context."""

from collections.abc import Iterator

import numpy as np

from sasi_core.encoder.passages import Passage
from sasi_core.models.base.model import Scores
from sasi_core.models.base.signals import PLEASED, calibrated
from sasi_core.models.deep.model import DeepModel
from sasi_core.text.sentences import Sentences


class Format1DeepModel(DeepModel):
    def passages(self, sentences: Sentences, sent: np.ndarray) -> Iterator[Passage]:
        return map(self.cutter(sentences).alone, np.flatnonzero(sent).tolist())

    def _predict(self, sentences: Sentences, ratings: np.ndarray) -> Scores:
        signals = self.hybrid.signals(sentences)
        quick = calibrated(self.hybrid.calibration, signals, sentences, ratings)
        sent, share = self.screened(quick.text_probability), self.contents.settings["hybrid_share"]
        logits = self.logits(sentences, sent)[sent]
        signals[sent, :PLEASED] = share * signals[sent, :PLEASED] + (1 - share) * logits
        full = calibrated(self.contents.fitted["calibration"], signals, sentences, ratings)
        return full._replace(
            probability=np.where(sent, full.probability, quick.probability),
            text_probability=np.where(sent, full.text_probability, quick.text_probability),
        )
