"""Has the teacher read reviews, so that the small models can learn from what it says."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import NamedTuple

import corpora
import labels
import lessons
import numpy as np
import pandas as pd
import torch
from lessons import Lesson
from sklearn.decomposition import PCA
from torch.nn import functional

from sasi_core import load_model
from sasi_core.encoder import base, graph
from sasi_core.encoder.architecture import OUTPUTS, ROBERTA, Weights
from sasi_core.encoder.passages import Context, Passage, Tokenizer
from sasi_core.encoder.runtime import Encoder

SENTENCES, _SHARDS = 230_000, 46
# The student also learns the teacher's vector of a sentence, in this many principal components.
FEATURES = 48
_GLAD_REVIEWS = 12_000  # of each corpus
_ALONE = 0.3  # the share of sentences that are read with no context
_TEMPERATURE = 2.0


class Readings(NamedTuple):
    sentences: pd.DataFrame  # of whole reviews, with `chosen` and `alone`
    said: np.ndarray  # for each chosen sentence: the teacher's outputs, and then its features


def _candidates(data: Path, reviews: pd.DataFrame) -> pd.DataFrame:
    """Sentences are chosen the likelier, the more the shipped `hybrid` suspects them. Small corpora
    and unlabelled reviews are favoured."""
    train = labels.open_to_training(data, reviews).sample(frac=1, random_state=0)
    glad = train.rating > 3
    train = pd.concat([train[~glad], train[glad].groupby("corpus").head(_GLAD_REVIEWS)])
    scored = load_model("hybrid").score_flat(corpora.as_table(train))
    suspicion = np.fmax(scored["probability"], 2 * scored["text_probability"].to_numpy())
    table = corpora.sentences(train)
    odds = pd.Series(np.nan_to_num(suspicion))
    odds /= odds.groupby(table.corpus).transform("sum") ** 0.5
    odds *= np.where(table.review_key.isin(labels.read_reviews(data).index), 0.6, 1)
    random = np.random.default_rng(0)
    priority = odds / random.random(len(table))
    chosen = priority >= np.sort(priority)[-SENTENCES]
    table = table.assign(chosen=chosen, alone=random.random(len(table)) < _ALONE)
    return table[table.review_key.isin(table.review_key[chosen])].reset_index(drop=True)


def _passages(table: pd.DataFrame, tokenizer: Tokenizer, context: Context) -> list[Passage]:
    """One for each chosen sentence, in order. Teacher and student see the same words."""
    cut = lessons.cutter(table, tokenizer)
    alone = cut.around(np.flatnonzero(table.chosen & table.alone), Context(0, 0, 0, 0))
    amid = cut.around(np.flatnonzero(table.chosen & ~table.alone), context)
    return sorted([*alone, *amid], key=lambda passage: passage.sentences[0])


def readings(
    data: Path, reviews: pd.DataFrame, adapter: Weights, context: Context, work: Path
) -> Readings:
    """Kept in `work` shard by shard."""
    listed = work / "candidates.parquet"
    if not listed.exists():
        _candidates(data, reviews).to_parquet(listed)
    table, shards = pd.read_parquet(listed), [work / f"read-{n}.npy" for n in range(_SHARDS)]
    if missing := [number for number, path in enumerate(shards) if not path.exists()]:
        passages = _passages(
            table, Tokenizer(base.locate(base.TOKENIZER, None).read_text()), context
        )
        teacher = Encoder(graph.build(ROBERTA, base.load_weights(None) | adapter))
        size = SENTENCES // _SHARDS

        def read(number: int) -> None:
            found = dict(teacher.vectors(passages[number * size :][:size]))
            np.save(shards[number], np.array([found[row] for row in sorted(found)], np.float32))
            print(f"the teacher has read shard {number + 1} of {_SHARDS}")

        list(ThreadPoolExecutor(2).map(read, missing))
    vectors = np.concatenate([np.load(path) for path in shards])
    features = PCA(FEATURES, random_state=0).fit(vectors[::10]).transform(vectors)
    features /= np.sqrt(features.std(axis=0) * features.std(axis=0).mean())
    logits = vectors @ adapter["head.weight"].astype(np.float32).T + adapter["head.bias"]
    return Readings(table, np.column_stack([logits, features]).astype(np.float32))


def from_teacher(read: Readings, tokenizer: Tokenizer, context: Context) -> Iterator[Lesson]:
    passages = _passages(read.sentences, tokenizer, context)
    said = torch.zeros(len(read.sentences), read.said.shape[1])
    said[np.flatnonzero(read.sentences.chosen)] = torch.tensor(read.said)
    for number in count():
        yield from lessons.batched(passages, said, _loss, np.random.default_rng(number))


def _loss(logits: torch.Tensor, said: torch.Tensor) -> torch.Tensor:
    def verdicts(outputs: torch.Tensor) -> torch.Tensor:
        sarcastic, passage, irony, if_displeased, if_pleased = outputs.T[: len(OUTPUTS)]
        rated = sarcastic + if_displeased, sarcastic + if_pleased
        return torch.stack([sarcastic, *rated, passage, irony], 1) / _TEMPERATURE

    missed = functional.binary_cross_entropy_with_logits(
        verdicts(logits),
        verdicts(said).sigmoid(),
        torch.tensor([0.4, 0.45, 0.15, 0.15, 0.05]) * _TEMPERATURE**2,
        reduction="sum",
    )
    apart = (logits - said)[:, len(OUTPUTS) :].square().mean(1).sum()
    return (missed + 0.3 * apart) / 32


def chances(read: Readings) -> pd.DataFrame:
    """The chosen sentences, with the teacher's probabilities in the place of labels."""
    table = read.sentences[read.sentences.chosen]
    logits = torch.tensor(read.said[:, : len(OUTPUTS)])
    rated = lessons.with_rating(logits, torch.tensor(table.rating.to_numpy(np.float32)))
    passage, irony = logits[:, 1:3].sigmoid().numpy().T
    return table.assign(sarcastic=rated.sigmoid().numpy(), ironic_passage=passage, irony=irony)
