"""The public data as the shipped models see it, and the split that keeps test products out."""

import hashlib
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
from scipy.cluster.hierarchy import DisjointSet

from sasi_core.text.sentences import split_reviews

HERE = Path(__file__).parent
SEED = HERE.parents[1] / "sasi_core" / "data" / "seed"


def part_of(family: str) -> str:
    """Three quarters of the families train. The rest calibrate the probabilities, or only test."""
    bucket = int(hashlib.sha256(family.encode()).hexdigest()[:8], 16) % 100
    return "train" if bucket >= 25 else "test" if bucket >= 12 else "calibrate"


def sentence_hash(text: str) -> str:
    """Letters and digits only, so that a label outlives small changes to cleaning."""
    return hashlib.sha256(re.sub("[^a-z0-9]", "", text.lower()).encode()).hexdigest()[:16]


def seed() -> pd.DataFrame:
    """The bundled model-written seed."""
    return pd.concat(pd.read_csv(path, sep="\t", quoting=3) for path in sorted(SEED.glob("*.tsv")))


def written(name: str) -> pd.DataFrame:
    """Model-written sentences: sarcasm and its sincere `contrasts`, or lines of `parodies`."""
    return pd.read_csv(HERE / "labels" / f"{name}.tsv", sep="\t", quoting=3)


def marked(data: Path) -> pd.DataFrame:
    """Filatova's sentences: 5 inside a passage that crowd workers marked, 1 in regular reviews."""
    table = pd.read_csv(data / "labelled" / "sentences.csv", keep_default_na=False)
    return table.assign(held_out=table.product_id.map(part_of) != "train")


def mined(sentences: pd.DataFrame, name: str = "mined") -> pd.DataFrame:
    """The corpus sentences that are model-labelled in `labels/<name>.tsv`."""
    labels = pd.read_csv(HERE / "labels" / f"{name}.tsv", sep="\t", dtype={"hash": str})
    return labels.merge(sentences.drop_duplicates("hash"), on="hash", how="inner")


def reviews(data: Path) -> pd.DataFrame:
    """Both unlabelled corpora, each review once, with product names and `family_id`."""
    folder = data / "electronics"
    products = pd.read_csv(folder / "products.csv", usecols=range(3))
    electronics = pd.read_parquet(folder / "reviews.parquet").merge(products, how="left")
    linked = DisjointSet(electronics.product_id.unique())
    shown_under = electronics.groupby("review_id").product_id.transform("min")
    for pair in set(zip(electronics.product_id, shown_under, strict=True)):
        linked.merge(*pair)
    family_of = {product: min(family) for family in linked.subsets() for product in family}
    electronics["family_id"] = electronics.product_id.map(family_of)
    mixed = pd.read_parquet(data / "mixed" / "reviews.parquet")
    both = [
        electronics.drop_duplicates("review_id").assign(corpus="electronics"),
        mixed.assign(corpus="mixed", family_id=mixed.product_id),
    ]
    kept = ["corpus", "family_id", "rating", "title", "text", "product_title", "category"]
    table = pd.concat(both, ignore_index=True)[kept]
    return table.assign(part=table.family_id.map(part_of))


def sentences(reviews: pd.DataFrame) -> pd.DataFrame:
    """Every sentence, with its review's columns and its hash."""
    found = split_reviews(pa.Table.from_pandas(reviews[["title", "text"]]))
    texts = found.texts.to_arrow().to_pylist()
    table = reviews.drop(columns=["title", "text"]).iloc[found.row_of].reset_index(drop=True)
    return table.assign(
        text=texts, is_title=found.positions == 0, hash=[*map(sentence_hash, texts)]
    )


def labelled_reviews(data: Path) -> pd.DataFrame:
    table = pd.read_json(data / "labelled" / "reviews.jsonl", lines=True, dtype=False)
    return table.assign(held_out=table.product_id.map(part_of) != "train")


def beside_passages(data: Path) -> pd.DataFrame:
    """The training products' sentences that are in an ironic review but were not marked."""
    found = sentences(labelled_reviews(data).query("sarcastic and not held_out"))
    return found[~found.hash.isin(marked(data).text.map(sentence_hash))][["text", "rating"]]
