"""IBM Model 1 (Brown and others 1993) on the words that an interpretation changes."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sasi_core.irony.alignment import align
from sasi_core.irony.phrases import Group

_ROUNDS = 6
_NOTHING = ""
# Rarer or weaker links are mostly noise, and would double the table.
_MIN_MESSAGES, _MIN_PROBABILITY = 2, 0.02


def translation_table(groups: Sequence[Group]) -> dict[str, dict[str, float]]:
    """P(new word | old word), by expectation-maximisation from a uniform start."""
    changes = []
    messages: Counter[tuple[str, str]] = Counter()
    for message, readings in groups:
        met: set[tuple[str, str]] = set()
        for reading in readings:
            shared = align(message, reading, {})
            old = [word.form for word in shared.removed if word.is_content]
            new = [word.form for word in shared.added if word.is_content]
            changes.append(([_NOTHING, *old], new))
            met.update((source, target) for source in old for target in new)
        messages.update(met)

    chance = {(source, target): 1.0 for old, new in changes for source in old for target in new}
    for _ in range(_ROUNDS):
        expected: dict[tuple[str, str], float] = defaultdict(float)
        totals: dict[str, float] = defaultdict(float)
        for old, new in changes:
            for target in new:
                total = sum(chance[source, target] for source in old)
                for source in old:
                    expected[source, target] += chance[source, target] / total
                    totals[source] += chance[source, target] / total
        chance = {link: count / totals[link[0]] for link, count in expected.items()}

    table: dict[str, dict[str, float]] = defaultdict(dict)
    for (source, target), value in chance.items():
        if messages[source, target] >= _MIN_MESSAGES and value >= _MIN_PROBABILITY:
            table[source][target] = round(value, 3)
    return dict(table)
