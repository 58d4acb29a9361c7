"""Accuracy against the number of labels: `hybrid`, trained on growing shares of the reviews.

    python scripts/rebuild/learning_curve.py DATA WORK

WORK is that of `build.py`.
"""

import sys
import zlib
from pathlib import Path

import assembly
import corpora
import held_out
import measures
import pandas as pd
import student

SHARES = (1 / 16, 1 / 4)


def main(data: Path, work: Path) -> None:
    reviews, sentences = corpora.reviews(data), pd.read_parquet(work / "targets.parquet")
    calibrating, testing = (held_out.random_draw(data, reviews, p) for p in ("calibrate", "test"))
    lots = sentences.review_key.map(lambda key: zlib.crc32(key.encode()) / 2**32)
    for share in SHARES:
        some = sentences[lots < share]
        rows = measures.scored(assembly.hybrid(student.fit(some), calibrating), testing)
        precision = measures.figures(rows[rows.is_bad]).AP
        print(f"{some.sarcastic.sum():,.0f} sarcastic sentences: average precision {precision:.3f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
