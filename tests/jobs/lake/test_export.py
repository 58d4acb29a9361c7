import csv
import json
from contextlib import ExitStack

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from lake_helpers import CORPUS, TEXTS, by_key

from sasi_core.schema import REVIEW, SCORED_REVIEW
from sasi_jobs.counts.days import DayRange
from sasi_jobs.ingest.files.finding import find_inputs
from sasi_jobs.ingest.formats.spreadsheet import guard
from sasi_jobs.ingest.guessing.layouts import review_kind
from sasi_jobs.lake.export import _write_csv, select
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.runtime.versions import from_arrow
from sasi_jobs.settings import Settings


@pytest.fixture
def export(sasi, first_lake, tmp_path):
    def export(table, name, *words):
        return sasi(
            "export", "--lake", first_lake, "--table", table, "--out", tmp_path / name, *words
        )

    return export


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_range_of_sentences_as_csv(export, tmp_path):
    result = export("sentences", "out.csv", "--from=2020-06-01", "--to=2020-06-01", "--json")
    rows = read_csv(tmp_path / "out.csv")
    assert json.loads(result.stdout)["rows"] == len(rows)
    assert {row["review_id"] for row in rows} == {"r2", "r6", "r10", "orphan"}
    assert f"'{TEXTS[2]}" in {row["text"] for row in rows}
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]


def test_reviews_come_with_their_scores(export, tmp_path):
    export("reviews", "out")
    table = pq.read_table(tmp_path / "out")
    sentiments = "sentiment_written", "sentiment_meant"
    assert set(table.column_names) == {*REVIEW.names, *SCORED_REVIEW.names, *sentiments}
    assert by_key(table.to_pylist()).keys() == by_key(CORPUS).keys()
    assert table["model_id"].null_count == 0


def test_an_edit_that_is_not_scored_yet_comes_without_the_old_scores(spark, lake):
    spark.sql(f"UPDATE delta.`{lake}/reviews` SET content_hash = 'new' WHERE review_id = 'r1'")
    rows = select(Lake(spark, lake, Settings()), "reviews", DayRange()).collect()
    assert [row.review_id for row in rows if row.model_id is None] == ["r1"]


def test_exported_sentences_are_not_taken_for_reviews(spark, export, tmp_path):
    export("sentences", "sentences")
    export("reviews", "reviews")
    for source in (str(tmp_path), f"{tmp_path}/*"):
        found = find_inputs(spark, [source], review_kind(Settings()), ExitStack())
        assert [f"{tmp_path}/reviews" in each.name for each in found.inputs] == [True]


def test_products_are_counted_again_for_a_range(export, tmp_path):
    export("products", "out.csv", "--from=2021-01-01")
    [row] = read_csv(tmp_path / "out.csv")
    assert (row["product_id"], row["reviews"], row["price"]) == ("B", "3", "20.0")


def test_an_empty_table_keeps_its_columns(export, tmp_path):
    assert "0 rows" in export("rejected", "out").stdout
    assert "reason" in pq.read_table(tmp_path / "out").column_names
    assert "0 rows" in export("sentences", "out.csv", "--from=2999-01-01").stdout
    assert (tmp_path / "out.csv").read_text().startswith("review_id,product_id,")


def test_what_cannot_be_meant_is_refused(export, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("keep")
    assert export("sentences", "mine").exit_code == 2
    assert export("rejected", "out", "--to=2020-01-01").exit_code == 2
    assert export("sentences", "out", "--from=2021-01-01", "--to=2020-01-01").exit_code == 2
    assert export("sentences", "out", "--from=yesterday").exit_code == 2
    assert [path.name for path in tmp_path.rglob("*")] == ["mine", "notes.txt"]


def test_cells_are_guarded_as_everywhere_else(spark, tmp_path):
    texts = [
        "=1",
        "+1",
        "-1",
        "@a",
        "\t=1",
        "\u00a0=1",
        "'=1",
        "'tis",
        "a\n=1",
        "a\r=1",
        ' "é", \\" ',
    ]
    rows = from_arrow(spark, pa.table({"text": texts, "number": [-1.5] * len(texts)}))
    _write_csv(rows, str(tmp_path / "out.csv"), "utf-8")
    assert read_csv(tmp_path / "out.csv") == [{"text": guard(t), "number": "-1.5"} for t in texts]
