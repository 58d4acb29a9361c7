"""How much each word adds to a sentence's logit: what is lost by leaving it out."""

from typing import Any

import numpy as np

from sasi_core.models.base.model import Model
from sasi_core.text.sentences import Sentences
from sasi_core.text.strings import Strings
from sasi_core.text.tokens import Tokens, tokenise

_MOST_WORDS = 100


def word_effects(model: Model, sentences: Sentences) -> list[dict[str, Any]]:
    """Each sentence is taken by itself, with no neighbours and no rating."""
    evidence = []
    for index, words in enumerate(sentences.tokens.to_lists(sentences.texts)):
        variants = _leave_one_out(sentences, index, len(words[:_MOST_WORDS]))
        *without, whole = model.text_logits(variants).tolist()
        effects = zip(words, without, strict=False)
        evidence.append({"words": [{"word": w, "effect": round(whole - z, 3)} for w, z in effects]})
    return evidence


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
