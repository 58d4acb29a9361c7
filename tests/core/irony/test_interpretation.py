"""Literal rewrites. The sentences are model-written."""

import pytest

from sasi_core.irony import detect_strategies, interpret, names
from sasi_core.irony.annotation import annotate
from sasi_core.schema import INTERPRETATION

pytest.importorskip("en_core_web_sm", reason="needs the irony extra")

REWRITES = [
    ("I love waiting in line", "I hate waiting in line", names.ANTONYM),
    ("I LOVE waiting for two hours!", "I HATE waiting for two hours!", names.ANTONYM),
    ("What a helpful manual.", "What an unhelpful manual.", names.ANTONYM),
    ("I love Mondays #sarcasm", "I hate Mondays", names.ANTONYM),
    ("Oh great, it leaks.", "Oh no, it leaks.", names.ANTONYM),
    ("That is not annoying at all.", "That is annoying.", names.NEGATION),
    ("Yeah, that will work.", "That will not work.", names.NEGATION),
    ("Surprise!", "No surprise!", names.NEGATION),
    ("Setup is so much fun.", "Setup is not fun.", names.WEAKENED),
    ("Don't you just love dead batteries?!", "I hate dead batteries.", names.DECLARATIVE),
    ("Thanks for losing my order.", "I wish you hadn't lost my order.", names.DESIDERATIVE),
    ("I can’t wait to scrub it.", "I don’t want to scrub it.", names.PRAGMATIC),
    ("Thanks Acme!", "Shame on you, Acme!", names.PRAGMATIC),
    ("Way to go Acme!", "Badly done, Acme!", names.PRAGMATIC),
    (
        "If you like noise then this is the fan for you.",
        "Unless you like noise, this is not the fan for you.",
        names.PRAGMATIC,
    ),
]


@pytest.mark.parametrize(("message", "literal", "strategy"), REWRITES)
def test_the_rewrite_keeps_grammar_and_case(message, literal, strategy):
    [reading] = interpret([message])
    assert (reading.text, reading.strategy) == (literal, strategy)


@pytest.mark.parametrize(
    "message",
    [
        "The box is blue.",
        "it does not work",
        "I hoped for a good kettle.",
        "Nice screen, but it died.",
        "This is not a good kettle.",
        "If you want a good kettle, buy another.",
        "Don't buy this if you don't enjoy burnt toast.",
        "It worked great for ten minutes.",
        "Works great, unless you need hot water.",
        "Good album for scaring pigeons.",
        "About as exciting as a tax form.",
        'The box says "the best kettle in the world" on it.',
        "I'd love to meet the designer.",
        "I can't wait to return it.",
        "Good thing I kept the receipt.",
        "Thank you Acme, for such a wonderful mess.",
        "Best kettle ever, I think not.",
        "I love queues, said no one ever.",
    ],
)
def test_what_is_meant_as_written_or_would_be_half_reversed_is_left(message):
    [reading] = interpret([message])
    assert (reading.text, reading.strategy, reading.alternatives) == (None, None, ())


def test_odd_texts_have_no_rewrite():
    texts = [None, "", "  ", "!!!", "\U0001f600", "\ud83d", "\0", "not", "I love it. " * 300]
    assert [reading.text for reading in interpret(texts)] == [None] * len(texts)
    assert interpret([]) == []


def test_alternatives_differ_and_use_the_strategy_that_they_name():
    message = "I love waiting in line"
    [best] = interpret([message])
    readings = [best, *best.alternatives]
    texts = [reading.text for reading in readings]
    assert len(set(texts)) == len(texts) > 1
    assert detect_strategies([message] * len(texts), texts) == [[r.strategy] for r in readings]


def test_a_batch_gives_the_same_as_single_texts():
    messages, literals, _ = zip(*reversed(REWRITES), strict=True)
    assert [reading.text for reading in interpret(messages * 2)] == list(literals * 2)


def test_a_flagged_sentence_has_markers_and_incongruity_even_without_a_rewrite():
    table = annotate(["I LOVE queues!", "The box is blue..."])
    assert table.schema == INTERPRETATION
    assert table["literal"].to_pylist() == ["I HATE queues!", None]
    assert table["markers"].to_pylist() == [["exclamation", "capitals"], ["ellipsis"]]


def test_incongruity_is_explicit_where_the_message_states_both_sides():
    table = annotate(["I love being ignored and hated, it is the worst", "Thanks"])
    assert table["incongruity"].to_pylist() == ["explicit", "implicit"]


def test_snark_is_not_reversed():
    texts = ["I love queues!", "I love delays!"]
    assert annotate(texts, [True, False])["literal"].to_pylist() == [None, "I hate delays!"]
    assert annotate(texts, [True, True])["literal"].null_count == 2
