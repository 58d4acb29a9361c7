import sys
from importlib.util import find_spec

import pytest

from sasi_core import load_model
from sasi_jobs.scoring.shipping import ship


@pytest.mark.classic
def test_a_worker_keeps_no_bytes_of_a_model_and_can_open_it_again(spark):
    usual, eager = (ship(spark, load_model("paper", threshold=t)) for t in (None, 0))

    def look(_):
        thresholds = [handle.open().threshold for handle in (eager, usual, eager)]
        return thresholds, [isinstance(each, bytes) for each in usual.source.value.values()]

    [(thresholds, held)] = spark.sparkContext.parallelize([0], 1).map(look).collect()
    assert thresholds[0] == thresholds[2] == 0 < thresholds[1]
    assert held == [False, False]


@pytest.mark.classic
def test_our_workers_interpret_without_importing_pytorch(spark):
    if not (find_spec("spacy") and find_spec("torch")):
        pytest.skip("needs the irony and train extras")
    handle = ship(spark, load_model(interpret=True))

    def look(text):
        [row] = handle.open().score_sentences([text], [1]).to_pylist()
        return row["strategy"], "torch" in sys.modules

    texts = spark.sparkContext.parallelize(["I just love waiting three weeks for a refund."], 1)
    assert texts.map(look).collect() == [("lexical_antonym", False)]
