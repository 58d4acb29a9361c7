"""Trains an encoder, with a checkpoint as it goes and its held-out accuracy at each stage."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import lessons
import numpy as np
import torch
from held_out import Sample
from lessons import Lesson
from sklearn.metrics import average_precision_score

from sasi_core.encoder import finetuning
from sasi_core.encoder.architecture import OUTPUTS
from sasi_core.encoder.finetuning import TrainableNetwork
from sasi_core.encoder.passages import Context, Passage, Tokenizer

_WARM_UP_STEPS, _CHECKPOINT_STEPS = 40, 200
# What is measured and kept is a running mean of the weights over about this share of the steps.
# It does the work of a rate that falls to zero, and lets training stop or go on at any stage.
_AVERAGED_SHARE = 0.12
_SLOWING_STEPS = 1500
# Each batch of a step is on a thread of its own. That wastes less than sharing out
# every product, above all while other work wants the cores.
_THREADS = 2
torch.set_num_threads(1)
_pool = ThreadPoolExecutor(_THREADS)


class Course(NamedTuple):
    stages: tuple[int, ...]  # the word pieces read by the end of each
    rate: float
    batches: int = _THREADS  # in a step


def logits_of(network: TrainableNetwork, passages: list[Passage], sentences: int) -> torch.Tensor:
    """A row for each of so many sentences; NaN for one that no passage judges."""
    found = torch.full((sentences, len(OUTPUTS)), torch.nan)
    batches = finetuning.batches(passages, np.random.default_rng(0), 1024)
    for batch, logits in zip(batches, _pool.map(torch.no_grad()(network), batches), strict=True):
        found[[row for passage in batch for row in passage.sentences]] = logits[:, : len(OUTPUTS)]
    return found


def examiner(
    sample: Sample, tokenizer: Tokenizer, context: Context
) -> Callable[[TrainableNetwork], float]:
    """Gives a network's average precision in the sample's bad reviews."""
    rows = sample.rows[sample.rows.is_bad]
    passages = list(lessons.cutter(rows, tokenizer).around(np.arange(len(rows)), context))
    ratings = torch.tensor(rows.rating.to_numpy(np.float32))

    def examine(network: TrainableNetwork) -> float:
        said = lessons.with_rating(logits_of(network, passages, len(rows)), ratings)
        return float(average_precision_score(rows.truth, said, sample_weight=rows.weight))

    return examine


@contextmanager
def _using(network: TrainableNetwork, other: dict[str, torch.Tensor]) -> Iterator[None]:
    own = {name: value.data for name, value in network.learnt.items()}
    for name, value in network.learnt.items():
        value.data = other[name]
    yield
    for name, value in network.learnt.items():
        value.data = own[name]


def _learn(
    network: TrainableNetwork, optimiser: torch.optim.Optimizer, step: list[Lesson], rate: float
) -> float:
    weights = list(network.learnt.values())

    def gradient(lesson: Lesson) -> tuple[torch.Tensor, ...]:
        passages, loss_of = lesson
        loss = loss_of(network(passages))
        return loss.detach(), *torch.autograd.grad(loss, weights)

    loss, *gradients = (
        reduce(torch.add, each) for each in zip(*_pool.map(gradient, step), strict=True)
    )
    for weight, own in zip(weights, gradients, strict=True):
        weight.grad = own.contiguous()
    finetuning.step(optimiser, rate)
    return float(loss)


def train(
    network: TrainableNetwork,
    stream: Iterator[Lesson],
    course: Course,
    examine: Callable[[TrainableNetwork], float],
    checkpoint: Path,
) -> dict[int, float]:
    """Goes on from `checkpoint`, and leaves each stage's weights beside it. Returns the accuracy by
    word pieces read."""
    optimiser = finetuning.new_optimiser(network.learnt.values())
    mean = {name: value.detach().clone() for name, value in network.learnt.items()}
    state = {"step": 0, "pieces": 0, "curve": {}, "mean": mean}
    if checkpoint.exists():
        state = torch.load(checkpoint)
        optimiser.load_state_dict(state["optimiser"])
        for name, value in state["learnt"].items():
            network.learnt[name].data.copy_(value)

    def keep() -> None:
        state.update(optimiser=optimiser.state_dict(), learnt=network.learnt)
        torch.save(state, checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)

    steps = islice(zip(*[stream] * course.batches, strict=False), state["step"], None)
    recent, losses = [], []
    for stage in (stage for stage in course.stages if stage not in state["curve"]):
        for taught in steps:
            state["step"] = step = state["step"] + 1
            state["pieces"] += sum(len(passage.ids) for batch, _ in taught for passage in batch)
            warmth = min((len(losses) + 1) / _WARM_UP_STEPS, 1)
            rate = course.rate * warmth / (1 + step / _SLOWING_STEPS) ** 0.5
            losses = [*losses[-_CHECKPOINT_STEPS:], _learn(network, optimiser, taught, rate)]
            for name, value in network.learnt.items():
                state["mean"][name].lerp_(value.data, 1 / (1 + _AVERAGED_SHARE * step))
            recent = [*recent[-60:], taught[0][0][0]]
            if state["pieces"] >= stage:
                break
            if step % _CHECKPOINT_STEPS == 0:
                keep()
                print(f"{checkpoint.stem}: {state['pieces']:,} pieces, loss {np.mean(losses):.4f}")
        with _using(network, state["mean"]):
            state["curve"][stage] = examine(network)
            np.savez(checkpoint.with_name(f"{checkpoint.stem}-{stage}"), **network.fitted(recent))
        keep()
        print(f"{checkpoint.stem}: {stage:,} pieces, held-out AP {state['curve'][stage]:.3f}")
    return state["curve"]
