"""Draws what an encoder reads from the labelled sentences, and says how far it missed."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa
import torch
from torch.nn import functional

from sasi_core.encoder import finetuning
from sasi_core.encoder.architecture import OUTPUTS
from sasi_core.encoder.passages import Context, Passage, Passages, Tokenizer

# Passages, and the loss of the logits for the sentences that they judge.
Lesson = tuple[list[Passage], Callable[[torch.Tensor], torch.Tensor]]

BATCH_TOKENS = 768
# For each sarcastic sentence, this many sincere ones are drawn, the harder the likelier.
_SINCERE_PER_SARCASTIC = 1.6
# How often a drawn sentence brings each neighbour, and its title. Else it must stand alone.
_BEFORE, _AFTER, _TITLE = 0.6, 0.3, 0.4
# Games and films have half of the labels, so a pass takes only this share of their reviews.
_PLENTIFUL, _PLENTIFUL_SHARE = ("steam", "steam_negative", "steam_disliked", "imdb"), 0.7
# Written text is far richer in sarcasm than any corpus. Its offsets take most of that out.
_WRITTEN = {"written": (0.4, 2.0), "twin": (0.8, 0.7), "other": (0.5, 2.0)}  # share, offset
TARGETS = ["sarcastic", "ironic_passage", "passage_weight", "irony", "rating", "offset"]


def _draw(table: pd.DataFrame, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The sentences to learn from, and what drawing them adds to the odds of being sarcastic.

    Local case-control sampling (Fithian and Hastie, 2014): with that added to its logit in
    training, the network learns the odds of undrawn text while it skips most easy sentences.
    """
    sarcastic, hardness = (table.sarcastic == 1).to_numpy(), table.suspicion.to_numpy() ** 0.8
    real = ~table.source.isin(_WRITTEN).to_numpy()
    share = _SINCERE_PER_SARCASTIC * (sarcastic & real).sum() / hardness[~sarcastic & real].sum()
    chance = np.minimum(share * hardness, 1)
    by_people = (table.source == "filatova").to_numpy()
    chance[by_people] = 0.2 + 0.25 * table.ironic_passage[by_people]
    drawn = (random.random(len(table)) < np.where(sarcastic, 1, chance)) & real
    joined = (table.review_key == table.review_key.shift(-1)).to_numpy()
    before = np.roll(drawn, -1) & joined & (random.random(len(table)) < _BEFORE)
    after = np.roll(drawn & joined, 1) & (random.random(len(table)) < _AFTER)
    offsets = np.where(before | after, 0, -np.log(chance))
    taken = np.where(table.corpus.isin(_PLENTIFUL), _PLENTIFUL_SHARE, 1)
    for source, (part, offset) in _WRITTEN.items():
        own = (table.source == source).to_numpy()
        taken[own], offsets[own] = part, offset
    lots = random.random(len(table))[review_numbers(table)]
    return (drawn | before | after | ~real) & (lots < taken), offsets


def review_numbers(table: pd.DataFrame) -> np.ndarray:
    return (table.review_key != table.review_key.shift()).cumsum().to_numpy() - 1


def cutter(table: pd.DataFrame, tokenizer: Tokenizer) -> Passages:
    texts = pa.array(table.text.to_list())
    return Passages(tokenizer, texts, review_numbers(table), table.position.to_numpy())


def batched(
    passages: list[Passage], targets: torch.Tensor, loss: Callable, random: np.random.Generator
) -> Iterator[Lesson]:
    for batch in finetuning.batches(passages, random, BATCH_TOKENS):
        rows = [row for passage in batch for row in passage.sentences]
        yield batch, partial(loss, said=targets[rows])


def from_labels(table: pd.DataFrame, tokenizer: Tokenizer) -> Iterator[Lesson]:
    """Pass after pass, each with every sarcastic sentence and a new draw of the others."""
    cut = cutter(table, tokenizer)
    for number in count():
        random = np.random.default_rng(number)
        drawn, offsets = _draw(table, random)
        titled = random.random(len(table))[review_numbers(table)] < _TITLE
        passages = [
            *cut.around(np.flatnonzero(drawn & titled), Context(12, 0, 0, judged=96)),
            *cut.around(np.flatnonzero(drawn & ~titled), Context(0, 0, 0, judged=96)),
        ]
        print(f"pass {number + 1}: {sum(len(p.ids) for p in passages):,} pieces")
        said = torch.tensor(table.assign(offset=offsets)[TARGETS].to_numpy(np.float32))
        yield from batched(passages, said, _loss, random)


def from_lines(lines: pd.DataFrame, tokenizer: Tokenizer, offset: float) -> Iterator[Lesson]:
    """Pass after pass over lines that stand alone."""
    table = lines.assign(review_key=lines.text, position=1, offset=offset, passage_weight=0)
    passages = list(cutter(table, tokenizer).around(np.arange(len(table)), Context(0, 0, 0, 0)))
    said = torch.tensor(table.reindex(columns=TARGETS).to_numpy(np.float32))
    for number in count():
        yield from batched(passages, said, _loss, np.random.default_rng(number))


def with_rating(logits: torch.Tensor, ratings: torch.Tensor) -> torch.Tensor:
    sarcastic, _, _, if_displeased, if_pleased = logits.T[: len(OUTPUTS)]
    displeasure = ((3 - ratings) / 2).nan_to_num()
    return sarcastic + displeasure.relu() * if_displeased + (-displeasure).relu() * if_pleased


def _loss(logits: torch.Tensor, said: torch.Tensor) -> torch.Tensor:
    """Each sentence is judged twice, with its rating and without, so the words must carry it."""
    known = dict(zip(TARGETS, said.T, strict=True))

    def missed(own: torch.Tensor, name: str, weight: torch.Tensor | float = 1.0) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(
            own, known[name].nan_to_num(), ~known[name].isnan() * weight, reduction="sum"
        )

    unrated, rated = logits[:, 0], with_rating(logits, known["rating"])
    main = sum(missed(own + known["offset"], "sarcastic") for own in (unrated, rated)) / 2
    marked = missed(logits[:, 1], "ironic_passage", known["passage_weight"])
    return (main + marked + 0.2 * missed(logits[:, 2], "irony")) / 32
