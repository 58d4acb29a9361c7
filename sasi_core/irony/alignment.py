"""A deterministic word aligner for two texts in the same language.

The paper uses GIZA++, which needs a corpus and a random start. Here most words are shared, so
those are linked first; IBM Model 1 probabilities, fitted once, then link what was replaced.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from sasi_core.irony.words import Word

Translations = Mapping[str, Mapping[str, float]]

# Evidence for linking two different words, added to their translation probability.
_SAME_GAP, _ONLY_CHOICE, _SAME_PART, _BOTH_RATED = 0.2, 0.2, 0.15, 0.15
_MIN_SCORE = 0.3


@dataclass(frozen=True)
class Alignment:
    source: Sequence[Word]
    target: Sequence[Word]
    # Source index to target index, one to one: the same word, and one put in another's place.
    kept: dict[int, int]
    replaced: dict[int, int]

    @cached_property
    def links(self) -> dict[int, int]:
        return self.kept | self.replaced

    @cached_property
    def removed(self) -> list[Word]:
        return [word for word in self.source if word.index not in self.kept]

    @cached_property
    def added(self) -> list[Word]:
        kept = set(self.kept.values())
        return [word for word in self.target if word.index not in kept]

    @property
    def retention(self) -> float:
        """The share of the target's words that come from the source."""
        return len(self.kept) / max(len(self.target), 1)

    @property
    def survival(self) -> float:
        """The share of the source's words that reach the target, as they are or replaced."""
        return len(self.links) / max(len(self.source), 1)


def align(source: Sequence[Word], target: Sequence[Word], translations: Translations) -> Alignment:
    matcher = SequenceMatcher(None, _keys(source), _keys(target), autojunk=False)
    kept = {i + k: j + k for i, j, size in matcher.get_matching_blocks() for k in range(size)}
    gaps = [span for action, *span in matcher.get_opcodes() if action == "replace"]
    kept |= _moved(source, target, kept)
    shared = Alignment(source, target, kept, {})
    return Alignment(source, target, kept, _replacements(shared, gaps, translations))


def _keys(words: Sequence[Word]) -> list[str]:
    """Verbs and nouns match in any form. Other lemmas would hide "better" behind "good"."""
    return [w.lemma if w.pos in ("VERB", "AUX", "NOUN") else w.form for w in words]


def _moved(source: Sequence[Word], target: Sequence[Word], kept: dict[int, int]) -> dict[int, int]:
    """The same words in another order, or tagged differently in the two texts."""
    taken, moved = set(kept.values()), {}
    for word in source:
        if word.index in kept or word.is_negation:
            continue
        for other in target:
            is_same = word.form == other.form or (word.lemma == other.lemma and word.pos != "ADJ")
            if is_same and other.index not in taken:
                moved[word.index] = other.index
                taken.add(other.index)
                break
    return moved


def _replacements(shared: Alignment, gaps: list[list[int]], table: Translations) -> dict[int, int]:
    """Competitive linking: the best-scored pair first, and each word once."""
    removed = [word for word in shared.removed if word.is_content]
    added = [word for word in shared.added if word.is_content]
    scored = []
    for old in removed:
        for new in added:
            score = table.get(old.form, {}).get(new.form, 0.0)
            score += _SAME_PART * (old.pos == new.pos)
            score += _BOTH_RATED * bool(old.valence and new.valence)
            for start, end, new_start, new_end in gaps:
                if start <= old.index < end and new_start <= new.index < new_end:
                    score += _SAME_GAP + _ONLY_CHOICE * (end - start == new_end - new_start == 1)
            if score >= _MIN_SCORE:
                scored.append((-score, old.index, new.index))
    links: dict[int, int] = {}
    for _, old_index, new_index in sorted(scored):
        if old_index not in links and new_index not in links.values():
            links[old_index] = new_index
    return links
