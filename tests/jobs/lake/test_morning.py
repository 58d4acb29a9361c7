"""A night with a burst, and the queue that is read after it."""

import csv
import json

from lake_helpers import review, write_rows

from sasi_core.examples import bundled_seed


def test_a_burst_is_named_and_its_sentences_are_queued(sasi, lake, paper, tmp_path):
    seed = paper.score_sentences(bundled_seed()["text"][:300]).sort_by("probability").to_pylist()
    worst = seed[-1]
    milder = next(row for row in seed if row["is_sarcastic"])
    night = [
        review(f"n{n}", "B", "2022-06-01", f"{worst['text']} It is box {n}.", title="Box", votes=2)
        for n in range(300)
    ]
    night += [review("mild", "A", "2022-06-01", milder["text"])]
    summary = sasi("run", write_rows(tmp_path / "night.jsonl", night), "--lake", lake).stdout
    assert summary.count("Burst:") == 1
    assert "Toaster: 300 of 300 reviews flagged" in summary
    assert summary.count('\n  "') == 2  # A sentence is quoted once, however many wrote it.

    def queue(*filters):
        out = tmp_path / "queue.csv"
        result = sasi("export", "--lake", lake, "--table", "flagged", "--out", out, *filters)
        with out.open(newline="", encoding="utf-8") as file:
            return result.stderr if result.exit_code else list(csv.DictReader(file))

    rows = queue("--run", "last")
    assert {row["review_id"] for row in rows} == {row["review_id"] for row in night}
    probabilities = [float(row["probability"]) for row in rows]
    assert probabilities == sorted(probabilities, reverse=True)
    first = rows[0]
    assert (first["product_title"], first["review_title"]) == ("Toaster", "Box")
    assert first["review_text"].endswith("It is box 0.")
    assert json.loads(first["attributes"]) == {"votes": "2"}
    kettles = queue("--run", first["run_id"], "--product", "KETTLE")
    assert {row["review_id"] for row in kettles} == {"mild"}
    assert "mild" not in {row["review_id"] for row in queue("--min-probability", probabilities[0])}
    assert "no job has the id" in queue("--run", "yesterday")
    assert "no product has the id" in queue("--product", "Z")
