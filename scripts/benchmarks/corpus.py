"""Writes a corpus several times over, with ids and texts made distinct.

    python scripts/benchmarks/corpus.py OUT [--times 10] [--skew] [--data DATA]

DATA is a folder with reviews.parquet and products.csv. OUT gets reviews/ and products.csv.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

DATA = Path(__file__).parents[3] / "shared" / "data" / "electronics"
_ROW_GROUP = 20_000


def read_reviews(data: Path = DATA) -> pa.Table:
    """One row per key, so that a copy has as many reviews as rows."""
    table = pq.read_table(data / "reviews.parquet")
    numbered = table.append_column("row", pa.array(np.arange(len(table))))
    first = numbered.group_by(["product_id", "review_id"]).aggregate([("row", "min")])
    return table.take(np.sort(first["row_min"].to_numpy()))


def copy_of(reviews: pa.Table, number: int) -> pa.Table:
    """The same reviews of other products. Every sentence gains a word, so no cache can help."""
    word = f"v{number}"
    marked = pc.replace_substring_regex(reviews["text"], r"(\pL{2})([.!?])", rf"\1 {word}\2")
    return replaced(
        reviews,
        review_id=suffixed(reviews["review_id"], f"-{number}"),
        product_id=suffixed(reviews["product_id"], f"-{number}"),
        title=suffixed(reviews["title"], f" {word}"),
        text=pc.if_else(pc.equal(marked, reviews["text"]), suffixed(marked, f" {word}"), marked),
    )


def write_corpus(out: Path, times: int, *, skew: bool = False, data: Path = DATA) -> int:
    """Count the reviews. With `skew`, every second one belongs to a single product."""
    reviews = read_reviews(data)
    (out / "reviews").mkdir(parents=True)
    for number in range(times):
        copy = copy_of(reviews, number)
        if skew:
            copy = _skewed(copy, f"{reviews['product_id'][0]}-0")
        pq.write_table(copy, out / "reviews" / f"{number:03}.parquet", row_group_size=_ROW_GROUP)
    with (data / "products.csv").open(newline="", encoding="utf-8") as source:
        products = list(csv.DictReader(source))
    with (out / "products.csv").open("w", newline="", encoding="utf-8") as target:
        writer = csv.DictWriter(target, list(products[0]))
        writer.writeheader()
        for number in range(times):
            writer.writerows(
                row | {"product_id": f"{row['product_id']}-{number}"} for row in products
            )
    return len(reviews) * times


def replaced(table: pa.Table, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
    return pa.table({name: columns.get(name, table[name]) for name in table.column_names})


def suffixed(texts: pa.ChunkedArray, suffix: str | pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(texts, suffix, "")


def _skewed(reviews: pa.Table, product_id: str) -> pa.Table:
    moves = pa.array(np.arange(len(reviews)) % 2 == 0)
    ids, products = reviews["review_id"], reviews["product_id"]
    # Variants share review ids, which would collide under one product.
    ids = pc.if_else(moves, suffixed(ids, products), ids)
    return replaced(reviews, review_id=ids, product_id=pc.if_else(moves, product_id, products))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n\n")[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--skew", action="store_true", help="one product holds half the reviews")
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    count = write_corpus(options.out, options.times, skew=options.skew, data=options.data)
    print(f"Wrote {count:,} reviews to {options.out}")


if __name__ == "__main__":
    main()
