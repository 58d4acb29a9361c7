"""Data enrichment: corpus sentences that hold a seed's opening words inherit its label.

The paper asked a web search engine. Here the user's own corpus is searched.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

import pyarrow as pa

from sasi_core.examples import EXAMPLE, Examples
from sasi_core.patterns.parameters import Parameters
from sasi_core.patterns.phrases import PhraseIndex
from sasi_core.schema import NAME_COLUMNS
from sasi_core.text.sentences import chunks, split_reviews
from sasi_core.text.tokens import tokenise

# A seed of one or two words, such as "Great!", would find its sincere twins and little else.
MIN_SEED_WORDS = 3
_PRODUCT = ("family_id", *NAME_COLUMNS)
# `rank` is a hash of the sentence: the hits kept do not depend on how the corpus was read.
HIT = pa.schema(
    [
        ("query", pa.int64()),
        ("rank", pa.int64()),
        *((name, pa.string()) for name in ("before", "text", "after", *_PRODUCT)),
    ]
)


class Search:
    """The seed's queries, and the corpus search for them."""

    def __init__(self, seed: Examples, limits: Parameters) -> None:
        self._limits = limits
        words = tokenise(seed.sentences.texts)[0].words_only()
        numbers: dict[tuple[int, ...], int] = {}
        self._queries_of: list[list[int]] = []  # per seed sentence, the longest phrase first
        for start, end in zip(words.offsets, words.offsets[1:], strict=False):
            opening = tuple(words.keys[start:end][: limits.query_words].tolist())
            sizes = range(len(opening), min(limits.min_query_words, len(opening)) - 1, -1)
            usable = len(opening) >= min(MIN_SEED_WORDS, limits.query_words)
            self._queries_of.append(
                [numbers.setdefault(opening[:size], len(numbers)) for size in sizes if usable]
            )
        self._index = PhraseIndex(list(numbers))

    def hits(self, reviews: pa.Table) -> pa.Table:
        """The first `max_hits` hits of each query in these reviews, as `HIT` rows."""
        return self.best(hit for chunk in chunks(reviews) for hit in self.all_hits(chunk))

    def all_hits(self, reviews: pa.Table) -> Iterable[dict]:
        found = split_reviews(reviews.drop_columns(set(NAME_COLUMNS) & set(reviews.column_names)))
        words = found.tokens.words_only()
        sentence, query = self._index.find(words.keys, words.offsets)
        texts, rows = found.texts.to_arrow(), found.row_of[sentence]
        columns = {
            "before": pa.array(sentence - 1, mask=sentence == found.starts[rows]),
            "text": pa.array(sentence),
            "after": pa.array(sentence + 1, mask=sentence + 1 == found.starts[rows + 1]),
        }
        table = pa.table(
            {name: texts.take(where) for name, where in columns.items()}
            | {name: reviews[name].take(rows) for name in _PRODUCT if name in reviews.column_names}
        )
        for number, hit in zip(query.tolist(), table.to_pylist(), strict=True):
            digest = hashlib.blake2b(hit["text"].encode(), digest_size=7).digest()
            yield {"query": number, "rank": int.from_bytes(digest), **hit}

    def best(self, hits: Iterable[dict]) -> pa.Table:
        """Of each query, the `max_hits` distinct sentences of lowest rank."""
        kept: dict[int, dict[int, tuple[str, ...]]] = defaultdict(dict)
        for hit in hits:
            own, rest = kept[hit["query"]], tuple(hit.get(n) or "" for n in HIT.names[2:])
            own[hit["rank"]] = min(rest, own.get(hit["rank"], rest))
            if len(own) > self._limits.max_hits:
                del own[max(own)]
        rows = [
            dict(zip(HIT.names, (query, rank, *(value or None for value in rest)), strict=True))
            for query, own in sorted(kept.items())
            for rank, rest in sorted(own.items())
        ]
        return pa.Table.from_pylist(rows, HIT)

    def acquired(self, seed: Examples, hits: pa.Table) -> pa.Table:
        """The hits and their neighbouring sentences, labelled. A seed keeps its own label."""
        hits_of: dict[int, list[dict]] = defaultdict(list)
        for hit in hits.to_pylist():
            hits_of[hit["query"]].append(hit)
        known = set(seed.sentences.texts.to_arrow().to_pylist())
        rows = []
        for label, queries in zip(seed.labels.tolist(), self._queries_of, strict=True):
            for hit in next((hits_of[query] for query in queries if hits_of[query]), []):
                snippet = [hit["before"], hit["text"], hit["after"], None]
                for text, following in zip(snippet, snippet[1:], strict=False):
                    if text and text not in known:
                        known.add(text)
                        rows.append(hit | {"text": text, "following": following, "label": label})
        return pa.Table.from_pylist(rows, EXAMPLE)


def enrich(seed: Examples, reviews: pa.Table, limits: Parameters) -> Examples:
    """The enriched training set, from a corpus that fits in memory."""
    search = Search(seed, limits)
    return seed.plus(search.acquired(seed, search.hits(reviews)))
