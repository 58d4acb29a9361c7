"""The sentences here are model-written."""

import pytest
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.counts.topics.complaints import from_complaints
from sasi_jobs.counts.topics.discovery import discover
from sasi_jobs.counts.topics.terms import as_words, read_topics, topic_of

PASSAGES = [
    "The hinges are a triumph, if you like squeaks.",
    "Buy it if you like a hinge that sings.",
    "This kettle makes a fine doorstop. The kettle is that good.",
    "I called the help desk, and the help desk is a master of silence.",
    "Thanks to the Zorvex for the best time of my life.",
    "The devs are asleep, bless them. The developer is a legend.",
]


def test_parts_are_topics_and_the_product_its_name_and_its_likenesses_are_not():
    passages = [f"{text} {n}" for text in PASSAGES for n in range(5)]
    found = discover(passages, ["The hinge is loose.", "I like this kettle."], [])
    assert {topic.terms for topic in found} == {("hinge",), ("help desk",), ("developer", "dev")}


def test_a_new_fault_that_no_sincere_review_names_outranks_a_rarer_old_one():
    passages = [f"Thanks for the gasket. {n}" for n in range(30)]
    passages += [f"Thanks for the hinges. {n}" for n in range(20)]
    found = discover(passages, [f"It came with the hinges. {n}" for n in range(500)], [])
    assert [topic.name for topic in found] == ["gasket", "hinges"]


def test_a_term_is_whole_words_in_any_case_and_number(spark):
    topic = topic_of("t", ["Battery", "wi-fi", "crash*", "boxes", "c++ (.*)", "écran"])
    texts = {
        **dict.fromkeys(("BATTERIES!", "no Wi Fi", "it crashed", "a box", "l'Écran"), True),
        **dict.fromkeys(("batterylike", "wifi", "uncrashable", "boxer", "anything"), False),
    }
    rows = spark.createDataFrame([(text,) for text in texts], "text string")
    assert dict(rows.select("text", topic.is_in(as_words(F.col("text")))).collect()) == texts


def test_a_file_of_topics_is_read_and_a_bad_one_refused(tmp_path):
    path = tmp_path / "topics.csv"
    path.write_text('Topic,Words\npower,"battery, charger"\npower,plug\nrefund,\n')
    assert read_topics(str(path)) == {
        "power": ["battery", " charger", "plug"],
        "refund": ["refund"],
    }
    path.write_text("topic,words\n,battery\n")
    with pytest.raises(InputError, match="line 2: the topic has no name"):
        read_topics(str(path))
    with pytest.raises(InputError, match="no word"):
        topic_of("odd", ["?!"])


def test_the_judges_words_are_merged_over_spellings_and_the_trade_is_left_out():
    counts = {"battery": 3, "Batteries": 2, "battery life": 4, "wi-fi": 2, "WiFi": 3, "kettle": 9}
    counts |= {
        "customer service": 5,
        "poor customer service": 3,
        "leaking": 2,
        "leaks": 1,
        "lid": 1,
    }
    found = {topic.name: set(topic.complaints) for topic in from_complaints(counts, ["Kettle"])}
    assert found == {
        "battery": {"battery", "Batteries", "battery life"},
        "customer service": {"customer service", "poor customer service"},
        "WiFi": {"WiFi", "wi-fi"},
        "leaking": {"leaking", "leaks"},
    }
