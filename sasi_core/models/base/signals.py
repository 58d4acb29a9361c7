"""What `hybrid` and `deep` share: three signals per sentence, calibrated into probabilities."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from sasi_core.models.base.model import Model, Scores, per_review
from sasi_core.text.sentences import Sentences
from sasi_core.text.strings import Strings
from sasi_core.text.tokens import Tokens, tokenise

# Logits of: the sentence is sarcastic; it lies in an ironic passage; it sounds pleased.
SARCASTIC, IRONIC_PASSAGE, PLEASED = range(3)
Terms = dict[str, np.ndarray]
_MOST_WORDS_EXPLAINED = 100


def logistic(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -40, 40)))


def _displeasure(ratings: np.ndarray) -> np.ndarray:
    return (3 - ratings) / 2


def sentence_terms(signals: np.ndarray, sentences: Sentences, ratings: np.ndarray) -> Terms:
    """`ratings` is per input row. The terms that use it are NaN where it is."""
    displeasure = _displeasure(ratings)[sentences.row_of]
    return {
        "sarcastic": signals[:, SARCASTIC],
        "ironic_passage": signals[:, IRONIC_PASSAGE],
        "title": sentences.positions == 0,
        "displeasure": displeasure,
        "clash": np.maximum(displeasure, 0) * logistic(signals[:, PLEASED]),
    }


def review_terms(signals: np.ndarray, sentences: Sentences, ratings: np.ndarray) -> Terms:
    count = np.maximum(np.diff(sentences.starts), 1)
    highest = per_review(np.maximum, signals[:, :PLEASED], sentences.starts)
    mean = per_review(np.add, signals[:, :PLEASED], sentences.starts) / count[:, None]
    return {
        "highest_sarcastic": highest[:, SARCASTIC],
        "highest_ironic_passage": highest[:, IRONIC_PASSAGE],
        "mean_sarcastic": mean[:, SARCASTIC],
        "mean_ironic_passage": mean[:, IRONIC_PASSAGE],
        "log_sentences": np.log(count),
        "displeasure": _displeasure(ratings),
    }


def combine(weights: Mapping[str, float], terms: Terms) -> np.ndarray:
    """A logit. Term by term and in a fixed order, so that no batch size changes its rounding."""
    named = sorted(weights.keys() - {"intercept"})
    return sum((weights[name] * terms[name] for name in named), np.asarray(weights["intercept"]))


def text_logits(
    calibration: Mapping[str, Any], signals: np.ndarray, sentences: Sentences
) -> np.ndarray:
    unrated = np.full(len(sentences.starts) - 1, np.nan)
    return combine(calibration["text"], sentence_terms(signals, sentences, unrated))


def calibrated(
    calibration: Mapping[str, Any], signals: np.ndarray, sentences: Sentences, ratings: np.ndarray
) -> Scores:
    """Where the rating is missing, the calibrations that do without it stand in."""
    terms = sentence_terms(signals, sentences, ratings)
    text, rated = (combine(calibration[name], terms) for name in ("text", "rated"))
    terms = review_terms(signals, sentences, ratings)
    review_text, review = (combine(calibration[n], terms) for n in ("review_text", "review_rated"))
    return Scores(
        logistic(np.where(np.isnan(rated), text, rated)),
        logistic(text),
        logistic(np.where(np.isnan(review), review_text, review)),
    )


class SignalModel(Model):
    @property
    def calibration(self) -> dict[str, dict[str, float]]:
        return self.contents.fitted["calibration"]

    @abstractmethod
    def signals(self, sentences: Sentences) -> np.ndarray:
        """A row of three logits per sentence, from its text alone."""

    def predict(self, sentences: Sentences, ratings: np.ndarray) -> Scores:
        return calibrated(self.calibration, self.signals(sentences), sentences, ratings)

    def evidence(self, sentences: Sentences) -> list[dict[str, Any]]:
        spelt = sentences.tokens.to_lists(sentences.texts)
        return [{"words": self._effects(sentences, *numbered)} for numbered in enumerate(spelt)]

    def _effects(self, sentences: Sentences, index: int, words: list[str]) -> list[dict[str, Any]]:
        """How much each word adds to the text's logit: what is lost by leaving it out."""
        words = words[:_MOST_WORDS_EXPLAINED]
        variants = _leave_one_out(sentences, index, len(words))
        *without, whole = text_logits(self.calibration, self.signals(variants), variants).tolist()
        return [
            {"word": word, "effect": round(whole - logit, 3)}
            for word, logit in zip(words, without, strict=True)
        ]


def _leave_one_out(sentences: Sentences, index: int, count: int) -> Sentences:
    """The sentence without each of its first `count` tokens, and then whole."""
    tokens, (data, bounds) = sentences.tokens, sentences.texts
    own = np.arange(*tokens.offsets[index : index + 2])
    start, end = bounds[index : index + 2]
    gaps = [*tokens.spans[own[:count]], (end, end)]
    texts = Strings.of([(bytes(data[start:a]) + bytes(data[b:end])).decode() for a, b in gaps])
    kept = [*(np.delete(own, place) for place in range(count)), own]
    chosen, offsets = np.concatenate(kept), np.cumsum([0, *map(len, kept)])
    return Sentences(
        texts,
        Tokens(tokens.keys[chosen], tokens.kinds[chosen], tokens.spans[chosen], offsets),
        tokenise(texts)[1],
        np.full(count + 1, sentences.positions[index]),
        np.arange(count + 2),
        np.arange(count + 1),
    )
