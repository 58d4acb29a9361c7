"""Feeds a corpus to a lake year by year, shuffled and with repeats, and compares the exported
sentences with those of one `sasi score`.

    python scripts/year_by_year.py [DATA] [--model M] [--seed 1]

DATA is a folder with reviews.parquet and products.csv.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from click.testing import CliRunner

from sasi_jobs.cli import main as command_line
from sasi_jobs.runtime.session import spark_session
from sasi_jobs.settings import Settings

DATA = Path(__file__).parents[2] / "shared" / "data" / "electronics"
REPEATS = 3


def sasi(*words: object) -> dict:
    result = CliRunner().invoke(command_line, [*map(str, words), "--json"])
    if result.exit_code:
        sys.exit(result.output)
    return json.loads(result.stdout)


def split_by_year(reviews: Path, folder: Path) -> list[Path]:
    """Undated reviews are a year of their own, the year 0."""
    table = pq.read_table(reviews)
    years = pc.year(table["date"]).fill_null(0)
    for year in pc.unique(years).to_pylist():
        pq.write_table(table.filter(pc.equal(years, year)), folder / f"{year}.parquet")
    return sorted(folder.glob("*.parquet"))


def in_order(folder: Path) -> pa.Table:
    order = [(name, "ascending") for name in ("product_id", "review_id", "position")]
    return pq.read_table(folder).sort_by(order)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n\n")[0])
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--model", default="hybrid")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    reviews, chance = options.data / "reviews.parquet", random.Random(options.seed)
    shared = ["--products", options.data / "products.csv", "--model", options.model]
    shared += ["--max-rejected", 1]  # A year may have just one row, and that unusable.

    with tempfile.TemporaryDirectory() as name, spark_session(Settings(), delta=True):
        folder = Path(name)
        years = split_by_year(reviews, folder)
        nights = years + chance.choices(years, k=REPEATS)
        chance.shuffle(nights)
        for number, night in enumerate(nights):
            scored = sasi("run", night, "--lake", folder / "lake", *shared)["scored"]["reviews"]
            print(f"{night.stem}: scored {scored:,}", flush=True)
            if scored and night in nights[:number]:
                sys.exit("A repeat scored something.")
        sasi("export", "--lake", folder / "lake", "--table", "sentences", "--out", folder / "fed")
        sasi("score", reviews, "--out", folder / "once", *shared)
        fed, once = in_order(folder / "fed"), in_order(folder / "once")

    if differing := [name for name in once.column_names if not fed[name].equals(once[name])]:
        sys.exit(f"{len(fed):,} against {len(once):,} sentences, differing in {differing}.")
    print(f"{len(nights)} runs gave the same {len(once):,} sentences as one score.")


if __name__ == "__main__":
    main()
