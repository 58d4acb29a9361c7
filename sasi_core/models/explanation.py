"""One text's scores, with what the model saw in it."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from sasi_core.errors import InputError
from sasi_core.judge.passages import Passage, excerpt
from sasi_core.judge.verdicts import with_verdicts
from sasi_core.judge.wire import Verdict
from sasi_core.models.base.model import Model
from sasi_core.schema import INTERPRETATION
from sasi_core.text.sentences import split_reviews
from sasi_core.text.strings import as_arrow

_HEADLINE = ("score", "probability", "text_probability", "is_sarcastic", "kind", "decided_by")


def explain(
    model: Model,
    text: str,
    rating: float | None = None,
    product_title: str | None = None,
    judge: Callable[[Passage], list[Verdict] | None] | None = None,
) -> dict[str, Any]:
    """The text is split as a review would be. The headline figures are its top sentence's.

    A judge reads it with no screen.
    """
    review = pa.table(
        {"text": as_arrow([text]), "rating": [rating], "product_title": as_arrow([product_title])}
    )
    sentences = split_reviews(review)
    if not len(sentences):
        raise InputError("there is no text to explain")
    [whole] = model.score_reviews(review).to_pylist()
    part = excerpt(whole | {"product_title": product_title}, screen=0)
    if judge and part and (verdicts := judge(part.passage)) is not None:
        whole = with_verdicts(whole, part.positions, verdicts, model.threshold)
    if whole["probability"] is None:
        raise InputError(
            f"the text is not scored: it reads as another language ({whole['language']}), and the"
            " models know only English"
        )
    scored = whole["sentences"]
    spelt = sentences.tokens.to_lists(sentences.texts)
    for sentence, tokens, evidence in zip(scored, spelt, model.evidence(sentences), strict=True):
        for name in () if model.interpret or judge else INTERPRETATION.names:
            del sentence[name]
        classes = [{"token": token, "class": model.classes.describe(token)} for token in tokens]
        sentence.update(tokens=classes, **evidence)
    top = max(scored, key=lambda sentence: sentence["probability"])
    return {
        "text": text,
        "rating": rating,
        **{name: top[name] for name in _HEADLINE},
        "threshold": model.threshold,
        "model_id": model.model_id,
        "sentences": scored,
    }
