"""Trains an encoder. The only module that needs PyTorch."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from sasi_core.encoder.architecture import PROJECTIONS, Architecture, Weights
from sasi_core.encoder.passages import Passage


class TrainableNetwork:
    """An encoder in float32. `learnt` overrides `fixed`, and is what training changes.

    A projection with a learnt `up` and `down` gains their product: LoRA (Hu and others, 2021).
    """

    def __init__(self, architecture: Architecture, fixed: Weights, learnt: Weights) -> None:
        self.architecture = architecture
        self.learnt = {
            name: torch.tensor(value, dtype=torch.float32, requires_grad=True)
            for name, value in learnt.items()
            if not name.endswith(".smoothing")
        }
        self._weights = {n: torch.from_numpy(value) for n, value in fixed.items()} | self.learnt
        self._peaks: dict[str, Any] | None = None
        self._is_halved = False

    def use_bfloat16(self) -> None:
        """For the products of matrices. It pays only on a processor that has them built in."""
        self._is_halved = True
        for name in self._weights.keys() - self.learnt.keys():
            if name.removesuffix(".weight").endswith(PROJECTIONS):
                self._weights[name] = self._weights[name].bfloat16()

    def __call__(self, passages: Sequence[Passage]) -> Any:
        """The head's logits for each of the passages' sentences, in order."""
        x = self.tokens(passages)
        spans = [(row, *span) for row, p in enumerate(passages) for span in p.spans]
        shares = torch.zeros(len(spans), *x.shape[:2])
        for number, (row, start, end) in enumerate(spans):
            shares[number, row, start:end] = 1 / (end - start)
        return self._project("head", shares.flatten(1) @ x.flatten(0, 1))

    def tokens(self, passages: Sequence[Passage]) -> Any:
        """A vector for each token, with the shorter passages padded."""
        weights = self._weights
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(p.ids) for p in passages], True)
        length = ids.shape[1]
        real = torch.arange(length) < torch.tensor([len(p.ids) for p in passages])[:, None]
        places = weights["embeddings.position_embeddings.weight"]
        x = self._norm(
            "embeddings",
            weights["embeddings.word_embeddings.weight"][ids]
            + places[self.architecture.first_position :][:length]
            + weights["embeddings.token_type_embeddings.weight"][0],
        )
        unseen = torch.where(real, 0.0, -torch.inf)[:, None, None]
        with torch.autocast("cpu", enabled=self._is_halved):
            for layer in range(self.architecture.layers):
                x = self._layer(layer, x, unseen)
        return x.float()

    def fitted(self, passages: Sequence[Passage]) -> Weights:
        """What was learnt, and how far to shrink each normalised activation before quantising."""
        self._peaks = {}
        with torch.no_grad():
            self.tokens(passages)
        peaks, self._peaks = self._peaks, None
        found = self.learnt | {f"{name}.smoothing": peak.sqrt() for name, peak in peaks.items()}
        return {name: value.detach().half().numpy() for name, value in found.items()}

    def _layer(self, layer: int, x: Any, unseen: Any) -> Any:
        shared = x.bfloat16() if self._is_halved else x  # Else each projection would cast it twice.
        query, key, value = (
            self._project(f"{layer}.{name}", shared)
            .unflatten(2, (self.architecture.heads, -1))
            .transpose(1, 2)
            for name in PROJECTIONS[:3]
        )
        # Spelt out: on a CPU, the fused operator's gradient takes longer than all else together.
        mixed = (query @ key.mT * query.shape[-1] ** -0.5 + unseen).softmax(-1) @ value
        mixed = self._project(f"{layer}.attention.output.dense", mixed.transpose(1, 2).flatten(2))
        x = self._norm(f"{layer}.attention.output", x + mixed)
        hidden = functional.gelu(self._project(f"{layer}.intermediate.dense", x))
        return self._norm(f"{layer}.output", x + self._project(f"{layer}.output.dense", hidden))

    def _project(self, name: str, x: Any) -> Any:
        y = functional.linear(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])
        if f"{name}.up" not in self._weights:
            return y
        narrow, up = x @ self._weights[f"{name}.down"].T, self._weights[f"{name}.up"]
        return y.flatten(0, -2).addmm(narrow.flatten(0, -2), up.T).view(y.shape)

    def _norm(self, name: str, x: Any) -> Any:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        x = functional.layer_norm(x, scale.shape, scale, shift, self.architecture.norm_epsilon)
        if self._peaks is not None:
            self._peaks[name] = x.abs().amax((0, 1))
        return x


def batches(
    passages: Sequence[Passage], random: np.random.Generator, tokens: int = 768
) -> list[list[Passage]]:
    """Passages of like length, so that little work goes into padding; the batches are shuffled."""
    lengths = np.array([len(passage.ids) for passage in passages])
    found: list[list[Passage]] = [[]]
    for row in np.argsort(lengths + random.uniform(0, 2, len(lengths))):
        if (len(found[-1]) + 1) * lengths[row] > tokens:
            found.append([])
        found[-1].append(passages[row])
    return [found[index] for index in random.permutation(len(found))]


def new_optimiser(parameters: Iterable[Any]) -> Any:
    return torch.optim.AdamW(parameters, betas=(0.9, 0.98), fused=True)


def descend(optimiser: Any, loss: Any, learning_rate: float) -> None:
    optimiser.zero_grad()
    loss.backward()
    step(optimiser, learning_rate)


def step(optimiser: Any, learning_rate: float) -> None:
    (group,) = optimiser.param_groups
    group["lr"] = learning_rate
    torch.nn.utils.clip_grad_norm_(group["params"], 1.0)
    optimiser.step()
