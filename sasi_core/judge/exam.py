"""The exam that a judge sits before its first use: model-written passages, with known answers."""

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import pyarrow as pa

from sasi_core.judge.passages import Passage
from sasi_core.judge.wire import Answers

_LEAST_GRADE = 3


class Marks(NamedTuple):
    """F1 over the exam's sentences."""

    judge: float
    cascade: float

    @property
    def is_pass(self) -> bool:
        return self.judge > self.cascade


@cache
def questions() -> list[tuple[Passage, set[int]]]:
    """Each passage, and its sarcastic sentences."""
    lines = (files("sasi_core") / "data" / "exam.jsonl").read_text("utf-8").splitlines()
    rows = map(json.loads, lines)
    return [(Passage(x["product"], x["stars"], x["sentences"]), set(x["sarcastic"])) for x in rows]


def marks(model: str, answers: Answers, cascade: Callable[[pa.Table], pa.Table]) -> Marks:
    """A passage with no answer counts as one with no flag. `cascade` scores reviews."""
    given = (answers.get(passage.key(model)) or [] for passage, _ in questions())
    flags = [{x.sentence for x in verdicts if x.grade >= _LEAST_GRADE} for verdicts in given]
    return Marks(_f1(flags), _local_f1(cascade))


def _local_f1(score_reviews: Callable[[pa.Table], pa.Table]) -> float:
    passages = [passage for passage, _ in questions()]
    reviews = [
        {"text": "\n".join(x.sentences), "rating": x.stars, "product_title": x.product}
        for x in passages
    ]
    scored = score_reviews(pa.Table.from_pylist(reviews))
    flags = []
    for passage, sentences in zip(passages, scored["sentences"].to_pylist(), strict=True):
        found = [each["text"] for each in sentences if each["is_sarcastic"]]
        flags.append({n for n, x in enumerate(passage.sentences) if any(y in x for y in found)})
    return _f1(flags)


def _f1(flags: list[set[int]]) -> float:
    pairs = list(zip(flags, (truth for _, truth in questions()), strict=True))
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
