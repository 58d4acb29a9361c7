"""Trains and calibrates the shipped models.

    python scripts/rebuild/build.py DATA WORK [STEP...]

Needs the `train` extra. Each step leaves checkpoints and its weights in WORK, so the same command
goes on where it stopped. Only `ship` changes the package, whose `hybrid` the earlier steps use to
choose sentences. `measures.py` gives the model card's figures.
"""

import argparse
import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import assembly
import corpora
import distilling
import encoders
import held_out
import labels
import lessons
import numpy as np
import pandas as pd
import starting_points
import student
import targets
from encoders import Course

from sasi_core.encoder.architecture import OUTPUTS, Weights
from sasi_core.encoder.finetuning import TrainableNetwork
from sasi_core.encoder.passages import Tokenizer
from sasi_core.models.base.contents import ARRAYS, MANIFEST, Contents
from sasi_core.models.cascade.model import packed
from sasi_core.models.loading import SHIPPED

CURVES = Path(__file__).parent / "curves.json"
TEACHER = Course((300_000, *range(1_000_000, 7_000_001, 1_000_000)), 3e-4)
STUDENT = Course(
    (1_000_000, *range(3_000_000, 15_000_001, 3_000_000), 16_000_000), 2.5e-4, batches=4
)
# In batches. Twins and marks are few, so they come late, or they would be learnt by heart.
_TWINS_FROM, _MARKS_FROM = 12_800, 20_096


def _in_turn(streams: list[Iterator[lessons.Lesson]]) -> Iterator[lessons.Lesson]:
    return chain.from_iterable(zip(*streams, strict=False))


class Build:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work, self.reviews = data, work, corpora.reviews(data)

    def teacher(self) -> None:
        """`deep` learns from the labels."""
        network, _, definition = starting_points.network(starting_points.BASE)
        tokenizer = Tokenizer(definition.decode())
        stream = lessons.from_labels(self._labels(), tokenizer)
        self._train("deep", network, tokenizer, stream, TEACHER)

    def cascade(self) -> None:
        """Its encoder learns from the teacher and from the labels."""
        read = self._readings()
        network, _, definition = starting_points.network(starting_points.SMALL, distilling.FEATURES)
        tokenizer = Tokenizer(definition.decode())
        taught = distilling.from_teacher(read, tokenizer, assembly.CONTEXT["cascade"])
        labelled = pd.concat([self._labels(), targets.outside_reviews(self.data)])
        usual = [lessons.from_labels(labelled, tokenizer), taught, taught, taught]
        pairs = labels.twins().query("part != 'calibrate'")
        twins = lessons.from_lines(pairs.assign(sarcastic=pairs.kind.notna()), tokenizer, offset=2)
        marks = lessons.from_lines(targets.marked(self._labels()), tokenizer, offset=0)
        mixed = chain(
            islice(_in_turn(usual), _TWINS_FROM),
            islice(_in_turn([*usual, twins]), _MARKS_FROM - _TWINS_FROM),
            _in_turn([*usual, twins, marks]),
        )
        self._train("cascade", network, tokenizer, mixed, STUDENT)

    def hybrid(self) -> None:
        """So does `hybrid`."""
        table = targets.softened(self._labels(), distilling.chances(self._readings()))
        table = pd.concat([table, targets.marked(self._labels())])
        assembly.save(student.fit(table).to_files(), self.work / "hybrid")

    def ship(self) -> None:
        """Calibrates all three, and puts them in the package."""
        drawn = held_out.random_draw(self.data, self.reviews, "calibrate")
        files = {name: (self.work / "hybrid" / name).read_bytes() for name in (MANIFEST, ARRAYS)}
        hybrid = assembly.hybrid(Contents.from_files(files, "hybrid"), drawn)
        assembly.save(hybrid.files, SHIPPED / "hybrid")

        _, fixed, definition = starting_points.network(starting_points.SMALL)
        encoder = fixed | self._weights("cascade", STUDENT)
        encoder |= {name: encoder[name][: len(OUTPUTS)] for name in ("head.weight", "head.bias")}
        cascade = assembly.cascade(hybrid, packed(encoder, definition), held_out.with_twins(drawn))
        assembly.save(cascade.files, SHIPPED / "cascade")

        fewer = drawn.thinned(hybrid, held_out.FOR_CALIBRATING_DEEP)
        deep = assembly.deep(hybrid, self._weights("deep", TEACHER), held_out.with_twins(fewer))
        assembly.save(deep.files, SHIPPED / "deep")

    def _labels(self) -> pd.DataFrame:
        return targets.kept(self.data, self.reviews, self.work)

    def _readings(self) -> distilling.Readings:
        adapter, context = self._weights("deep", TEACHER), assembly.CONTEXT["cascade"]
        return distilling.readings(self.data, self.reviews, adapter, context, self.work)

    def _weights(self, name: str, course: Course) -> Weights:
        return dict(np.load(self.work / f"{name}-{course.stages[-1]}.npz"))

    def _train(
        self,
        name: str,
        network: TrainableNetwork,
        tokenizer: Tokenizer,
        stream: Iterator,
        course: Course,
    ) -> None:
        sample = held_out.for_watching(self.data, self.reviews)
        examine = encoders.examiner(sample, tokenizer, assembly.CONTEXT[name])
        curve = encoders.train(network, stream, course, examine, self.work / f"{name}.pt")
        curves = json.loads(CURVES.read_text()) if CURVES.exists() else {}
        curves[name] = {pieces: round(precision, 4) for pieces, precision in curve.items()}
        CURVES.write_text(json.dumps(curves, indent=1) + "\n")


STEPS = ("teacher", "cascade", "hybrid", "ship")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("steps", nargs="*", default=STEPS, help=", ".join(STEPS))
    given = parser.parse_args()
    build = Build(given.data, given.work)
    for step in given.steps:
        getattr(build, step)()
