"""Time the reading of 1,000 small files from disk, and from an S3 server on loopback.

Needs SeaweedFS's `weed` on the PATH, as s3.py does.
"""

import csv
import json
import sys
import time
from pathlib import Path

import harness
import s3
from pyarrow import fs

from sasi_jobs.ingest.reading import read_inputs
from sasi_jobs.runtime.session import spark_session
from sasi_jobs.settings import Settings

FILES, ROWS, ROUNDS = 1000, 20, 3


def write_files(folder: Path) -> None:
    reviews = list(map(json.loads, (harness.SAMPLE / "reviews.jsonl").read_text().splitlines()))
    folder.mkdir()
    for number in range(FILES):
        with (folder / f"{number}.csv").open("w", newline="") as file:
            rows = (reviews[(number * ROWS + n) % len(reviews)] for n in range(ROWS))
            cells = ([f"R{number}-{n}", x["product_id"], x["text"]] for n, x in enumerate(rows))
            csv.writer(file).writerows([["review_id", "product_id", "text"], *cells])


def main() -> None:
    with harness.workspace() as folder, s3.serving(folder) as bucket:
        write_files(folder / "in")
        fs.copy_files(str(folder / "in"), f"{s3.BUCKET}/in", destination_filesystem=bucket)
        places = {"disk": str(folder / "in"), "S3": f"s3a://{s3.BUCKET}/in"}
        best = dict.fromkeys(places, float("inf"))
        with spark_session(Settings(), uris=places.values()) as spark:
            for name, place in [*places.items()] * ROUNDS:
                start = time.perf_counter()
                with read_inputs(spark, [place], None, Settings()) as inputs:
                    assert inputs.counts.kept == FILES * ROWS
                best[name] = min(best[name], seconds := time.perf_counter() - start)
                print(f"{name}: {seconds:.1f} s", file=sys.stderr)
    print(json.dumps({name: {"seconds": seconds} for name, seconds in best.items()}))


if __name__ == "__main__":
    main()
