"""`hybrid` adds up four views of a sentence: n-grams, word windows, patterns and punctuation."""

from typing import Any

import numpy as np
from scipy import special

from sasi_core.models.base import ngrams
from sasi_core.models.base.contents import Contents
from sasi_core.models.base.model import Model, Options, Scores
from sasi_core.models.base.signals import IRONIC_PASSAGE, IRONY, SARCASTIC, calibrated
from sasi_core.models.base.word_effects import word_effects
from sasi_core.models.hybrid.windows import Windows
from sasi_core.patterns.exact import ExactMatcher
from sasi_core.patterns.word_classes import WordClasses
from sasi_core.text.sentences import Sentences


def punctuation_features(sentences: Sentences) -> np.ndarray:
    """The paper's five counts, damped, and a constant."""
    return np.column_stack([special.log1p(sentences.punctuation), np.ones(len(sentences))])


class HybridModel(Model):
    def __init__(self, contents: Contents, options: Options | None = None) -> None:
        super().__init__(contents, options)
        self.classes = WordClasses(**contents.fitted["word_classes"])
        self.patterns: list[str] = contents.fitted["patterns"]
        self._index = ExactMatcher(self.patterns, self.classes)
        self._windows = Windows(contents.arrays)
        self.calibration = contents.fitted.get("calibration", {})
        # The kernel sums four columns, and a model of format 1 has three.
        weights = contents.arrays["ngram_weights"]
        self._signal_count = weights.shape[1]
        self._ngram_weights = np.pad(weights, ((0, 0), (0, IRONY + 1 - self._signal_count)))

    def views(self, sentences: Sentences) -> dict[str, np.ndarray]:
        """Each view's part of the signals."""
        arrays, tokens = self.contents.arrays, sentences.tokens
        sentence, pattern = self._index.find(tokens)
        matched = arrays["pattern_weights"][pattern].T
        counts = zip(punctuation_features(sentences).T, arrays["punctuation_weights"], strict=True)
        return {
            "ngrams": ngrams.weigh(tokens, self._ngram_weights)[:, : self._signal_count],
            "windows": self._windows.weigh(tokens),
            "patterns": np.column_stack(
                [np.bincount(sentence, w, len(sentences)) for w in matched]
            ),
            "punctuation": np.sum([np.outer(weights, count) for count, weights in counts], 0).T,
        }

    def signals(self, sentences: Sentences) -> np.ndarray:
        """A row of logits per sentence, from its own text alone."""
        return sum(self.views(sentences).values(), np.zeros((len(sentences), self._signal_count)))

    def _predict(self, sentences: Sentences, ratings: np.ndarray) -> Scores:
        return calibrated(self.calibration, self.signals(sentences), sentences, ratings)

    def evidence(self, sentences: Sentences) -> list[dict[str, Any]]:
        weights, text = self.contents.arrays["pattern_weights"], self.calibration["text"]
        effects = weights[:, SARCASTIC] * text["sarcastic"]
        effects += weights[:, IRONIC_PASSAGE] * text["ironic_passage"]
        sentence, pattern = self._index.find(sentences.tokens)
        evidence = word_effects(self, sentences)
        for index, own in enumerate(evidence):
            fired = sorted(pattern[sentence == index], key=lambda number: -abs(effects[number]))
            own["patterns"] = [
                {"pattern": self.patterns[number], "effect": round(effects[number].item(), 3)}
                for number in fired
            ]
        return evidence
