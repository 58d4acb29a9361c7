import json

import pyarrow.parquet as pq
import pytest
from lake_helpers import CORPUS, assert_scored_by, read, review, write_rows, write_text

from sasi_jobs import Settings, run
from sasi_jobs.lake.tables.table import Table
from sasi_jobs.lake.undoing import undo

EDIT = review("r1", "B", "2019-06-01", "A secret.")


def test_a_killed_undo_takes_back_one_night_and_its_model_but_no_erasure(
    sasi, spark, lake, paper, tmp_path, monkeypatch
):
    def killed(*_):
        raise KeyboardInterrupt

    night = write_rows(tmp_path / "night.jsonl", [EDIT, review("new", "C")])
    keys = write_text(tmp_path / "keys.csv", "review_id\nr2\n")
    run(spark, night, lake, delete=keys, settings=Settings(threshold=0.9))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Table, "restore", killed)
        undo(spark, str(lake), None, Settings())
    assert "r2" not in {row["review_id"] for row in read(lake, "reviews")}

    result = json.loads(sasi("undo", "--lake", lake, "--json").stdout)
    assert result["model"]["scoring_id"] == paper.scoring_id
    assert_scored_by(paper, lake, [row for row in CORPUS if row["review_id"] != "r2"])
    assert {row["product_id"] for row in read(lake, "products")} == {"A", "B"}
    undos = sorted(row["outcome"] for row in read(lake, "runs") if row["command"] == "undo")
    assert undos == ["interrupted", "succeeded"]


def test_a_purge_leaves_no_erased_text_and_undo_then_says_why_it_cannot(
    sasi, spark, lake, paper, tmp_path
):
    def on_disk():
        return any(
            "secret" in str(pq.read_table(file).to_pylist()) for file in lake.glob("*/*.parquet")
        )

    run(spark, write_rows(tmp_path / "night.jsonl", [EDIT]), lake)
    run(spark, None, lake, delete=write_text(tmp_path / "keys.csv", "review_id\nr1\n"))
    assert on_disk()
    assert sasi("maintain", "--lake", lake, "--purge").exit_code == 0
    assert not on_disk()
    refused = sasi("undo", "--lake", lake)
    assert (refused.exit_code, "a vacuum has deleted" in refused.stderr) == (2, True)
    assert_scored_by(paper, lake, [row for row in CORPUS if row["review_id"] != "r1"])
