"""The studies of sections 5.2 and 6, on pairs few enough to count by eye."""

import pytest
from irony_fitting.translation import translation_table

from sasi_core.irony.names import ANTONYM, DESIDERATIVE, NEGATION
from sasi_core.irony.phrases import grouped, opposite_phrases
from sasi_core.irony.situations import negative_situations
from sasi_core.irony.studies import Pair, label_pairs, study
from sasi_core.irony.words import parse_words

pytest.importorskip("en_core_web_sm", reason="needs the irony extra")

IGNORED = "I love being ignored!"
PAIRS = [
    Pair(IGNORED, "I hate being ignored", "ann", "explicit"),
    Pair(IGNORED, "I hate being ignored.", "bo"),
    Pair(IGNORED, "I dislike being ignored", "cy"),
    Pair(IGNORED, "I don't love being ignored", "di"),
    Pair(IGNORED, "I do not love being ignored", "ed"),
    Pair("Glad you called", "I wish you had called", "ann", "implicit"),
    Pair("Fine weather", "fine weather!", "ann"),
]


@pytest.fixture(scope="module")
def result():
    return study(label_pairs(PAIRS))


def used(group):
    return {name: count for name, count in group["counts"].items() if count}


def test_the_distribution_leaves_out_plain_copies(result):
    assert (result["pairs"], result["messages"], result["unchanged"]) == (7, 3, 1)
    assert used(result["distribution"]) == {ANTONYM: 3, NEGATION: 2, DESIDERATIVE: 1}
    assert result["distribution"]["shares"][ANTONYM] == 0.5
    assert result["accuracy"] is None


def test_the_splits(result):
    assert used(result["by_hearer"]["ann"]) == {ANTONYM: 1, DESIDERATIVE: 1}
    assert used(result["by_markers"]["absent"]) == {DESIDERATIVE: 1}
    assert used(result["situations"]["being ignored"]) == {ANTONYM: 3, NEGATION: 2}
    assert result["agreement"] == {"messages": 1, "shares": {"3,2": 1.0}}


def test_one_incongruity_label_serves_all_the_pairs_of_its_message(result):
    assert result["by_incongruity"]["explicit"]["pairs"] == 5
    assert [row.is_incongruity_predicted for row in label_pairs(PAIRS)] == [False] * 6 + [True]


def test_situations_are_reached_through_praise_that_was_itself_learnt():
    messages = ["I love being ignored", "I enjoy being ignored", "I enjoy scrubbing ovens"]
    messages.append("I hate being paid")
    found = negative_situations(list(parse_words(messages)))
    assert found == {"being ignored": {0, 1}, "scrubbing": {2}}


def test_model_one_learns_which_word_replaces_which():
    pairs = [(f"I love {thing}", f"I hate {thing}") for thing in ("rain", "queues")]
    pairs += [(f"I love great {thing}", f"I hate awful {thing}") for thing in ("soup", "films")]
    table = translation_table(grouped(pairs))
    assert max(table["love"], key=table["love"].get) == "hate"
    assert max(table["great"], key=table["great"].get) == "awful"


def test_a_phrase_that_hearers_swap_among_themselves_is_no_opposite():
    pairs = [(f"We love {thing}", f"We really hate {thing}") for thing in ("rain", "queues")]
    assert opposite_phrases(grouped(pairs), {})["love"] == {"really hate": 2}
    pairs += [("Oh soup", "We love soup"), ("Oh soup", "We really hate soup")]
    assert "really hate" not in opposite_phrases(grouped(pairs), {}).get("love", {})
