"""Fine-tunes the adapter of `deep`, a pass at a time, with a checkpoint after each."""

from pathlib import Path
from typing import NamedTuple

import corpora
import numpy as np
import pandas as pd

from sasi_core.examples import TARGETS
from sasi_core.models.deep import base


class Pass(NamedTuple):
    """How many of each plentiful kind of row a pass draws. It takes all of the scarce kinds."""

    last_round: int  # of the mined labels
    learning_rate: float
    literal: int  # mined, and labelled 1 or 2
    seed_share: float
    happy: int = 0  # from regular reviews of four or five stars
    beside_passages: int = 0

    @property
    def clean_labels_only(self) -> bool:
        return self.happy == 0


# The first pass learns what sarcasm is, before the noisy marked passages can mislead it.
PASSES = (
    Pass(3, 1e-3, literal=3600, seed_share=1.0),
    Pass(4, 9e-4, literal=2400, seed_share=0.3, happy=4600, beside_passages=1300),
    Pass(4, 5e-4, literal=3600, seed_share=0.3, happy=3600, beside_passages=1100),
)


def _some(table: pd.DataFrame, scarce: pd.Series, others: int, seed: int) -> pd.DataFrame:
    return pd.concat([table[scarce], table[~scarce].sample(others, random_state=seed)])


def _read_one_by_one(sentences: pd.DataFrame, plan: Pass, seed: int) -> pd.DataFrame:
    mined = corpora.mined(sentences).query("round <= @plan.last_round")
    mined = _some(mined, mined.label > 2, plan.literal, seed)
    written = corpora.seed().sample(frac=plan.seed_share, random_state=seed)
    if not plan.clean_labels_only:
        contrasts = corpora.written("contrasts").sample(frac=0.6, random_state=seed)
        written = pd.concat([written, contrasts])
    read = pd.concat([mined.assign(sarcastic_weight=1.5), written.assign(sarcastic_weight=1.0)])
    read = read.assign(sarcastic=TARGETS[read.label])
    if plan.clean_labels_only:
        return read.assign(marked=1.0, marked_weight=np.where(read.label > 3, 0.1, 0))
    # Crowd workers mark snark too. Whether they would mark a plain complaint is not known.
    known = (read.label > 1) | (read.rating > 3)
    return read.assign(marked=(read.label > 1) * 0.85, marked_weight=known * 0.2)


def _passages(data: Path, plan: Pass, seed: int) -> pd.DataFrame:
    marked = corpora.marked(data).query("not held_out")
    marked = _some(marked, (marked.label == 5) | (marked.rating <= 3), plan.happy, seed)
    inside = marked.label == 5
    marked = marked.assign(
        sarcastic=0.0,
        sarcastic_weight=np.where(inside, 0, 0.5),
        marked=inside * 1.0,
        marked_weight=np.where(inside, 1.5, 1),
    )
    beside = corpora.beside_passages(data).sample(plan.beside_passages, random_state=seed)
    beside = beside.assign(sarcastic=0.0, sarcastic_weight=0.0, marked=0.75, marked_weight=0.6)
    parodies = corpora.written("parodies").sample(frac=0.75, random_state=seed)
    parodies = parodies.assign(
        sarcastic=0.0, sarcastic_weight=0.0, marked=TARGETS[parodies.label], marked_weight=0.6
    )
    return pd.concat([marked, beside, parodies])


def examples(data: Path, sentences: pd.DataFrame, number: int) -> pd.DataFrame:
    """Output 0 learns "is this sarcastic?"; output 1, "would a crowd worker mark this?"."""
    plan = PASSES[number]
    read = _read_one_by_one(sentences, plan, number)
    return read if plan.clean_labels_only else pd.concat([_passages(data, plan, number), read])


def train(data: Path, sentences: pd.DataFrame, work: Path) -> Path:
    from sasi_core.models.deep import finetune

    weights = base.load_weights(None)
    tokenizer = base.Tokenizer(base.locate(base.TOKENIZER, None).read_text())
    adapter = finetune.new_adapter(weights)
    for number, plan in enumerate(PASSES):
        checkpoint = work / f"adapter-{number + 1}.npz"
        if not checkpoint.exists():
            rows = examples(data, sentences, number)
            adapter = finetune.train_pass(
                finetune.Network(weights, adapter),
                tokenizer(list(rows.text)),
                rows[["sarcastic", "marked"]].to_numpy(),
                rows[["sarcastic_weight", "marked_weight"]].to_numpy(),
                learning_rate=plan.learning_rate,
                seed=number,
                on_step=lambda step, steps, loss: print(f"{step}/{steps} {loss:.3f}", flush=True),
            )
            np.savez(checkpoint, **adapter)
        adapter = dict(np.load(checkpoint))
    np.savez(work / "adapter.npz", **averaged(dict(np.load(work / "adapter-2.npz")), adapter))
    return work / "adapter.npz"


def averaged(first: dict[str, np.ndarray], last: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Later passes learn real sarcasm but overfit the noisy passages; the mean keeps both.

    The mean of two low-rank updates is one of twice the rank.
    """
    mean = {}
    for name in last:
        if name.endswith(".up"):
            mean[name] = np.hstack([first[name], last[name]]) / 2
        elif name.endswith(".down"):
            mean[name] = np.vstack([first[name], last[name]])
        else:
            mean[name] = (first[name] + last[name]) / 2
    return mean
