import random

import numpy as np
import pyarrow as pa
import pytest
import reference_sasi as reference

from sasi_core.errors import InputError
from sasi_core.examples import Examples
from sasi_core.patterns.enrichment import enrich
from sasi_core.patterns.exact import ExactMatcher
from sasi_core.patterns.extraction import extract
from sasi_core.patterns.matching import UNIT, Matcher
from sasi_core.patterns.parameters import Parameters
from sasi_core.patterns.phrases import PatternIndex
from sasi_core.patterns.selection import select
from sasi_core.patterns.word_classes import WordClasses, count_words
from sasi_core.text.sentences import prepare

# The worked example of Tsur, Davidov and Rappoport (2010).
GARMIN = "Garmin apparently does not care much about product quality or customer support."
CLASSES = WordClasses(dict.fromkeys("does not much about or the a".split(), 5000) | {"both": 500})


def sentences(texts):
    return prepare(pa.table({"text": texts, "brand": ["Garmin"] * len(texts)}))


def values(patterns, texts):
    tokens, out = sentences(texts).tokens, np.empty((len(texts), len(patterns)), np.int16)
    Matcher(patterns, CLASSES).match(tokens, tokens.offsets[:-1], tokens.offsets[1:], out)
    return out


def test_word_classes_overlap_and_marks_are_never_content():
    tokens = ("the", "both", "unseen", "!", "[product]")
    assert [CLASSES.describe(token) for token in tokens] == ["HFW", "HFW+CW", "CW", "HFW", "HFW"]


def test_counts_words_but_not_marks_or_tags():
    counted = count_words(sentences(["Don’t, DON'T buy Garmin!"])).to_pydict()
    assert dict(zip(*counted.values(), strict=True)) == {"don't": 2, "buy": 1}


def test_extracts_the_papers_patterns():
    found = sentences([GARMIN])
    patterns = extract(found.tokens.to_lists(found.texts)[0], CLASSES, Parameters())
    assert patterns >= {
        "[company] CW does not CW much",
        "does not CW much about CW CW or",
        "not CW much",
        "about CW CW or CW CW .",
    }


def test_gives_the_papers_three_match_values():
    patterns = ["[company] CW does not", "[company] CW not", "[company] CW CW does not"]
    assert (values(patterns, [GARMIN]) / UNIT).tolist() == [[1, 0.1, 0.08]]


def test_an_incomplete_match_must_hold_a_high_frequency_word():
    found = values(["the CW CW CW or"], ["x y z", "x y z the", "x y z the w"]) / UNIT
    assert found.ravel().tolist() == [0, 0, 0.04]


@pytest.mark.parametrize("seed", range(3))
def test_kernels_and_extraction_agree_with_the_reference(seed):
    draw = random.Random(seed)
    words = "the a or not both both x y z w ! Garmin".split()
    texts = [" ".join(draw.choices(words, k=draw.randrange(16))) for _ in range(80)]
    found = sentences(texts)
    token_lists = found.tokens.to_lists(found.texts)
    candidates = [extract(tokens, CLASSES, Parameters()) for tokens in token_lists]
    assert candidates == [reference.candidates(tokens, CLASSES) for tokens in token_lists]

    patterns = draw.sample(sorted(set().union(*candidates)), 70)
    expected = np.array([[reference.match(p, t, CLASSES) for p in patterns] for t in token_lists])
    assert np.abs(values(patterns, texts) - UNIT * expected).max() <= 0.5
    for finder in (PatternIndex, ExactMatcher):
        assert pairs(finder, patterns, found) == np.argwhere(expected == 1).tolist()


@pytest.mark.parametrize("count", [0, 1, 900])
def test_exact_matches_are_the_same_with_no_block_of_patterns_and_with_many(count):
    draw = random.Random(count)
    words = "the a or not both x y ! Garmin".split()
    found = sentences([" ".join(draw.choices(words, k=draw.randrange(40))) for _ in range(200)])
    token_lists = found.tokens.to_lists(found.texts)
    candidates = set().union(*(extract(tokens, CLASSES, Parameters()) for tokens in token_lists))
    patterns = draw.sample(sorted(candidates), count)
    expected = pairs(PatternIndex, patterns, found)
    assert len(expected) >= count
    assert pairs(ExactMatcher, patterns, found) == expected


def pairs(finder, patterns, found):
    return sorted(map(list, zip(*finder(patterns, CLASSES).find(found.tokens), strict=True)))


def examples(*rows):
    return Examples(pa.table(list(zip(*rows, strict=True)), ["text", "label", "family_id"]))


def test_selection_drops_patterns_of_both_extremes_and_of_one_product():
    seed = examples(
        ("the x or", 5, "A"),
        ("the y or", 1, "B"),
        ("a x not", 5, "A"),
        ("a y not", 2, "B"),
        ("much x about", 5, "A"),
        ("much y about", 5, "A"),
    )
    assert select(seed, CLASSES, Parameters()) == ["a CW not"]

    def in_corpus(patterns):
        return {patterns.index("much CW about"): {"C"}}

    assert select(seed, CLASSES, Parameters(), in_corpus) == ["much CW about", "a CW not"]
    with pytest.raises(InputError, match="no pattern survived"):
        select(seed, CLASSES, Parameters(min_families=3))


def test_enrichment_labels_hits_and_their_neighbours_and_backs_off():
    seed = examples(("So glad that I paid extra for this", 5, None), ("It came in a box", 1, None))
    reviews = pa.table(
        {
            "text": [
                "Far. Before. Oh, so glad that I paid extra! After. Far.",
                "It came in two parts.",
            ]
        }
    )

    def acquired(**limits):
        table = enrich(seed, reviews, Parameters(**limits)).table.select(["text", "label"])
        return {tuple(row.values()) for row in table.to_pylist()} - {
            ("So glad that I paid extra for this", 5),
            ("It came in a box", 1),
        }

    snippet = {("Before.", 5), ("Oh, so glad that I paid extra!", 5), ("After.", 5)}
    assert acquired() == snippet
    assert acquired(min_query_words=3) == snippet | {("It came in two parts.", 1)}
    assert acquired(max_hits=0) == set()


def test_enrichment_keeps_the_same_hits_in_any_row_order():
    seed = examples(("what a fine day", 5, None))
    texts = [f"What a fine day number {number}" for number in range(30)]
    forward, backward = (
        enrich(seed, pa.table({"text": order}), Parameters(max_hits=4)).table
        for order in (texts, texts[::-1])
    )
    assert len(forward) == 5
    assert forward == backward
