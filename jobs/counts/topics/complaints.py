"""Topics from what the judge says that sentences are `about`, merged over their spellings."""

from collections import Counter
from collections.abc import Iterable, Mapping

from sasi_core.irony.tables import load_table
from sasi_jobs.counts.topics.english import FUNCTION_WORDS
from sasi_jobs.counts.topics.terms import Topic, singular, words_in

MAX_TOPICS, MIN_SENTENCES = 12, 2
# These say that something is wrong, and not what.
_VAGUE = frozenset("poor bad issue problem lack quality experience product".split())
# A word stands for the phrases that hold it if it is this part of their uses: "delays" does for
# "train delays", and "customer" does not for "customer service".
_ON_ITS_OWN = 0.1


def from_complaints(counts: Mapping[str, int], names: Iterable[str]) -> list[Topic]:
    """`counts` are of the sentences with each `about`. `names` are those of the trade."""
    trade = {frozenset([_stem(name.lower())]) for name in names}
    stems = {about: _stems(about) for about in counts}
    joined = {"".join(own): own for own in sorted(stems.values(), key=len, reverse=True)}
    keys = {about: frozenset(joined["".join(own)]) for about, own in stems.items()}
    uses: Counter[frozenset[str]] = Counter()
    for about, key in keys.items():
        uses[key] += counts[about]
    common = [key for key, _ in uses.most_common(20 * MAX_TOPICS) if key and key not in trade]
    topics, left = list[Topic](), dict(uses)
    while len(topics) < MAX_TOPICS:
        reach = {
            key: sum(count for other, count in left.items() if key <= other)
            for key in common
            if key in left
        }
        standing = [key for key in reach if uses[key] >= _ON_ITS_OWN * reach[key]]
        best = max(standing, key=lambda key: (reach[key], uses[key], sorted(key)), default=None)
        if best is None or reach[best] < MIN_SENTENCES:
            break
        own = sorted(
            (x for x in counts if keys[x] in left and best <= keys[x]),
            key=lambda x: (keys[x] != best, -counts[x], x),
        )
        topics.append(Topic(own[0], (" ".join(words_in(own[0])),), tuple(own)))
        left = {key: count for key, count in left.items() if not best <= key}
    return topics


def _stems(about: str) -> tuple[str, ...]:
    words, opinions = (
        [x for x in words_in(about) if x not in FUNCTION_WORDS],
        load_table("valence")["words"],
    )
    # The last word is the thing, whatever one thinks of it.
    telling = [
        x for x in words[:-1] if abs(opinions.get(x, 0)) < 1.5 or x.endswith(("ing", "ed"))
    ] + words[-1:]
    stems = [_stem(word) for word in telling]
    return tuple([x for x in stems if x not in _VAGUE] or stems)


def _stem(word: str) -> str:
    word = singular(word)
    for ending in ("ing", "ed", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 4:
            return word.removesuffix(ending)
    return word
