import pyarrow as pa
import pytest
from scored_frames import flat, review, sentence

from sasi_jobs.labelling import auditing, drawing
from sasi_jobs.labelling.context import with_reviews
from sasi_jobs.runtime.versions import from_arrow


@pytest.fixture(scope="module")
def scores(spark):
    """2,000 sentences of rising probability. The last 100 are flagged, 60 of them on `big`."""
    rows = [
        {
            "product_id": "big" if 1900 <= n < 1960 else f"p{n % 40}",
            "review_id": f"r{n}",
            "position": 1,
            "text": "Oh, JOY" + "!" * (n % 5) if n >= 1990 else f"Sentence {n}.",
            "rating": 1.0,
            "scoring_id": "s",
            "probability": n / 2000,
            "is_sarcastic": n >= 1900,
        }
        for n in range(2000)
    ]
    return from_arrow(spark, pa.Table.from_pylist(rows))


def keys(rows):
    return {row["review_id"] for row in rows}


def test_an_audit_repeats_under_any_partitioning_and_weighs_back_to_the_corpus(spark):
    likely = [review("a", f"likely-{n}-id", flagged=1) for n in range(200)]
    plain = [sentence("Fine.", probability=0.009)]
    reviews = likely + [review("a", f"plain-{n}-id", sentences=plain) for n in range(1800)]
    frame = flat(spark, reviews + [each | {"product_id": "b"} for each in likely])
    rows = auditing.draw(frame, 200, "")
    assert {row["population"] for row in rows} == {2000}
    # Their roots are 0.95 and 0.095.
    assert 85 < sum(row["flags"] for row in rows) < 125
    assert sum(row["weight_per_thousand"] for row in rows) == pytest.approx(2e6, rel=0.2)
    assert keys(auditing.draw(frame.repartition(3), 200, "")) == keys(rows)
    assert len(keys(auditing.draw(frame, 200, "b")) & keys(rows)) < 90


def test_a_sentence_is_shown_in_its_review(spark):
    sentences = [
        {"product_id": None, "review_id": "r", "position": n, "text": f"S{n}."} for n in range(30)
    ]
    frame = spark.createDataFrame(
        sentences, "product_id string, review_id string, position int, text string"
    )
    title, late = (row["in_review"] for row in with_reviews([sentences[0], sentences[28]], frame))
    assert title.startswith("⟦S0.⟧\nS1. S2.") and title.endswith("S20. …")
    assert late.startswith("S0.\n… S8.") and late.endswith("S27. ⟦S28.⟧ S29.")


def test_teaching_takes_distinct_unsure_sentences_of_many_products(scores):
    rows = drawing.draw_for_teaching(drawing.candidates(scores, "", ["sentence 1899"]), 60)
    assert len(keys(rows)) == 60
    assert sorted(row["review_id"] for row in rows if not row["is_sarcastic"]) == [
        f"r{n}" for n in range(1879, 1899)
    ]
    assert "r1900" in keys(rows)
    assert sum(row["text"].startswith("Oh") for row in rows) <= 1
    assert sum(row["product_id"] == "big" for row in rows) < 15
