"""`hybrid` adds up four views of a sentence: n-grams, word windows, patterns and punctuation."""

from typing import Any

import numpy as np

from sasi_core.models.base.contents import Contents
from sasi_core.models.base.model import Options
from sasi_core.models.base.signals import IRONIC_PASSAGE, SARCASTIC, SignalModel
from sasi_core.models.hybrid import ngrams
from sasi_core.models.hybrid.windows import Windows
from sasi_core.patterns.exact import ExactMatcher
from sasi_core.patterns.word_classes import WordClasses
from sasi_core.text.sentences import Sentences


def punctuation_features(sentences: Sentences) -> np.ndarray:
    """The paper's five counts, damped, and a constant."""
    return np.column_stack([np.log1p(sentences.punctuation), np.ones(len(sentences))])


class HybridModel(SignalModel):
    def __init__(self, contents: Contents, options: Options | None = None) -> None:
        super().__init__(contents, options)
        self.classes = WordClasses(**contents.fitted["word_classes"])
        self.patterns: list[str] = contents.fitted["patterns"]
        self._index = ExactMatcher(self.patterns, self.classes)
        self._windows = Windows(contents.arrays)

    def views(self, sentences: Sentences) -> dict[str, np.ndarray]:
        """Each view's part of the three signals."""
        arrays, tokens = self.contents.arrays, sentences.tokens
        sentence, pattern = self._index.find(tokens)
        matched = arrays["pattern_weights"][pattern].T
        counts = zip(punctuation_features(sentences).T, arrays["punctuation_weights"], strict=True)
        return {
            "ngrams": ngrams.weigh(tokens, arrays["ngram_weights"]),
            "windows": self._windows.weigh(tokens),
            "patterns": np.column_stack(
                [np.bincount(sentence, w, len(sentences)) for w in matched]
            ),
            "punctuation": np.sum([np.outer(weights, count) for count, weights in counts], 0).T,
        }

    def signals(self, sentences: Sentences) -> np.ndarray:
        return sum(self.views(sentences).values(), np.zeros((len(sentences), 3)))

    def evidence(self, sentences: Sentences) -> list[dict[str, Any]]:
        weights, text = self.contents.arrays["pattern_weights"], self.calibration["text"]
        effects = weights[:, SARCASTIC] * text["sarcastic"]
        effects += weights[:, IRONIC_PASSAGE] * text["ironic_passage"]
        sentence, pattern = self._index.find(sentences.tokens)
        evidence = super().evidence(sentences)
        for index, own in enumerate(evidence):
            fired = sorted(pattern[sentence == index], key=lambda number: -abs(effects[number]))
            own["patterns"] = [
                {"pattern": self.patterns[number], "effect": round(effects[number].item(), 3)}
                for number in fired
            ]
        return evidence
