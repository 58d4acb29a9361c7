"""From a scorer's logits for each sentence to calibrated probabilities."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import special

from sasi_core.models.base.model import Scores, per_review
from sasi_core.text.sentences import Sentences

# Logits of: the sentence is sarcastic; it lies in an ironic passage; it sounds pleased; if it is
# sarcastic, it is irony and not snark. Models of format 1 have only the first three.
SARCASTIC, IRONIC_PASSAGE, PLEASED, IRONY = range(4)
Terms = dict[str, np.ndarray]
# Stands in for the neighbour that a sentence lacks.
_USUAL_CHANCE = 0.03


def logistic(logits: np.ndarray) -> np.ndarray:
    """SciPy's, since the last digit of NumPy's `exp` varies with its version and the processor."""
    return special.expit(np.clip(logits, -40, 40))


def displeasure(ratings: np.ndarray) -> np.ndarray:
    return (3 - ratings) / 2


def sentence_terms(signals: np.ndarray, sentences: Sentences, ratings: np.ndarray) -> Terms:
    """`ratings` is per input row. The terms that use it are NaN where it is."""
    displeased, pleased = displeasure(ratings)[sentences.row_of], logistic(signals[:, PLEASED])
    review_pleased = _review_mean(pleased, sentences)
    # The fewer sentences a review has, the less it says of each, and the more their words must.
    brevity = 1 / _review_length(sentences)
    return {
        "sarcastic": signals[:, SARCASTIC],
        "ironic_passage": signals[:, IRONIC_PASSAGE],
        "title": sentences.positions == 0,
        "pleased": pleased,
        "review_pleased": review_pleased,
        "clash_with_review": np.maximum(pleased - review_pleased, 0),
        "review_ironic": _review_mean(signals[:, IRONIC_PASSAGE], sentences),
        **company_terms(logistic(signals[:, SARCASTIC]), sentences),
        "brevity": brevity,
        "brief_sarcastic": brevity * signals[:, SARCASTIC],
        "brief_pleased": brevity * pleased,
        "displeasure": displeased,
        "clash": np.maximum(displeased, 0) * pleased,
    }


def company_terms(chances: np.ndarray, sentences: Sentences) -> Terms:
    """Sarcasm comes in runs, and some writers are given to it."""
    joined = sentences.row_of[1:] == sentences.row_of[:-1]
    before, after = np.full((2, len(chances)), _USUAL_CHANCE)
    before[1:][joined], after[:-1][joined] = chances[:-1][joined], chances[1:][joined]
    sizes = _review_length(sentences)
    others = np.maximum(_review_mean(chances, sentences) + (_USUAL_CHANCE - chances) / sizes, 0)
    return {"neighbours": np.sqrt(before + after), "others": np.sqrt(others)}


def _review_length(sentences: Sentences) -> np.ndarray:
    return np.diff(sentences.starts)[sentences.row_of]


def _review_mean(values: np.ndarray, sentences: Sentences) -> np.ndarray:
    return np.bincount(sentences.row_of, values)[sentences.row_of] / _review_length(sentences)


def combine(weights: Mapping[str, float], terms: Terms) -> np.ndarray:
    """A logit. Term by term and in a fixed order, so that no batch size changes its rounding."""
    named = sorted(weights.keys() - {"intercept"})
    return sum((weights[name] * terms[name] for name in named), np.asarray(weights["intercept"]))


def rated_or_text(rated: np.ndarray, text: np.ndarray) -> np.ndarray:
    """Where the rating is missing, the calibration that does without it stands in."""
    return np.where(np.isnan(rated), text, rated)


def calibrated(
    calibration: Mapping[str, Any], signals: np.ndarray, sentences: Sentences, ratings: np.ndarray
) -> Scores:
    terms = sentence_terms(signals, sentences, ratings)
    text, rated = (combine(calibration[name], terms) for name in ("text", "rated"))
    probabilities = logistic(rated_or_text(rated, text)), logistic(text)
    if "review_text" in calibration:
        review = _format_1_review_probability(calibration, signals, sentences, ratings)
        return Scores(*probabilities, review_probability=review)
    return Scores(*probabilities, is_irony=signals[:, IRONY] > 0)


def _format_1_review_probability(
    calibration: Mapping[str, Any], signals: np.ndarray, sentences: Sentences, ratings: np.ndarray
) -> np.ndarray:
    count = np.maximum(np.diff(sentences.starts), 1)
    highest = per_review(np.maximum, signals[:, :PLEASED], sentences.starts)
    mean = per_review(np.add, signals[:, :PLEASED], sentences.starts) / count[:, None]
    terms = {
        "highest_sarcastic": highest[:, SARCASTIC],
        "highest_ironic_passage": highest[:, IRONIC_PASSAGE],
        "mean_sarcastic": mean[:, SARCASTIC],
        "mean_ironic_passage": mean[:, IRONIC_PASSAGE],
        "log_sentences": np.log(count),
        "displeasure": displeasure(ratings),
    }
    rated, text = (combine(calibration[name], terms) for name in ("review_rated", "review_text"))
    return logistic(rated_or_text(rated, text))
