"""Times a night's increment against the full run that made the lake.

    python scripts/benchmarks/increment.py [--times 10] [--model M] [--data DATA] [--warm]

The night has 1% new reviews, and edits to 0.2% of the old ones, drawn from all years. Each run is
a whole `sasi run` command; with --warm they share one Spark session that has already done a small
run, as in a notebook, so that starting the JVM is left out. Prints JSON.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import corpus
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from click.testing import CliRunner

from sasi_jobs.cli import main as command_line
from sasi_jobs.runtime.session import spark_session
from sasi_jobs.settings import Settings

NEW, EDITED = 0.01, 0.002


def write_night(reviews: Path, total: int, out: Path) -> tuple[int, int]:
    """Count the new and the edited."""
    new, edited = round(total * NEW), round(total * EDITED)
    source, chance = ds.dataset(reviews), np.random.default_rng(1)
    drawn = source.take(chance.choice(total, new + edited, replace=False))
    drawn = corpus.replaced(drawn, text=corpus.suffixed(drawn["text"].fill_null(""), " So far."))
    tomorrow = pc.max(source.to_table(["date"])["date"]).as_py() + timedelta(days=1)
    fresh = drawn.slice(0, new)
    ids = corpus.suffixed(fresh["review_id"], "-new")
    fresh = corpus.replaced(fresh, review_id=ids, date=pa.repeat(tomorrow, new))
    pq.write_table(pa.concat_tables([fresh, drawn.slice(new)]), out)
    return new, edited


def timed_run(lake: Path, *words: object, warm: bool) -> dict:
    arguments = ["run", *map(str, words), "--lake", str(lake), "--json"]
    before, started = set(lake.glob("*/_delta_log/*.json")), time.perf_counter()
    if warm:
        result = CliRunner().invoke(command_line, arguments)
        output = sys.exit(result.output) if result.exit_code else result.stdout
    else:
        output = subprocess.check_output([sys.executable, "-m", "sasi_jobs", *arguments], text=True)
    seconds, summary = time.perf_counter() - started, json.loads(output)
    commits = set(lake.glob("*/_delta_log/*.json")) - before
    return {
        "seconds": round(seconds, 1),
        "scored": summary["scored"]["reviews"],
        "commits": len(commits),
        **bytes_moved(commits),
    }


def bytes_moved(commits: set[Path]) -> dict[str, int]:
    """From the log. A file that is removed and added again has only had rows marked as deleted."""
    written = rewritten = 0
    for commit in commits:
        actions = [json.loads(line) for line in commit.read_text().splitlines()]
        added, removed = (
            {action[kind]["path"]: action[kind] for action in actions if kind in action}
            for kind in ("add", "remove")
        )
        for path, file in added.items():
            written += file["deletionVector"]["sizeInBytes"] if path in removed else file["size"]
        rewritten += sum(file["size"] for path, file in removed.items() if path not in added)
    return {"bytes_written": written, "bytes_rewritten": rewritten}


def warm_up(reviews: Path, folder: Path, model: str) -> None:
    """A load and an increment, so that neither timed run pays for loading the code."""
    pq.write_table(ds.dataset(reviews).head(2_000), folder / "small.parquet")
    write_night(folder / "small.parquet", 2_000, folder / "small-night.parquet")
    for name in ("small.parquet", "small-night.parquet"):
        timed_run(folder / "small", folder / name, "--model", model, warm=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n\n")[0])
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--model", default="hybrid")
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    parser.add_argument("--warm", action="store_true")
    options = parser.parse_args()

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        reviews, night, lake = folder / "reviews", folder / "night.parquet", folder / "lake"
        total = corpus.write_corpus(folder, options.times, data=options.data)
        new, edited = write_night(reviews, total, night)
        if options.warm:
            stack.enter_context(spark_session(Settings(), delta=True))
            warm_up(reviews, folder, options.model)
        first = [reviews, "--products", folder / "products.csv", "--model", options.model]
        full = timed_run(lake, *first, warm=options.warm)
        increment = timed_run(lake, night, warm=options.warm)
        repeat = timed_run(lake, night, warm=options.warm)

    runs = {"full": full, "increment": increment, "repeat": repeat}
    share = round(increment["seconds"] / full["seconds"], 3)
    sizes = {"reviews": total, "new": new, "edited": edited}
    print(json.dumps(sizes | runs | {"increment_over_full": share}, indent=2))
    if (increment["scored"], repeat["scored"]) != (new + edited, 0):
        sys.exit("The increment or its repeat did not score just what was due.")


if __name__ == "__main__":
    main()
