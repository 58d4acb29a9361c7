import json
from importlib.resources import files

import pyarrow.parquet as pq
import pytest

SAMPLE = files("sasi_core") / "data" / "sample"


def test_a_report_agrees_with_the_scores_it_was_made_from(sasi, tmp_path):
    scores, out = tmp_path / "scores", tmp_path / "new" / "report.html"
    sasi("score", SAMPLE / "reviews.jsonl", "--products", SAMPLE / "products.csv", "--out", scores)
    filters = ["--category", "books", "--category", "HOME"]
    result = sasi("report", "--scores", scores, "--out", out, *filters, "--json")

    document = json.loads(result.stdout)
    counts = pq.read_table(scores / "_products").to_pylist()
    wanted = [row for row in counts if row["category"] in ("Books", "Home")]
    assert 0 < len(wanted) < len(counts)
    for name in ("reviews", "sentences", "sarcastic_reviews", "sarcastic_sentences"):
        assert document["totals"][name] == sum(row[name] for row in wanted)
    assert document["report"] == str(out)
    assert wanted[0]["product_id"] in out.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either --lake or --scores"),
        (["--lake", "a", "--scores", "b"], "either --lake or --scores"),
        (["--scores", "absent"], "no such folder"),
        (["--lake", "absent"], "absent"),
        (["--scores", "a", "--out", "reviews.csv"], "does not end in .html"),
        (["--scores", "a", "--from", "2024-02-01", "--to", "2024-01-01"], "is after --to"),
        (["--scores", "a", "--audit", "absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(sasi, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = sasi("report", "--out", "report.html", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not list(tmp_path.iterdir())
