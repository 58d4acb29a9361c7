"""Trains the adapter. The only module that needs PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from sasi_core.models.deep import base

FROZEN_LAYERS = 3
RANK = 16
OUTPUTS = 2
BATCH_TOKENS = 420


def new_adapter(weights: dict[str, np.ndarray], seed: int = 0) -> dict[str, np.ndarray]:
    """LoRA (Hu and others, 2021): each projection gains `up @ down`, which starts at zero."""
    random = np.random.default_rng(seed)
    adapter = {"head.weight": np.zeros((OUTPUTS, base.WIDTH)), "head.bias": np.full(OUTPUTS, -1.0)}
    for layer in range(FROZEN_LAYERS, base.LAYERS):
        for projection in base.PROJECTIONS:
            rows, columns = weights[f"{layer}.{projection}.weight"].shape
            adapter[f"{layer}.{projection}.down"] = random.normal(0, columns**-0.5, (RANK, columns))
            adapter[f"{layer}.{projection}.up"] = np.zeros((rows, RANK))
    return adapter


class Network:
    """The adapted encoder in float32: token ids in, `OUTPUTS` logits out."""

    def __init__(self, weights: dict[str, np.ndarray], adapter: dict[str, np.ndarray]) -> None:
        self.weights = {name: torch.from_numpy(value) for name, value in weights.items()}
        self.adapter = {
            name: torch.tensor(value, dtype=torch.float32, requires_grad=True)
            for name, value in adapter.items()
            if not name.endswith(".smoothing")
        }
        self._peaks: dict[str, Any] | None = None

    def smoothing(self, sequences: list[list[int]]) -> dict[str, np.ndarray]:
        """How far to shrink each dimension of each normalised activation before quantising."""
        self._peaks = {}
        with torch.no_grad():
            self(sequences)
        peaks, self._peaks = self._peaks, None
        return {f"{name}.smoothing": peak.sqrt().half().numpy() for name, peak in peaks.items()}

    def _project(self, name: str, x: Any) -> Any:
        y = functional.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])
        if f"{name}.up" not in self.adapter:
            return y
        return y + x @ self.adapter[f"{name}.down"].T @ self.adapter[f"{name}.up"].T

    def _norm(self, name: str, x: Any) -> Any:
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        x = functional.layer_norm(x, (base.WIDTH,), scale, shift, base.NORM_EPSILON)
        if self._peaks is not None:
            self._peaks[name] = x.abs().amax((0, 1))
        return x

    def __call__(self, sequences: list[list[int]], dropout: float = 0.0) -> Any:
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(s) for s in sequences], True)
        rows, length = ids.shape
        real = torch.arange(length) < torch.tensor([len(s) for s in sequences])[:, None]
        x = (
            self.weights["embeddings.word_embeddings.weight"][ids]
            + self.weights["embeddings.position_embeddings.weight"][base.FIRST_POSITION :][:length]
            + self.weights["embeddings.token_type_embeddings.weight"][0]
        )
        x = functional.dropout(self._norm("embeddings", x), dropout)
        for layer in range(base.LAYERS):
            query, key, value = (
                self._project(f"{layer}.{name}", x)
                .view(rows, length, base.HEADS, -1)
                .transpose(1, 2)
                for name in base.PROJECTIONS[:3]
            )
            mixed = functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
            mixed = self._project(
                f"{layer}.attention.output.dense", mixed.transpose(1, 2).reshape(x.shape)
            )
            x = self._norm(f"{layer}.attention.output", x + functional.dropout(mixed, dropout))
            hidden = functional.gelu(self._project(f"{layer}.intermediate.dense", x))
            x = self._norm(f"{layer}.output", x + self._project(f"{layer}.output.dense", hidden))
        pooled = (x * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        return functional.linear(pooled, self.adapter["head.weight"], self.adapter["head.bias"])


def _batches(lengths: np.ndarray, random: np.random.Generator) -> list[list[int]]:
    """Rows of like length, so that little work goes into padding."""
    batches: list[list[int]] = [[]]
    for row in np.argsort(lengths + random.uniform(0, 2, len(lengths))):
        if (len(batches[-1]) + 1) * lengths[row] > BATCH_TOKENS or len(batches[-1]) == 32:
            batches.append([])
        batches[-1].append(row)
    return [batches[index] for index in random.permutation(len(batches))]


def train_pass(
    network: Network,
    sequences: list[list[int]],
    targets: np.ndarray,
    importance: np.ndarray,
    *,
    learning_rate: float,
    seed: int = 0,
    on_step: Callable[[int, int, float], None] | None = None,
) -> dict[str, np.ndarray]:
    """One pass over the examples; returns the adapter. Both arrays are rows by `OUTPUTS`."""
    torch.manual_seed(seed)
    batches = _batches(np.array([len(s) for s in sequences]), np.random.default_rng(seed))
    optimiser = torch.optim.AdamW(network.adapter.values(), learning_rate, (0.9, 0.98), fused=True)
    for step, rows in enumerate(batches):
        done = (step + 1) / len(batches)
        optimiser.param_groups[0]["lr"] = learning_rate * min(done / 0.05, 1, (1.02 - done) / 0.7)
        loss = functional.binary_cross_entropy_with_logits(
            network([sequences[row] for row in rows], dropout=0.05),
            torch.tensor(targets[rows], dtype=torch.float32),
            torch.tensor(importance[rows], dtype=torch.float32),
        )
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.adapter.values(), 1.0)
        optimiser.step()
        if on_step:
            on_step(step + 1, len(batches), loss.item())
    adapter = {name: value.detach().half().numpy() for name, value in network.adapter.items()}
    return adapter | network.smoothing(sequences[:: len(sequences) // 64 + 1])
