"""The pretrained networks that the encoders start from."""

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from sasi_core.encoder import base
from sasi_core.encoder.architecture import (
    MINILM,
    OUTPUTS,
    PROJECTIONS,
    ROBERTA,
    Architecture,
    Weights,
)
from sasi_core.encoder.finetuning import TrainableNetwork


class Pretrained(NamedTuple):
    name: str
    revision: str
    architecture: Architecture
    rank: int | None  # of the change to each matrix; None tunes the matrix itself


SMALL = Pretrained(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MINILM,
    None,
)
BASE = Pretrained(base.NAME, base.REVISION, ROBERTA, 32)
BERT = Pretrained(
    "google-bert/bert-base-uncased",
    "86b5e0934494bd15c9632b12f734a8a67f723594",
    Architecture(12, 12, 0, 1e-12),
    32,
)
_WORDS = "embeddings.word_embeddings.weight"


def _plain(name: str) -> str:
    name = re.sub(r"^(?:roberta\.|bert\.)?(?:encoder\.layer\.)?", "", name)
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def network(start: Pretrained, features: int = 0) -> tuple[TrainableNetwork, Weights, bytes]:
    """With every layer open to training. Also the weights that stay, and the tokenizer.

    The head gives so many `features` after its logits.
    """
    fetch = partial(hf_hub_download, start.name, revision=start.revision)
    parts = ("embeddings.", *(f"{layer}." for layer in range(start.architecture.layers)))
    weights = {
        short: value
        for name, value in load_file(fetch(base.WEIGHTS)).items()
        if (short := _plain(name)).startswith(parts) and "position_ids" not in name
    }
    random = np.random.default_rng(0)
    fixed = {n: w for n, w in weights.items() if n == _WORDS or (start.rank and w.ndim > 1)}
    learnt = {name: value for name, value in weights.items() if name not in fixed}
    learnt["head.weight"] = random.normal(
        0, 0.02, (len(OUTPUTS) + features, weights[_WORDS].shape[1])
    )
    learnt["head.bias"] = np.array([-2.8, -1, 0, 0, 0] + [0] * features)
    for name in (name.removesuffix(".weight") for name in fixed):
        if name.endswith(PROJECTIONS):
            rows, columns = fixed[f"{name}.weight"].shape
            learnt[f"{name}.up"] = np.zeros((rows, start.rank))
            learnt[f"{name}.down"] = random.normal(0, columns**-0.5, (start.rank, columns))
    found = TrainableNetwork(start.architecture, fixed, learnt)
    if torch.cpu.get_capabilities().get("avx512_bf16"):
        found.use_bfloat16()
    return found, fixed, Path(fetch(base.TOKENIZER)).read_bytes()
