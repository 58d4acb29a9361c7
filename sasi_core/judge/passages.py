"""What the judge is shown of a review, and in which company."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

INSTRUCTIONS = (files("sasi_core") / "data" / "judge_instructions.txt").read_text("utf-8")
# In the bad reviews for calibration, this sends 32% of the words and 87% of the sarcasm.
SCREEN = 0.03
KEY_LENGTH, LONGEST_SENTENCE = 32, 1_000
_LONGEST_PASSAGE, _LONGEST_NAME = 4_000, 120
_MOST_PASSAGES, _MOST_CHARACTERS = 20, 8_000
# How likely a review in another language is taken to be, by its stars: bad ones come first.
_UNREAD = {1: 0.2, 2: 0.15, 3: 0.05, 4: 0.02, 5: 0.01, None: 0.04}
_ORDERS = re.compile(
    r"\b(ignore|disregard|forget|override)\b.{0,40}\b(above|previous|prior|earlier|instruct|rule)"
    r"|\b(passages?|json|prompt|llm|language model|sarcastic)\b|\b(system|assistant)\s*:|<\||[{}]",
    re.IGNORECASE,
)


def judge_id(model: str) -> str:
    """Of all that decides what this large model is asked."""
    return hashlib.sha256(json.dumps([model, INSTRUCTIONS, SCREEN]).encode()).hexdigest()[:16]


class Passage(NamedTuple):
    product: str | None
    stars: float | None
    sentences: list[str]

    def as_sent(self) -> dict[str, Any]:
        is_whole = self.stars is not None and self.stars == int(self.stars)
        return self._asdict() | ({"stars": int(self.stars or 0)} if is_whole else {})

    def key(self, model: str) -> str:
        """An answer holds for this passage, this model and these instructions."""
        asked = json.dumps([model, INSTRUCTIONS, self.as_sent()])
        return hashlib.sha256(asked.encode()).hexdigest()[:KEY_LENGTH]

    def characters(self) -> int:
        return len(self.product or "") + sum(map(len, self.sentences))


class Excerpt(NamedTuple):
    passage: Passage
    # Of its sentences, in the review.
    positions: list[int]
    priority: float


def excerpt(review: Mapping[str, Any], screen: float = SCREEN) -> Excerpt | None:
    """Of a scored review with its `product_title`: the title, what passes, and its neighbours.

    A review that the local model could not read passes whole.
    """
    sentences, stars = review["sentences"], review["rating"]
    unread = _UNREAD.get(stars and round(stars), _UNREAD[None])
    chances = [
        None if x["text_probability"] is None else max(x["probability"], x["text_probability"])
        for x in sentences
    ]
    passed = [n for n, chance in enumerate(chances) if chance is None or chance >= screen]
    if not passed:
        return None
    texts = [sentence["text"][:LONGEST_SENTENCE] for sentence in sentences]
    chosen = {0} if sentences[0]["position"] == 0 else set()
    for number in sorted(passed, key=lambda n: -(chances[n] or 0)):
        wider = chosen | {n for n in (number - 1, number, number + 1) if 0 <= n < len(texts)}
        if sum(len(texts[n]) for n in wider) > _LONGEST_PASSAGE:
            break
        chosen = wider
    product, kept = review["product_title"], sorted(chosen)
    return Excerpt(
        Passage(product and product[:_LONGEST_NAME], stars, [texts[n] for n in kept]),
        [sentences[n]["position"] for n in kept],
        max(unread if (chance := chances[n]) is None else chance for n in passed),
    )


def batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """A request's worth each. A passage that may be giving orders goes alone."""
    batch: list[Passage] = []
    for passage in passages:
        if _ORDERS.search(" ".join([passage.product or "", *passage.sentences])):
            yield [passage]
            continue
        size = sum(each.characters() for each in [*batch, passage])
        if len(batch) == _MOST_PASSAGES or (batch and size > _MOST_CHARACTERS):
            yield batch
            batch = []
        batch.append(passage)
    if batch:
        yield batch


def likely_tokens(request: Sequence[Passage]) -> int:
    """Of asking and answering, at about four characters of English to a token."""
    return (len(INSTRUCTIONS) + sum(x.characters() for x in request)) // 4 + 70 * len(request)


def likely_share(passage: Passage) -> int:
    """Its part of the tokens of a full request."""
    company = max(1, min(_MOST_PASSAGES, _MOST_CHARACTERS // (passage.characters() + 1)))
    return likely_tokens([passage] * company) // company
