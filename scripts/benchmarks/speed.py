"""The speed table of docs/benchmarks.md. Each pair is measured side by side, in one part.

    python scripts/benchmarks/speed.py [--data DATA] [--figures FILE] [core] [spark] [nights] [s3]

DATA is a folder with reviews.parquet and products.csv. FILE gathers the figures of the parts that
were run. The rows against PyTorch need `torch` and `transformers`, and `s3` needs `weed`.
"""

import argparse
import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import commands
import corpus

# Part, ours, against, and their keys there.
ROWS = (
    ("core", "`cascade`, one core", "`deep` on every sentence", "cascade", ""),
    ("core", "Its network, one core", "A Hugging Face pipeline, float32", "network", ""),
    ("core", "`hybrid`, one core", "HashingVectorizer and a dot product", "hybrid", ""),
    ("core", "`paper`, exact neighbours", "A full BLAS matrix", "paper", ""),
    ("core", "`paper`, compiled", "The plain Python reference", "paper_reference", ""),
    ("core", "`deep`, one core", "The same in PyTorch, float32", "deep", ""),
    ("spark", "`sasi score`, `cascade`, warm", "Spark ML", "cascade", "spark_ml"),
    ("spark", "The same with `--interpret`", "Without", "interpret", "cascade"),
    ("spark", "`sasi score`, `hybrid`, warm", "Spark ML", "hybrid", "spark_ml"),
    ("spark", "The same", "Split and write, no scoring", "hybrid", "floor"),
    ("spark", "The same as a cold command", "Its warm time", "cold", "hybrid"),
    ("nights", "A night with nothing new", "Bare Spark", "nothing new", "bare Spark"),
    ("nights", "A night of 1% new reviews", "Bare Spark", "new, 1x", "bare Spark"),
    ("nights", "The same with edits to all years", "Bare Spark", "edits, 1x", "bare Spark"),
    ("nights", "The new reviews on a tenfold lake", "On the plain one", "new, 10x", "new, 1x"),
    ("nights", "The first run, tenfold", "The corpus once", "run, 10x", "run, 1x"),
    ("s3", "Reading 1,000 small files on S3", "On disk", "S3", "disk"),
)


def measure(part: str, data: Path, folder: Path, model: str) -> dict[str, Any]:
    if part == "core":
        import one_core

        return one_core.compare(data)
    if part == "nights":
        import nights

        return nights.compare(folder, data, model)
    if part == "s3":
        script = Path(__file__).parents[1] / "cluster" / "small_files.py"
        return commands.measured(sys.executable, script)["result"]
    import spark_peers

    reviews, products = str(data / "reviews.parquet"), str(data / "products.csv")
    score = partial(
        commands.sasi, "score", reviews, "--products", products, "--out", folder / "out"
    )
    runs = [score("--model=hybrid") for _ in range(commands.ROUNDS)]
    cold = runs[0] | commands.median_of([run["seconds"] for run in runs])
    watched = {"hybrid": cold, "cascade": score(), "cascade --interpret": score("--interpret")}
    workers = {name: run["worker_mb"] for name, run in watched.items()}
    return {"cold": cold, "worker_mb": workers} | spark_peers.compare(reviews, products)


def print_table(figures: dict[str, Any]) -> None:
    print("| Ours | | Against | | Our time over theirs |\n|---|--:|---|--:|--:|")
    for part, name, peer, ours, theirs in ROWS:
        if ours not in (own := figures.get(part, {})):
            continue
        if theirs:
            pair = [own[key]["seconds"] for key in (ours, theirs)]
            cells, ratio = [f"{seconds:.1f} s" for seconds in pair], pair[0] / pair[1]
        else:
            pair = [own[ours][side] for side in ("ours", "peer")]
            cells, ratio = [f"{rate:,.0f}/s" for rate in pair], pair[1] / pair[0]
        print(f"| {name} | {cells[0]} | {peer} | {cells[1]} | {ratio:.3g} |")
    for name, peak in figures.get("spark", {}).get("worker_mb", {}).items():
        print(f"\nThe largest worker of `{name}` peaks at {peak} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n\n")[0])
    parser.add_argument("parts", nargs="*", default=["core", "spark", "nights", "s3"])
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    parser.add_argument("--figures", type=Path, default=Path("figures.json"))
    parser.add_argument("--model", default="hybrid", help="of the nights")
    given = parser.parse_args()
    figures = json.loads(given.figures.read_text()) if given.figures.exists() else {}
    for part in given.parts:
        with tempfile.TemporaryDirectory() as folder:
            figures[part] = measure(part, given.data, Path(folder), given.model)
        given.figures.write_text(json.dumps(figures, indent=2))
    print_table(figures)


if __name__ == "__main__":
    main()
