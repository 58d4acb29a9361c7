from collections import Counter

import pyarrow as pa
import pytest

from sasi_jobs.labelling import drawing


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
    return spark.createDataFrame(pa.Table.from_pylist(rows))


def keys(rows):
    return {row["review_id"] for row in rows}


def test_an_audit_repeats_under_any_partitioning_and_changes_with_the_salt(scores):
    rows = drawing.draw_for_audit(drawing.candidates(scores, ""), 60)
    assert Counter((row["stratum"], row["stratum_size"]) for row in rows) == {
        ("flagged", 100): 20,
        ("near", 190): 20,
        ("rest", 1710): 20,
    }
    assert all(0.855 <= row["probability"] < 0.95 for row in rows if row["stratum"] == "near")
    assert drawing.draw_for_audit(drawing.candidates(scores.repartition(3), ""), 60) == rows
    assert len(keys(drawing.draw_for_audit(drawing.candidates(scores, "b"), 60)) & keys(rows)) < 20


def test_teaching_takes_distinct_unsure_sentences_of_many_products(scores):
    rows = drawing.draw_for_teaching(drawing.candidates(scores, "", ["sentence 1899"]), 60)
    assert len(keys(rows)) == 60
    assert sorted(row["review_id"] for row in rows if not row["is_sarcastic"]) == [
        f"r{n}" for n in range(1879, 1899)
    ]
    assert "r1900" in keys(rows)
    assert sum(row["text"].startswith("Oh") for row in rows) <= 1
    assert sum(row["product_id"] == "big" for row in rows) < 15
