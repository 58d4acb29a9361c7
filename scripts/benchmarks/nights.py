"""Times nights against the full runs that made their lakes. Every run is a whole command.

A night brings 1% new reviews. Another also edits 0.2% of the old ones, drawn from all years.
The nights take turns with a bare Spark, so that a drift in the machine's speed falls on all alike.
"""

import shutil
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any

import commands
import corpus
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

NEW, EDITED = 0.01, 0.002


def write_night(reviews: Path, out: Path, edited_share: float) -> int:
    """Count its reviews."""
    source, chance = ds.dataset(reviews), np.random.default_rng(1)
    total = source.count_rows()
    new, edited = round(total * NEW), round(total * edited_share)
    drawn = source.take(chance.choice(total, new + edited, replace=False))
    drawn = corpus.replaced(drawn, text=corpus.suffixed(drawn["text"].fill_null(""), " So far."))
    tomorrow = pc.max(source.to_table(["date"])["date"]).as_py() + timedelta(days=1)
    fresh = drawn.slice(0, new)
    ids = corpus.suffixed(fresh["review_id"], "-new")
    fresh = corpus.replaced(fresh, review_id=ids, date=pa.repeat(tomorrow, new))
    pq.write_table(pa.concat_tables([fresh, drawn.slice(new)]), out)
    return new + edited


def run(lake: Path, *words: object, due: int | None = None) -> dict[str, Any]:
    found = commands.sasi("run", *words, "--lake", lake)
    scored = found.pop("result")["scored"]
    if due is not None and scored["reviews"] + scored["other_language_reviews"] != due:
        sys.exit(f"The night did not score just the {due:,} reviews that were due: {scored}")
    return found


def compare(folder: Path, data: Path, model: str) -> dict[str, dict[str, Any]]:
    """The smaller corpus is the first tenth of the larger, so that its night fits both lakes."""
    found = {}
    for size, times in (("1x", 1), ("10x", 10)):
        corpus.write_corpus(own := folder / size, times, data=data)
        first = own / "reviews", "--products", own / "products.csv", "--model", model
        found[f"run, {size}"] = run(own / "lake", *first)
        found[f"run, {size}"]["lake_mb"] = sum(x.stat().st_size for x in own.glob("lake/*/*")) >> 20
    new, edits, lake = folder / "new.parquet", folder / "edits.parquet", folder / "lake"
    due = {
        night: write_night(folder / "1x/reviews", night, share)
        for night, share in ((new, 0), (edits, EDITED))
    }

    def on_a_copy(size: str, night: Path) -> dict[str, Any]:
        shutil.rmtree(lake, ignore_errors=True)
        shutil.copytree(folder / size / "lake", lake)
        return run(lake, night, due=due[night])

    turns = [
        {
            "edits, 1x": on_a_copy("1x", edits),
            "bare Spark": commands.bare_spark(),
            "new, 1x": on_a_copy("1x", new),
            "nothing new": run(lake, new, due=0),
            "new, 10x": on_a_copy("10x", new),
        }
        for _ in range(commands.ROUNDS)
    ]
    for name in turns[0]:
        found[name] = commands.median_of([turn[name]["seconds"] for turn in turns])
    return found
