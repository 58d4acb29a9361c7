"""Trains `hybrid` in PyTorch, and stores it in integers."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import torch
from sklearn.decomposition import PCA
from torch.nn import functional

from sasi_core import load_model
from sasi_core.encoder import base
from sasi_core.encoder.passages import Tokenizer
from sasi_core.kernels.hashing import keys_of
from sasi_core.models.base import ngrams, windows
from sasi_core.models.base.contents import Contents
from sasi_core.models.base.signals import IRONIC_PASSAGE, SARCASTIC
from sasi_core.models.hybrid.model import punctuation_features
from sasi_core.patterns.phrases import PatternIndex
from sasi_core.patterns.word_classes import WordClasses, count_words
from sasi_core.text.sentences import Sentences, prepare

VOCABULARY, DIMENSIONS = 30_000, 128
EPOCHS, BATCH = 3, 512
# How much each source of labels counts.
TRUST = {"whole": 1, "teacher": 1, "single": 0.7, "unread": 0.6, "filatova": 0.6}
TRUST |= {"written": 0.4, "twin": 0.8, "marked": 0.8}
# Added to the logit in training, or the very style of written lines would count as sarcasm.
OFFSETS = {"written": 1.5, "twin": 1.5}
EMPHASIS = {"sarcastic": 1, "ironic_passage": 2.5, "pleased": 0.15, "irony": 0.5}  # by signal
WORD_DROPOUT, NGRAM_DROPOUT = 0.08, 0.3


def fit(table: pd.DataFrame) -> Contents:
    """A `hybrid` that is not calibrated yet, with the patterns that `paper` selected."""
    paper = load_model("paper").contents.fitted
    classes = WordClasses(**paper["word_classes"])
    table = table.assign(
        pleased=(table.rating > 3).where(table.rating.notna() & (table.rating != 3))
    )
    table = pd.concat([table, table[table.source == "filatova"]], ignore_index=True)
    # Half go untagged, as the model must also do without a product's names.
    table.loc[table.index[::2], "product_title"] = None
    sentences = prepare(pa.Table.from_pandas(table[["text", "product_title", "category"]]))
    counts = Counter(dict(zip(*count_words(sentences).to_pydict().values(), strict=True)))
    counts.update(dict.fromkeys(classes.symbols[1:], counts.total()))
    targets = table[list(EMPHASIS)].to_numpy(np.float32)
    importance = ~np.isnan(targets) * np.outer(table.source.map(TRUST), list(EMPHASIS.values()))
    importance[:, IRONIC_PASSAGE] *= table.passage_weight**1.5
    index = PatternIndex(paper["patterns"], classes)
    student = Student(*word_vectors(counts), index, len(paper["patterns"]))
    offsets = np.outer(table.source.map(OFFSETS).fillna(0), np.eye(len(EMPHASIS))[SARCASTIC])
    arrays = student.fit(sentences, np.nan_to_num(targets), importance, offsets)
    fitted = {name: paper[name] for name in ("patterns", "word_classes")}
    return Contents("hybrid", {"threshold": 0.5}, fitted, arrays)


def word_vectors(counts: Counter[str]) -> tuple[list[str], np.ndarray]:
    """The most frequent tokens, each starting from the base network's own embedding of it."""
    words = [word for word, _ in sorted(counts.items(), key=lambda p: (-p[1], p[0]))[:VOCABULARY]]
    embeddings = base.load_weights(None)["embeddings.word_embeddings.weight"]
    tokenizer = Tokenizer(base.locate(base.TOKENIZER, None).read_text())
    vectors = np.array([embeddings[tokenizer(word)].mean(axis=0) for word in words])
    vectors = PCA(DIMENSIONS, random_state=0).fit_transform(vectors)
    return words, np.vstack([np.zeros((2, DIMENSIONS)), vectors / vectors.std()]).astype("f4")


