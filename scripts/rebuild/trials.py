"""Short runs that settle what `build.py` does at length: which base, and which labels.

python scripts/rebuild/trials.py DATA WORK TRIAL...
"""

import sys
from pathlib import Path

import corpora
import encoders
import held_out
import lessons
import pandas as pd
import starting_points
import targets
from encoders import Course

from sasi_core.encoder.passages import Context, Tokenizer

TRIALS = {
    "roberta": (starting_points.BASE, Course((300_000,), 3e-4)),
    "bert": (starting_points.BERT, Course((300_000,), 3e-4)),
    "small": (starting_points.SMALL, Course((1_000_000,), 1.5e-4)),
    "small-with-other-labels": (starting_points.SMALL, Course((1_000_000,), 1.5e-4)),
}


def main(data: Path, work: Path, names: list[str]) -> None:
    reviews = corpora.reviews(data)
    table, sample = targets.kept(data, reviews, work), held_out.for_watching(data, reviews)
    for name in names:
        start, course = TRIALS[name]
        network, _, definition = starting_points.network(start)
        tokenizer = Tokenizer(definition.decode())
        taught = pd.concat([table, targets.outside_reviews(data)]) if "other" in name else table
        examine = encoders.examiner(sample, tokenizer, Context(12, 0, 0, judged=96))
        stream = lessons.from_labels(taught, tokenizer)
        encoders.train(network, stream, course, examine, work / f"{name}.pt")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
