"""The families that reach the driver: those to fit, those to list, and the most distorted."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sasi_jobs.counts.ranking import rank
from sasi_jobs.counts.reviews import SENTIMENTS
from sasi_jobs.counts.topics.terms import words_in
from sasi_jobs.report import outcomes
from sasi_jobs.runtime.versions import to_arrow

MAX_RANKED = 1500
MAX_POPULAR = 500
MAX_STUDIED = 50_000
MAX_DISTORTED = 8
MAX_VARIANT_IDS = 20
MAX_NAME_LENGTH = 200
# A word in this part of the titles names the trade.
_OF_TITLES = 0.25

_STUDIED = [
    *("reviews", "mean_rating", "price", "currency", "category", "covariate"),
    *("text_flagged", "text_expected", "hype", "hype_column", *outcomes.SUMS),
]


@dataclass(frozen=True)
class Choice:
    studied: pd.DataFrame
    listed: pa.Table
    distorted: list[dict[str, Any]]

    def names(self) -> list[str]:
        """What the listed families and their brands are called, and the words of their trade."""
        columns = self.listed.select(["family_id", "product_title", "brand", "category"]).columns
        _, titles, _, categories = found = [column.drop_null().to_pylist() for column in columns]
        words = Counter(word for title in titles for word in set(words_in(title)))
        common = [
            word for word, count in words.items() if count >= max(3, _OF_TITLES * len(titles))
        ]
        kinds = [word for category in set(categories) for word in words_in(category)]
        return [*(name for names in found for name in names), *common, *kinds]


def choose_families(
    counted: DataFrame, variants: DataFrame, families: int, min_reviews: int, moved: list[str]
) -> Choice:
    """`counted` has a row for each of the `families`; `variants` are products with a `count`.

    Those that `moved` are listed whatever their rank.
    """
    gap = F.abs(F.col("sentiment_written") - F.col("sentiment_meant"))
    trust = F.col("reviews") / (F.col("reviews") + F.col("flags_prior"))
    counted = counted.withColumns(
        {
            "rank": rank(min_reviews),
            # Rounded, so that the order of a floating-point sum breaks no tie.
            "distortion": F.when(F.col("reviews") >= min_reviews, F.round(gap * trust, 12)),
            "draw": F.xxhash64("family_id"),
            "moved": F.col("family_id").isin([name for name in moved if name]),
        }
    )
    everyone_fits = families <= MAX_RANKED + MAX_POPULAR
    ranked = MAX_RANKED + MAX_POPULAR if everyone_fits else MAX_RANKED
    limits = {
        "draw": MAX_STUDIED,
        "rank": ranked,
        "reviews": MAX_POPULAR,
        "distortion": MAX_DISTORTED,
        "moved": sum(map(bool, moved)),
    }
    if families > min(MAX_STUDIED, ranked):
        # Describing every one of a million families would take longer than all the rest.
        leaders = (
            counted.orderBy(F.desc(key), F.desc("reviews"), "family_id").limit(limit)
            for key, limit in limits.items()
        )
        wanted = F.broadcast(
            reduce(lambda one, other: one.union(other), leaders).select("family_id")
        )
        variants = variants.join(wanted, "family_id", "left_semi")
    table = to_arrow(counted.join(_describe(variants), "family_id", "inner"))

    studied, top, popular, distorted, movers = (_leading(table, *each) for each in limits.items())
    listed = pa.concat_tables([top, popular, movers])["family_id"]
    distorted = distorted.filter(pc.field("distortion") > 0)
    return Choice(
        studied=studied.select(_STUDIED).to_pandas(),
        listed=_leading(table.filter(pc.is_in(table["family_id"], listed)), "rank", families),
        distorted=distorted.select(
            ["family_id", "product_title", "reviews", *SENTIMENTS]
        ).to_pylist(),
    )


def is_priced() -> Column:
    """Whether a price has a logarithm."""
    return (F.col("price") > 0) & (F.col("price") < float("inf"))


def _leading(table: pa.Table, key: str, limit: int) -> pa.Table:
    order = [(key, "descending"), ("reviews", "descending"), ("family_id", "ascending")]
    return table.sort_by(order)[:limit]


def _describe(variants: DataFrame) -> DataFrame:
    """Each detail comes from the most reviewed variant that has it; the price from the latest."""
    lead = F.struct(-F.col("count"), "product_id")
    newest = F.struct(F.coalesce(-F.unix_date("price_date"), F.lit(10**9)), lead)
    price = F.min_by(F.struct("price", "currency", "price_date"), F.when(is_priced(), newest))
    ids = F.slice(F.sort_array(F.collect_list("product_id")), 1, MAX_VARIANT_IDS)

    def detail(name: str) -> Column:
        value = F.min_by(name, F.when(F.col(name).isNotNull(), lead))
        return F.substring(value, 1, MAX_NAME_LENGTH).alias(name)

    described = variants.groupBy("family_id").agg(
        *map(detail, ("product_title", "brand", "category", "covariate")),
        F.max("hype.reviews").alias("hype"),
        F.min("hype.column").alias("hype_column"),
        F.count("*").alias("variants"),
        ids.alias("product_ids"),
        price.alias("priced"),
    )
    return described.select("*", "priced.*").drop("priced")
