"""What the judge's verdicts and a person's corrections make of a review's scores."""

from collections.abc import Mapping, Sequence
from typing import Any

from sasi_core.judge.wire import Verdict
from sasi_core.schema import INTERPRETATION

Review = dict[str, Any]

# By grade, the share of such sentences that were model-labelled sarcastic, of 1,683 that one
# large model judged in the reviews for calibration. 1 is read and not listed.
PROBABILITIES = {1: 0.002, 2: 0.06, 3: 0.46, 4: 0.9, 5: 0.98}
LEAST_SARCASTIC_GRADE = 3
_UNFLAGGED = dict.fromkeys([*INTERPRETATION.names, "kind", "about"])


def with_verdicts(
    review: Review, positions: Sequence[int], verdicts: Sequence[Verdict], threshold: float
) -> Review:
    """Once the judge has read the sentences at `positions`."""
    listed = {positions[verdict.sentence]: verdict for verdict in verdicts}

    def judged(sentence: dict[str, Any]) -> dict[str, Any]:
        # The rest of a long review in another language has no other figure to go by.
        if sentence["position"] not in positions and sentence["probability"] is not None:
            return sentence
        verdict = listed.get(sentence["position"])
        probability = PROBABILITIES[verdict.grade if verdict else 1]
        decided = _decided(sentence | _UNFLAGGED, "judge", probability, probability >= threshold)
        if verdict and decided["is_sarcastic"]:
            return decided | verdict.model_dump(include={"kind", "literal", "about"})
        return decided

    return _with_sentences(review, [*map(judged, review["sentences"])])


def with_corrections(review: Review, grades: Mapping[str, int]) -> Review:
    """`grades` are by a sentence's text, so one lapses when its sentence is edited."""

    def corrected(sentence: dict[str, Any]) -> dict[str, Any]:
        if sentence["text"] not in grades or sentence["probability"] is None:
            return sentence
        is_sarcastic = grades[sentence["text"]] >= LEAST_SARCASTIC_GRADE
        kept = sentence if is_sarcastic else sentence | _UNFLAGGED
        return _decided(kept, "person", float(is_sarcastic), is_sarcastic)

    return _with_sentences(review, [*map(corrected, review["sentences"])])


def _decided(sentence: dict[str, Any], by: str, probability: float, flag: bool) -> dict[str, Any]:
    figures = {"probability": probability, "score": 1 + 4 * probability, "is_sarcastic": flag}
    return sentence | figures | {"decided_by": by}


def _with_sentences(review: Review, sentences: list[dict[str, Any]]) -> Review:
    if sentences == review["sentences"]:
        return review
    return review | {
        "sentences": sentences,
        "probability": max(each["probability"] for each in sentences),
        "is_sarcastic": any(each["is_sarcastic"] for each in sentences),
    }
