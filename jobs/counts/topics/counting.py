"""How many flagged sentences each topic has: in all, by period and by family, with quotes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sasi_jobs.counts.flagged import best_quotes, with_cuts_marked
from sasi_jobs.counts.topics.terms import Topic, as_words
from sasi_jobs.runtime.versions import to_arrow

QUOTES_PER_TOPIC, FAMILIES_PER_TOPIC, TOPICS_PER_FAMILY = 3, 5, 3
_COUNTS = ("sentences", "dated", "recent")
# How well a sentence shows its topic. With none of these, it is counted and never quoted.
_BY_THE_JUDGE, _NAMES_ONLY_IT, _NAMES_IT, _FOLLOWS_IT = 4, 3, 2, 1
# A longer sentence, or one with more topics, is seldom about any one of them.
_LONGEST, _MOST_TOPICS = 200, 2
# A sentence of so few words leans on the one before it, as "Brilliant." does.
_FRAGMENT = 4


@dataclass(frozen=True)
class TopicCounts:
    """The most sentences first. A sentence counts for every topic that its passage names."""

    overall: list[dict[str, Any]] = field(default_factory=list)
    by_family: dict[str, list[dict[str, Any]]] = field(default_factory=dict)


def count_topics(
    flagged: DataFrame,
    topics: Sequence[Topic],
    period: Column,
    is_recent: Column,
    families: DataFrame,
) -> TopicCounts:
    """`period` names a sentence's. Only the `families` with these `family_id`s are told apart."""
    if not topics:
        return TopicCounts()
    rows = to_arrow(
        _count(flagged.withColumn("is_recent", is_recent), topics, period, families)
    ).to_pylist()
    cells = defaultdict(list)
    for row in sorted(
        rows, key=lambda row: (-row["sentences"], row["key"], row["place"], row["topic"])
    ):
        cells[row["topic"], row["scope"]].append(row | {"quote": _shown(row["quote"])})
    overall, by_family = [], defaultdict(list)
    for number, topic in enumerate(topics):
        whole, periods, owners = (cells[number, scope] for scope in ("all", "period", "family"))
        for row in owners:
            by_family[row["key"]].append(_cell(row, "topic", topic.name))
        overall.append(
            {
                "topic": topic.name,
                "words": list(topic.terms),
                **{name: whole[0][name] if whole else 0 for name in _COUNTS},
                "quotes": [row["quote"] for row in whole if row["quote"]],
                "by_period": [
                    _cell(row, "period", row["key"])
                    for row in sorted(periods, key=lambda r: r["key"])
                ],
                "products": [_cell(r, "family_id", r["key"]) for r in owners[:FAMILIES_PER_TOPIC]],
            }
        )
    leading = {key: _largest_first(own)[:TOPICS_PER_FAMILY] for key, own in by_family.items()}
    return TopicCounts(_largest_first(overall), leading)


def _count(
    flagged: DataFrame, topics: Sequence[Topic], period: Column, families: DataFrame
) -> DataFrame:
    def fit(topic: Topic) -> Column:
        is_fragment = F.size(F.split(F.trim("within"), " ")) <= _FRAGMENT
        is_brief = F.length("previous") <= _LONGEST

        def is_subject(words: str) -> Column:
            return topic.is_in(F.col(words)) & ~topic.is_aside_in(F.col(words))

        is_named = is_subject("within") & (F.length("text") <= _LONGEST)
        return (
            F.when(topic.is_complaint(F.col("about")), _BY_THE_JUDGE)
            .when(F.col("about").isNotNull() & F.lit(bool(topic.complaints)), None)
            .when(is_named & (F.col("named") == 1), _NAMES_ONLY_IT)
            .when(is_named & (F.col("named") <= _MOST_TOPICS), _NAMES_IT)
            .when(is_fragment & is_brief & is_subject("before"), _FOLLOWS_IT)
            .when(topic.is_in(F.col("around")), 0)
        )

    known = F.broadcast(families.select("family_id", F.col("family_id").alias("listed")))
    texts = {"around": "passage", "within": "text", "before": "previous"}
    worded = flagged.join(known, "family_id", "left").withColumns(
        {name: as_words(F.col(text)) for name, text in texts.items()}
    )
    named = F.array_compact(F.array(*(F.when(x.is_in(F.col("within")), 1) for x in topics)))
    worded = worded.withColumn("named", F.size(named))
    fits = F.posexplode(F.array(*map(fit, topics))).alias("topic", "fit")
    found = worded.select("*", fits).dropna(subset="fit")
    scopes = {"all": F.lit(""), "period": period, "family": F.col("listed")}
    keys = (F.struct(F.lit(name).alias("scope"), key.alias("key")) for name, key in scopes.items())
    scoped = found.select("*", F.inline(F.array(*keys))).dropna(subset="key")
    most = F.when(F.col("scope") == "all", QUOTES_PER_TOPIC).otherwise(1)
    cell = ["topic", "scope", "key"]
    dated = scoped.groupBy(*cell).agg(
        F.count("date").alias("dated"), F.count_if("is_recent").alias("recent")
    )
    quoted = best_quotes(scoped, cell, most, "fit", "previous").join(dated, cell, "inner")

    def place(among: str, ties: str) -> Column:
        window = Window.partitionBy("scope", among).orderBy(F.desc("sentences"), ties)
        return F.row_number().over(window)

    is_shown = (
        (F.col("scope") != "family")
        | (place("topic", "key") <= FAMILIES_PER_TOPIC)
        | (place("key", "topic") <= TOPICS_PER_FAMILY)
    )
    return quoted.withColumn("is_shown", is_shown).where("is_shown")


def _shown(quote: dict[str, Any]) -> dict[str, Any] | None:
    """`lead` is the sentence before it, where only that names the topic."""
    fit, previous = quote.pop("fit"), quote.pop("previous")
    lead = previous if fit == _FOLLOWS_IT else None
    return with_cuts_marked(quote) | {"lead": lead} if fit else None


def _cell(row: dict[str, Any], name: str, value: str) -> dict[str, Any]:
    return {name: value} | {key: row[key] for key in (*_COUNTS, "quote")}


def _largest_first(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: -row["sentences"])
