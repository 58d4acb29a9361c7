"""The speed table of docs/benchmarks.md: every pair, side by side in one run.

    python scripts/benchmarks/speed.py [DATA]

DATA is a folder with reviews.parquet and products.csv. The row on `deep` needs PyTorch. Exits 1 if
a target is missed.
"""

import os
import sys
from pathlib import Path

import corpus
import one_core
import spark_peers

# Each pair's name, and the least that our speed over the peer's may be.
PAIRS = {
    "cascade": ("`cascade`", "`deep` on every sentence", 50),
    "hybrid": ("`hybrid` from raw reviews", "HashingVectorizer and a dot product", 3),
    "spark_ml": ("`sasi score`, `local[2]`", "Spark ML's text pipeline", 4),
    "floor": ("`sasi score`, `local[2]`", "Regex split and write, no scoring", 1 / 2.5),
    "paper": ("`paper`, exact neighbours", "The same features, full BLAS matrix", 1.5),
    "paper_reference": ("`paper`, compiled", "The plain Python reference", 50),
    "deep": ("`deep`", "The same network in PyTorch, float32", 2),
}


def main(data: Path) -> None:
    figures = {
        name: (f"{pair['ours']:,.0f}/s", f"{pair['peer']:,.0f}/s", pair["ours"] / pair["peer"])
        for name, pair in one_core.compare(data).items()
    }
    spark = spark_peers.compare(*(str(data / n) for n in ("reviews.parquet", "products.csv")))
    for name in ("spark_ml", "floor"):
        figures[name] = (
            f"{spark['score']:.1f} s",
            f"{spark[name]:.1f} s",
            spark[name] / spark["score"],
        )

    print("| Ours | | Against | | Our speed over theirs | Target |\n|---|--:|---|--:|--:|--:|")
    for name, (ours, peer, target) in PAIRS.items():
        if name in figures:
            mine, theirs, ratio = figures[name]
            print(f"| {ours} | {mine} | {peer} | {theirs} | {ratio:,.2f}× | {target:g}× |")
    print(f"\nStarting Spark took {spark['startup']:.1f} s, on {os.cpu_count()} cores.")
    for name, times in spark["rounds"].items():
        print(f"Every round of {name}, from cold:", *(f"{seconds:.1f}" for seconds in times))
    sys.exit(any(ratio < PAIRS[name][2] for name, (_, _, ratio) in figures.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else corpus.DATA)