def _ranges(offsets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The items of the chosen rows, and for each the place of its row among them."""
    sizes = offsets[rows + 1] - offsets[rows]
    owner = np.repeat(np.arange(len(rows)), sizes)
    return np.arange(sizes.sum()) + (offsets[rows] - np.cumsum(sizes) + sizes)[owner], owner


class Student:
    def __init__(
        self, words: list[str], vectors: np.ndarray, index: PatternIndex, patterns: int
    ) -> None:
        torch.manual_seed(0)
        self.words, self.index = keys_of(words), index
        self.sparse = {
            "ngrams": torch.zeros(1 << ngrams.BITS, len(EMPHASIS)),
            "patterns": torch.zeros(patterns, len(EMPHASIS)),
            "words": torch.tensor(vectors),
        }
        self.dense = {
            "filters": torch.randn(DIMENSIONS, 3 * windows.CHANNELS) * 0.03,
            "kinds": torch.zeros(5, windows.CHANNELS),
            "readout": torch.randn(2, len(EMPHASIS), windows.CHANNELS) * 0.02,
            "punctuation": torch.tensor([[0.0] * 4] * 5 + [[-3.0, -1.5, -1, 0]]),
        }
        for tensor in (self.sparse | self.dense).values():
            tensor.requires_grad_()

    def fit(
        self,
        sentences: Sentences,
        targets: np.ndarray,
        importance: np.ndarray,
        offsets: np.ndarray,
    ) -> dict[str, np.ndarray]:
        """The three arrays have a column per signal. Returns the model's arrays."""
        self._read(sentences)
        rates = {"ngrams": 0.12, "patterns": 0.02, "words": 0.04}
        groups = [{"params": [self.sparse[name]], "lr": rate} for name, rate in rates.items()]
        sparse = torch.optim.Adagrad(groups, initial_accumulator_value=0.003)
        dense = torch.optim.AdamW(self.dense.values(), 3e-3, weight_decay=0.02)
        random, batches = np.random.default_rng(0), len(targets) // BATCH + 1
        schedule = torch.optim.lr_scheduler.LinearLR(dense, 1, 0.02, EPOCHS * batches)
        for _ in range(EPOCHS):
            for rows in np.array_split(random.permutation(len(targets)), batches):
                loss = functional.binary_cross_entropy_with_logits(
                    self._logits(rows, random) + torch.tensor(offsets[rows], dtype=torch.float32),
                    torch.tensor(targets[rows], dtype=torch.float32),
                    torch.tensor(importance[rows], dtype=torch.float32),
                    reduction="sum",
                )
                loss.backward()
                for optimiser in (sparse, dense):
                    optimiser.step()
                    optimiser.zero_grad()
                schedule.step()
        return self._arrays()

    def _read(self, sentences: Sentences) -> None:
        self.tokens = tokens = sentences.tokens
        self.buckets, self.bucket_offsets = ngrams.buckets(tokens)
        self.scales = torch.tensor(ngrams.scales(tokens), dtype=torch.float32)
        self.word_rows = windows.word_rows(windows.vocabulary_table(self.words), tokens)
        matched, self.matches = self.index.find(tokens)
        self.match_offsets = np.searchsorted(matched, np.arange(len(sentences) + 1))
        self.punctuation = torch.tensor(punctuation_features(sentences), dtype=torch.float32)

    def _look_up(self, name: str, rows: np.ndarray) -> torch.Tensor:
        distinct, inverse = np.unique(rows, return_inverse=True)
        found = functional.embedding(torch.tensor(distinct).long(), self.sparse[name], sparse=True)
        return found.index_select(0, torch.tensor(inverse))

    def _logits(self, rows: np.ndarray, random: np.random.Generator) -> torch.Tensor:
        logits = self.punctuation[rows] @ self.dense["punctuation"]
        items, owner = _ranges(self.bucket_offsets, rows)
        kept = random.random(len(items)) > NGRAM_DROPOUT
        weights = self._look_up("ngrams", self.buckets[items[kept]].astype(np.int64))
        sums = torch.zeros_like(logits).index_add(0, torch.tensor(owner[kept]), weights)
        logits = logits + sums * self.scales[rows, None] / (1 - NGRAM_DROPOUT)
        items, owner = _ranges(self.match_offsets, rows)
        weights = self._look_up("patterns", self.matches[items])
        return logits.index_add(0, torch.tensor(owner), weights) + self._windows(rows, random)

    def _windows(self, rows: np.ndarray, random: np.random.Generator) -> torch.Tensor:
        items, owner = _ranges(self.tokens.offsets, rows)
        own = self.word_rows[items] * (random.random(len(items)) > WORD_DROPOUT)
        before = np.where(np.diff(owner, prepend=-1), windows.EDGE, np.roll(own, 1))
        after = np.where(np.diff(owner, append=-1), windows.EDGE, np.roll(own, -1))
        distinct, inverse = np.unique([before, own, after], return_inverse=True)
        vectors = functional.dropout(self._look_up("words", distinct), 0.15)
        parts = (vectors @ self.dense["filters"]).view(-1, windows.CHANNELS)
        total = functional.embedding_bag(torch.tensor(inverse.T * 3 + [0, 1, 2]), parts, mode="sum")
        kinds = self.dense["kinds"].index_select(0, torch.tensor(self.tokens.kinds[items]).long())
        active, starts = torch.relu(total + kinds), np.searchsorted(owner, np.arange(len(rows)))
        pooled = (
            functional.embedding_bag(
                torch.arange(len(own)), active, torch.tensor(starts), mode=mode
            )
            for mode in ("max", "mean")
        )
        return sum(p @ readout.T for p, readout in zip(pooled, self.dense["readout"], strict=True))

    def _arrays(self) -> dict[str, np.ndarray]:
        fitted = {name: t.detach().numpy() for name, t in (self.sparse | self.dense).items()}

        def whole(name: str, step: float, kind: type) -> np.ndarray:
            limit = np.iinfo(kind).max
            return np.rint(fitted[name] / step).clip(-limit, limit).astype(kind)

        word_step, filter_step = (np.abs(fitted[n]).max() / 127 for n in ("words", "filters"))
        return {
            # In steps of 16, which costs no accuracy and halves the compressed size.
            "ngram_weights": whole("ngrams", 16 * ngrams.STEP, np.int16).clip(-2047, 2047) * 16,
            "pattern_weights": fitted["patterns"],
            "punctuation_weights": fitted["punctuation"],
            "words": self.words,
            "word_vectors": whole("words", word_step, np.int8),
            "filters": whole("filters", filter_step, np.int8),
            "filter_step": np.array([word_step * filter_step / windows.ACTIVATION_STEP], "f4"),
            "kind_vectors": whole("kinds", windows.ACTIVATION_STEP, np.int16),
            "readout": whole("readout", windows.READOUT_STEP, np.int16),
        }
