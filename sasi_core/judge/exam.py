"""The exam that a judge sits before its first use: model-written passages, with known answers."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import pyarrow as pa

from sasi_core.judge.passages import Passage
from sasi_core.judge.verdicts import LEAST_SARCASTIC_GRADE
from sasi_core.judge.wire import Answers

# A judge that is this far behind, after so many passages, need not finish.
HOPELESS, ENOUGH_TO_TELL = 0.25, 20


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


def marks(
    model: str, answers: Answers, cascade: Callable[[pa.Table], pa.Table], *, so_far: bool = False
) -> Marks:
    """Unless it is only `so_far`, a passage with no answer counts as one with no flag.

    `cascade` scores reviews.
    """
    asked = [each for each in questions() if not so_far or each[0].key(model) in answers]
    passages, truths = zip(*asked, strict=True)
    given = (answers.get(passage.key(model)) or [] for passage in passages)
    flags = [{x.sentence for x in own if x.grade >= LEAST_SARCASTIC_GRADE} for own in given]
    return Marks(_f1(flags, truths), _f1(_local_flags(passages, cascade), truths))


def _local_flags(
    passages: Sequence[Passage], score_reviews: Callable[[pa.Table], pa.Table]
) -> list[set[int]]:
    reviews = [
        {"text": "\n".join(x.sentences), "rating": x.stars, "product_title": x.product}
        for x in passages
    ]
    scored, flags = score_reviews(pa.Table.from_pylist(reviews)), []
    for passage, sentences in zip(passages, scored["sentences"].to_pylist(), strict=True):
        found = [each["text"] for each in sentences if each["is_sarcastic"]]
        flags.append({n for n, x in enumerate(passage.sentences) if any(y in x for y in found)})
    return flags


def _f1(flags: Sequence[set[int]], truths: Sequence[set[int]]) -> float:
    pairs = list(zip(flags, truths, strict=True))
    return 2 * sum(len(a & b) for a, b in pairs) / max(sum(len(a) + len(b) for a, b in pairs), 1)
