"""Which labelled rows belong together, so that folds and resamples keep them together."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.cluster.hierarchy import DisjointSet

# One per fold. With fewer, a smaller unit is used.
MIN_GROUPS = 5


@dataclass(frozen=True)
class Groups:
    """A number per row, and what was grouped: `families`, `reviews` or `texts`."""

    codes: np.ndarray
    unit: str

    @property
    def count(self) -> int:
        return len(np.unique(self.codes))


def text_key(text: str) -> str:
    """What is left of a text without case, spacing and punctuation, for finding repeats."""
    return "".join(filter(str.isalnum, text.casefold())) or text


def group_rows(labelled: pa.Table) -> Groups:
    """The largest unit of which the rows hold enough."""
    keys = [text_key(text) for text in labelled["text"].to_pylist()]
    reviews = labelled["review_id"].to_pylist()
    families = product_families(labelled)
    if len(set(families) - {None}) >= MIN_GROUPS:
        return Groups(_number(families, reviews, keys), "families")
    if len(set(reviews) - {None}) >= MIN_GROUPS:
        return Groups(_number(reviews, keys), "reviews")
    return Groups(_number(keys), "texts")


def product_families(labelled: pa.Table) -> list[str | None]:
    """Each row's family, named by its least product: products that share a parent or a review."""
    columns = ("product_id", "product_title", "parent_id", "review_id", "text")
    products = []
    linked = DisjointSet()
    for row in labelled.select(columns).to_pylist():
        product = row["product_id"] or row["product_title"]
        products.append(product)
        if product is None:
            continue
        links: list[Hashable] = [product]
        if row["parent_id"]:
            links.append(row["parent_id"])
        if row["review_id"]:
            # With the text, as some files number their reviews from 1 under every product.
            links.append((row["review_id"], row["text"]))
        for link in links:
            linked.add(link)
            linked.merge(product, link)
    names: dict[Hashable, str] = {}
    for product in sorted(filter(None, set(products))):
        names.setdefault(linked[product], product)
    return [None if product is None else names[linked[product]] for product in products]


def _number(*choices: Iterable[str | None]) -> np.ndarray:
    """Number the rows by their first known key, in sorted order so that row order is no matter."""
    keys = [
        next((rank, key) for rank, key in enumerate(row) if key is not None)
        for row in zip(*choices, strict=True)
    ]
    numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
    return np.array([numbers[key] for key in keys])
