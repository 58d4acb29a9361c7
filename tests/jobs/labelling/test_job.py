import csv
import json

import pytest

from sasi_jobs.labelling.audit import estimate_from_file
from sasi_jobs.labelling.files import read_labelled

SENTENCES = ["Oh great, the Zorbex died again!", "=1+1 is what it shows.", "It has a blue lid."]


@pytest.fixture(scope="module")
def scored(sasi, tmp_path_factory):
    folder = tmp_path_factory.mktemp("label")
    reviews = [
        {"review_id": str(n), "product_id": f"p{n % 6}", "rating": 1 + n % 5, "text": text}
        | {"product_title": "Zorbex Kettle", "brand": "Zorbex"}
        for n, text in enumerate(SENTENCES * 10)
    ]
    (folder / "reviews.jsonl").write_text("\n".join(map(json.dumps, reviews)))
    result = sasi("score", folder / "reviews.jsonl", "--out", folder / "scores", "--threshold", 0)
    assert result.exit_code == 0, result.output
    return folder / "scores"


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill(path, label_of):
    rows = [row | {"label": label_of(row)} for row in read(path)]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_a_filled_sheet_is_a_seed_and_is_never_overwritten(sasi, scored, tmp_path):
    sheet = tmp_path / "sheet.csv"
    assert sasi("label", scored, "--out", sheet).exit_code == 0
    assert "'=1+1 is what it shows." in [row["text"] for row in read(sheet)]

    fill(sheet, lambda row: 5 if "great" in row["text"] else 1)
    seed = read_labelled(str(sheet)).to_pylist()
    assert {row["text"]: row["label"] for row in seed} == dict(
        zip(SENTENCES, [5, 1, 1], strict=True)
    )
    assert {row["brand"] for row in seed} == {"Zorbex"}
    assert {row["in_review"] for row in read(sheet)} == {f"⟦{text}⟧" for text in SENTENCES}

    before = sheet.read_bytes()
    again = sasi("label", scored, "--out", sheet)
    assert (again.exit_code, sheet.read_bytes()) == (2, before)
    assert "not a blank sheet" in again.stderr


def test_a_filled_audit_gives_the_precision(sasi, scored, tmp_path):
    sheet = tmp_path / "audit.csv"
    assert sasi("label", "--scores", scored, "--audit", "--out", sheet).exit_code == 0
    fill(sheet, lambda row: 5 if "great" in row["text"] else 1)
    found = estimate_from_file(str(sheet))
    assert (found["labelled"], found["precision"]["value"]) == (30, pytest.approx(1 / 3))
    assert found["sarcastic_share"] == dict.fromkeys(("value", "low", "high"), pytest.approx(1 / 3))
    assert (found["unit"], found["read_by"]) == ("reviews", None)
    assert "For a precision of 0.5, use --threshold" in (
        sasi("evaluate", sheet, "--precision", 0.5).stdout
    )


def test_the_papers_draw_keeps_to_named_entities_in_negative_reviews(sasi, scored, tmp_path):
    sheet = tmp_path / "paper.csv"
    assert sasi("label", scored, "--paper", "--size", 8, "--out", sheet).exit_code == 0
    rows = read(sheet)
    assert [(row["text"], row["stratum_size"]) for row in rows] == [(SENTENCES[0], "6")] * 4
    assert all(float(row["rating"]) <= 3 for row in rows)


def test_one_source_is_needed(sasi, tmp_path):
    assert "one folder of scores" in sasi("label", "--out", tmp_path / "sheet.csv").stderr
