"""The two basic ways in which an interpretation reverses a message: antonyms and negation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from sasi_core.irony.alignment import Alignment
from sasi_core.irony.lexicon import are_antonyms, intensifiers
from sasi_core.irony.words import Word

_SCOPE_WORDS = 4
_LIGHT_VERBS = frozenset("be do have go get".split())
_ASKED = frozenset("you ya u it they".split())
_AFTER_CRY = _ASKED | frozenset("i we he she that please really".split())
_POLES = ({"always", "never"}, {"more", "less"}, {"most", "least"}, {"everything", "nothing"})
_PRAISING = {("not", "wait"), ("cant", "wait"), ("nothing", "like"), ("nothing", "beats")}
# Valences nearer to 0 than this are too faint to be anything's opposite.
_CLEAR = 0.5
# Below this share of kept words, an interpretation is a new sentence and not an edit.
_EDITED = 0.5
# Below this share of the message surviving, words of opposite valence meet by chance.
_RECAST = 0.2
# A verdict among more new words than this is a comment on the message, not a word swapped.
_MAX_VERDICT = 3
# Words that share more of their letters than this are one word, spelled in two ways.
_RESPELLED = 0.8


@dataclass(frozen=True)
class Reversal:
    """Words of the message, and the words of the interpretation that reverse them."""

    old: tuple[Word, ...]
    new: tuple[Word, ...]


def find_negations(pair: Alignment) -> list[Reversal]:
    """Negations that only one of the two texts has, each with its scope."""
    old = [(word, scope(word, pair.source)) for word in pair.source if _negates(word, pair.source)]
    new = [(word, scope(word, pair.target)) for word in pair.target if _negates(word, pair.target)]
    for entry in list(old):
        twin = next((other for other in new if _is_same_negation(pair, entry, other)), None)
        if twin:
            old.remove(entry)
            new.remove(twin)
    source_of = {j: pair.source[i] for i, j in pair.links.items()}
    added = [
        Reversal(tuple(source_of[w.index] for w in words if w.index in source_of), (word, *words))
        for word, words in new
    ]
    dropped = [
        Reversal(
            (word, *words),
            tuple(pair.target[pair.links[w.index]] for w in words if w.index in pair.links),
        )
        for word, words in old
        # A negation that went with its whole clause was cut, not reversed.
        if any(w.index in pair.kept for w in words) or (not added and _is_only_change(pair))
        if not is_recast_formula(pair, word)
    ]
    return added + dropped


def is_recast_formula(pair: Alignment, negation: Word) -> bool:
    """ "Can't wait" and "nothing like" are praise: "I dread" turns the phrase, not its "not"."""
    return any(
        (negation.form, word.form) in _PRAISING and word.index not in pair.kept
        for word in pair.source[negation.index + 1 : negation.index + 2]
    )


def _is_only_change(pair: Alignment) -> bool:
    """The message is still there, and nothing else in it has been turned round."""
    is_kept = pair.retention >= _EDITED and not any(word.is_negation for word in pair.target)
    return is_kept and not any(old.valence > 0 for old, _ in _opposed(pair))


def scope(negation: Word, words: Sequence[Word]) -> tuple[Word, ...]:
    """What is negated: the negation's parent in the tree, and that parent's predicate."""
    following = words[negation.index + 1 : negation.index + 1 + _SCOPE_WORDS]
    content = [w for w in following if w.is_content and w.form not in intensifiers()]
    parent = words[negation.head]
    found = [parent] if parent.index > negation.index and parent.lemma not in _LIGHT_VERBS else []
    found += [word for word in content if word.lemma not in _LIGHT_VERBS][:1]
    if not any(word.valence for word in found):
        found += [word for word in content if word.valence][:1]
    return tuple(sorted(set(found or content[:1] or following[:1]), key=lambda word: word.index))


def _negates(word: Word, words: Sequence[Word]) -> bool:
    """ "Oh no", "no, you go", "why not" and "don't you love it" deny nothing."""
    previous = words[word.index - 1].form if word.index else ""
    following = words[word.index + 1].form if word.index + 1 < len(words) else ""
    is_cry = word.form == "no" and (previous == "oh" or following in _AFTER_CRY)
    is_asking = word.form == "not" and (previous == "why" or following in _ASKED)
    return word.is_negation and not (word.is_hashtag or is_cry or is_asking)


def _is_same_negation(
    pair: Alignment, old: tuple[Word, tuple[Word, ...]], new: tuple[Word, tuple[Word, ...]]
) -> bool:
    # "Can't wait" and "don't want" share their "not" by chance: nothing around it agrees.
    if old[0].form == new[0].form and _is_framed(pair, old[0], new[0]):
        return True
    if old[0].form != "not" and pair.kept.get(old[0].index) == new[0].index:
        return True
    return bool({word.lemma for word in old[1]} & {word.lemma for word in new[1]})


def find_antonyms(pair: Alignment, negations: Sequence[Reversal]) -> list[Reversal]:
    """Opposed words that are aligned, or hold the same place in the two dependency trees."""
    negated = {word.index for reversal in negations for word in reversal.new}
    found: list[Reversal] = []
    for old, new in _opposed(pair):
        if any(old in each.old or new in each.new for each in found):
            continue
        is_matched = pair.replaced.get(old.index) == new.index or _same_place(pair, old, new)
        if _is_listed(old, new):
            is_antonym = new.is_negation or (is_matched and new.index not in negated)
        else:
            # Opposite valence alone is weak evidence, and weaker still beside a negation.
            is_supported = _is_framed(pair, old, new) if negations else pair.survival >= _RECAST
            is_antonym = is_matched and is_supported and new.index not in negated
        if is_antonym:
            found.append(Reversal((old,), (new,)))
    return found


def find_loose_antonyms(pair: Alignment) -> list[Reversal]:
    """The paper's fallback, by the lexicon alone; then words that are opposed only in context."""
    for old, new in _opposed(pair):
        if _is_listed(old, new) or (pair.retention >= _EDITED and pair.survival >= _RECAST):
            return [Reversal((old,), (new,))]
    if pair.retention < _EDITED or pair.survival < _RECAST:
        return []
    removed = [word for word in pair.removed if word.is_content and not word.is_hashtag]
    added = [word for word in pair.added if word.is_content]
    verdicts = [word for word in added if word.valence < -_CLEAR]
    if verdicts and len(removed) <= 2 and len(added) <= _MAX_VERDICT:
        return [Reversal(tuple(removed), (verdicts[0],))]
    for old, new in ((pair.source[i], pair.target[j]) for i, j in pair.replaced.items()):
        is_respelled = SequenceMatcher(None, old.form, new.form).ratio() > _RESPELLED
        is_turned = old.valence * new.valence <= 0
        if max(len(added), len(removed)) <= 2 and is_turned and not is_respelled:
            return [Reversal((old,), (new,))]
    return []


def _opposed(pair: Alignment) -> Iterator[tuple[Word, Word]]:
    for old in pair.removed:
        for new in pair.added:
            has_opposite_sign = old.valence * new.valence < 0
            is_clear = min(abs(old.valence), abs(new.valence)) >= _CLEAR
            if (has_opposite_sign and is_clear) or _is_listed(old, new):
                yield old, new


def _is_listed(old: Word, new: Word) -> bool:
    if {old.form, new.form} in _POLES:
        return True
    if not (old.is_content and new.is_content) or {old.lemma, new.lemma} & _LIGHT_VERBS:
        return False
    return are_antonyms(old.form, new.form) or are_antonyms(old.lemma, new.lemma)


def _same_place(pair: Alignment, old: Word, new: Word) -> bool:
    if old.head == old.index or new.head == new.index:
        return old.head == old.index and new.head == new.index
    return pair.kept.get(old.head) == new.head


def _is_framed(pair: Alignment, old: Word, new: Word) -> bool:
    """Next to the same word in both texts."""
    return any(pair.kept.get(old.index + side) == new.index + side for side in (-1, 1))
