"""The `paper` model: SASI's feature vectors and its weighted k-nearest-neighbours vote."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from sasi_core.models.base.contents import Contents
from sasi_core.models.base.model import Model, Options, Scores
from sasi_core.models.paper.neighbours import Neighbours
from sasi_core.patterns.matching import UNIT, Matcher
from sasi_core.patterns.word_classes import WordClasses
from sasi_core.text.sentences import Sentences
from sasi_core.text.tokens import PUNCTUATION_FEATURES, Tokens

# A score that rounds to 3 or more, as a probability: (2.5 - 1) / 4.
THRESHOLD = 0.375
_BLOCK = 128  # sentences whose distance bounds fit the processor's cache together


class Features:
    """A value for each pattern, then the punctuation counts over their training maxima."""

    def __init__(self, settings: dict[str, Any], fitted: dict[str, Any]) -> None:
        self.classes = WordClasses(**fitted["word_classes"])
        self.patterns: list[str] = fitted["patterns"]
        self._maxima = np.array(fitted["punctuation_maxima"])
        self._matcher = Matcher(self.patterns, self.classes, settings["alpha"], settings["gamma"])

    def vectors(
        self, tokens: Tokens, starts: np.ndarray, ends: np.ndarray, punctuation: np.ndarray
    ) -> np.ndarray:
        count, extra = len(self.patterns), len(self._maxima)
        out = np.empty((len(starts), count + extra), np.int16)
        self._matcher.match(tokens, starts, ends, out)
        out[:, count:] = np.rint(UNIT * np.minimum(punctuation[:, :extra] / self._maxima, 1))
        return out


class PaperModel(Model):
    def __init__(self, contents: Contents, options: Options | None = None) -> None:
        super().__init__(contents, options)
        self.features = Features(contents.settings, contents.fitted)
        self.classes = self.features.classes
        self.labels = contents.arrays["labels"].astype(np.int64)
        counts = np.bincount(self.labels)[self.labels]
        inverse = contents.settings["vote_weights"] == "inverse"
        # One entry more, of no weight, for the -1 that stands for a missing neighbour.
        self._weights = np.append(1 / counts if inverse else counts, 0.0)

    @cached_property
    def neighbours(self) -> Neighbours:
        k = self.contents.settings["neighbours"]
        return Neighbours(self.contents.arrays["vectors"], k, len(self.features.patterns))

    def vectors(self, sentences: Sentences) -> Iterator[np.ndarray]:
        offsets = sentences.tokens.offsets
        last = np.arange(1, len(offsets))
        if self.contents.settings["context"]:
            last = np.minimum(last + 1, sentences.starts[sentences.row_of + 1])
        for first in range(0, len(sentences), _BLOCK):
            block = slice(first, first + _BLOCK)
            yield self.features.vectors(
                sentences.tokens,
                offsets[:-1][block],
                offsets[last[block]],
                sentences.punctuation[block],
            )

    def vote(self, nearest: np.ndarray) -> np.ndarray:
        """The weighted average of the neighbours' labels, or 1 where there is no neighbour."""
        weights = self._weights[nearest]
        total = weights.sum(axis=1)
        votes = (weights * self.labels[nearest]).sum(axis=1)
        return np.divide(votes, total, out=np.ones(len(total)), where=total > 0).round(12)

    def _predict(self, sentences: Sentences, ratings: np.ndarray) -> Scores:
        votes = [self.vote(self.neighbours.nearest(part)[0]) for part in self.vectors(sentences)]
        probability = (np.concatenate([np.empty(0), *votes]) - 1) / 4
        return Scores(probability, probability)

    def evidence(self, sentences: Sentences) -> list[dict[str, Any]]:
        return [self._evidence(vector) for part in self.vectors(sentences) for vector in part]

    def _evidence(self, vector: np.ndarray) -> dict[str, Any]:
        patterns = self.features.patterns
        values, punctuation = np.split((vector / UNIT).round(3), [len(patterns)])
        fired = np.argsort(-values, kind="stable")[: np.count_nonzero(values)]
        nearest, distances = (found[0] for found in self.neighbours.nearest(vector[None]))
        return {
            "patterns": [{"pattern": patterns[i], "value": values[i].item()} for i in fired],
            "punctuation": dict(zip(PUNCTUATION_FEATURES, punctuation.tolist(), strict=False)),
            "neighbours": [
                {"label": self.labels[index].item(), "distance": round(squared**0.5 / UNIT, 3)}
                for index, squared in zip(nearest, distances.tolist(), strict=True)
                if index >= 0
            ],
        }
