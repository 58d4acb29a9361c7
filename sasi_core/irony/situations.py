"""Negative situations, bootstrapped from ironic messages as in Riloff and others (2013).

Irony praises a bad situation. So what follows "love" in ironic messages is a bad situation, what
comes before those situations is praise too, and so on in turns. Riloff keeps a phrase by how often
it occurs in sarcastic rather than other tweets. Here every message is ironic, so a phrase is kept
by the share of its uses that follow praise. One message is enough: a corpus of pairs is small.
"""

from collections import defaultdict
from collections.abc import Sequence

from sasi_core.irony.words import Word

_SEED = "love"
_ROUNDS = 5
_MIN_SHARE = 0.5
_MAX_WORDS, _MAX_GAP = 5, 3
_MODIFIERS = ("amod", "compound", "advmod", "nummod", "poss")
# Their meaning lies in what follows: "being ignored", "getting up".
_LIGHT_VERBS = frozenset("be get have go do see know hear make take look".split())
_LINKS = frozenset("just it when to for how that than".split())


def negative_situations(messages: Sequence[Sequence[Word]]) -> dict[str, set[int]]:
    """Each situation, with the numbers of the messages in which it is praised."""
    uses: dict[str, set[int]] = defaultdict(set)
    after: dict[tuple[str, str], set[int]] = defaultdict(set)
    for number, words in enumerate(messages):
        for start in range(len(words)):
            if situation := _situation_at(words, start):
                uses[situation].add(number)
                if opener := _opener(words, start):
                    after[opener, situation].add(number)

    praise = {_SEED}
    situations: dict[str, set[int]] = {}
    for _ in range(_ROUNDS):
        praised: dict[str, set[int]] = defaultdict(set)
        for (opener, situation), numbers in after.items():
            if opener in praise:
                praised[situation] |= numbers
        situations = {s: n for s, n in praised.items() if len(n) >= _MIN_SHARE * len(uses[s])}
        praise |= {opener for opener, situation in after if situation in situations}
    return situations


def _situation_at(words: Sequence[Word], start: int) -> str | None:
    """A gerund or infinitive phrase of up to five words, as far as its first full word or noun."""
    verb = words[start]
    is_phrase = verb.form.endswith("ing") or (start > 0 and words[start - 1].form == "to")
    if verb.pos not in ("VERB", "AUX") or not is_phrase:
        return None
    for end in range(start, min(start + _MAX_WORDS, len(words))):
        word = words[end]
        is_modifier = word.dep in _MODIFIERS and word.head > end
        if word.is_content and word.lemma not in _LIGHT_VERBS and not is_modifier:
            has_particle = end + 1 < len(words) and words[end + 1].dep == "prt"
            return " ".join(word.form for word in words[start : end + 1 + has_particle])
    return None


def _opener(words: Sequence[Word], start: int) -> str | None:
    """The positive word that introduces a situation, if one does."""
    for word in reversed(words[max(start - _MAX_GAP, 0) : start]):
        if word.form not in _LINKS:
            return word.lemma if word.valence > 0 else None
    return None
