"""Pattern extraction: every way to read a stretch of a sentence as HFWs and CW slots."""

from collections.abc import Sequence

from sasi_core.patterns.parameters import Parameters
from sasi_core.patterns.word_classes import CW, WordClasses

# Bounds the work on run-on sentences. Matching still reads all of them.
MAX_TOKENS = 80


def extract(tokens: Sequence[str], classes: WordClasses, limits: Parameters) -> set[str]:
    """The candidates of one sentence, each as its components joined by spaces."""
    found: set[str] = set()
    growing: list[tuple[str, int, int]] = []  # a pattern so far, its HFWs, its CWs
    for token in tokens[:MAX_TOKENS]:
        number = classes.number_of.get(token, 0)
        longer = []
        if classes.is_hfw[number]:
            longer = [(f"{p} {token}", hfws + 1, cws) for p, hfws, cws in growing]
            found.update(
                p for p, hfws, cws in longer if hfws >= limits.min_hfws and cws >= limits.min_cws
            )
            longer = [(token, 1, 0), *(part for part in longer if part[1] < limits.max_hfws)]
        if classes.is_cw[number]:
            longer += [(f"{p} {CW}", h, cws + 1) for p, h, cws in growing if cws < limits.max_cws]
        growing = longer
    return found
