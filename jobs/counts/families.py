"""Variants that share a parent or a review, directly or through others, are one family."""

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sasi_jobs.ingest.identity import DERIVED

# Short ids, and digits after an optional prefix: 7, r12, review-000123.
COUNTER = r"^(.{0,7}|\D*[\d\W_]*)$"
# Under this many characters ("Great product"), two people may well write the same.
DISTINCTIVE_LENGTH = 30


def families(reviews: DataFrame, products: DataFrame) -> DataFrame:
    """`product_id` and `family_id` of every product in either table; `reviews` are not scored.

    A family is named after its smallest product id. Only pairs of linked products reach the
    driver, never the reviews.
    """
    content = F.concat_ws(" ", "title", "text")
    link = review_link(F.xxhash64(content), F.length(content))
    links = reviews.select(link.alias("link"), "product_id").unionByName(parent_links(products))
    pairs = chained(links).select("previous", "linked").dropna().distinct()
    everyone = reviews.select("product_id").union(products.select("product_id")).dropna().distinct()
    return with_family(everyone, family_names(pairs.toArrow()))


def may_be_counter() -> Column:
    """Whether a review's id could be unique only within its product, as a derived one is."""
    return F.coalesce(F.col("review_id").rlike(f"{COUNTER}|{DERIVED}"), F.lit(True))


def review_link(content_hash: Column, content_length: Column) -> Column:
    """A number that two rows share when they are one review shown under two products.

    Id, day and rating must agree. Where the id may be a counter the text must agree too, and be
    dated or long enough to rule out chance. An id that was derived differs from product to
    product, so there a long text stands in for it.
    """
    key = ("review_id", "date", "rating")
    distinctive = F.col("date").isNotNull() | (content_length >= DISTINCTIVE_LENGTH)
    is_derived = F.col("review_id").rlike(DERIVED)
    return (
        F.when(
            is_derived & (content_length >= DISTINCTIVE_LENGTH), F.xxhash64(*key[1:], content_hash)
        )
        .when(is_derived | ~may_be_counter(), F.xxhash64(*key))
        .when(distinctive, F.xxhash64(*key, content_hash))
        .otherwise(F.xxhash64(*key, content_hash, "product_id"))
    )


def parent_links(products: DataFrame) -> DataFrame:
    """Links like those of reviews. A product with no parent may itself be the parent of others."""
    root = F.coalesce("parent_id", "product_id")
    return products.select(F.xxhash64(F.lit("parent"), root).alias("link"), "product_id")


def chained(links: DataFrame, *order: Column) -> DataFrame:
    """Chain the rows of each link: all but the first pair their product with the one before.

    Adds `previous` and `linked`, the pair, and `is_first`. Collecting each link's products into a
    set would be plainer, but it is among Spark's slowest aggregates.
    """
    product = F.col("product_id")
    copies = Window.partitionBy("link").orderBy(product.isNull(), *order, product)
    # A row with no product comes last, so the blank that stands for it is never in a pair.
    placed = links.withColumn("previous", F.lag(F.coalesce(product, F.lit(""))).over(copies))
    is_first = F.col("previous").isNull()
    return placed.withColumns({"is_first": is_first, "linked": F.when(~is_first, product)})


def family_names(pairs: pa.Table) -> dict[str, str]:
    """By union-find, the smallest id that each product is connected to, if that is not its own."""
    parent: dict[str, str] = {}

    def root(product: str) -> str:
        while parent.setdefault(product, product) != product:
            parent[product] = parent[parent[product]]
            product = parent[product]
        return product

    pairs = pairs.select(["previous", "linked"]).drop_null()
    for one, other in zip(*pairs.to_pydict().values(), strict=True):
        smaller, larger = sorted((root(one), root(other)))
        parent[larger] = smaller
    return {product: name for product in parent if (name := root(product)) != product}


def with_family(frame: DataFrame, names: dict[str, str]) -> DataFrame:
    """Add `family_id`. A product that is not in `names` is a family of its own."""
    if not names:
        return frame.withColumn("family_id", F.col("product_id"))
    # One row of arrays: the planner compares and hashes local data row by row, in every query.
    packed = pa.table({"product_id": [list(names)], "family_id": [list(names.values())]})
    rows = F.inline(F.arrays_zip("product_id", "family_id"))
    known = F.broadcast(frame.sparkSession.createDataFrame(packed).select(rows))
    joined = frame.join(known, "product_id", "left")
    return joined.withColumn("family_id", F.coalesce("family_id", "product_id"))
