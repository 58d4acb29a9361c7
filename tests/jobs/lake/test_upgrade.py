"""What the releases stored, opened by today's code."""

import contextlib
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable
from lake_helpers import by_key, leave_idle, on_disk, read, review, versions, write_rows
from samples import RELEASED

from sasi_core import load_model
from sasi_jobs import Settings, backfill, run
from sasi_jobs.lake.tables import manifest
from sasi_jobs.lake.tables.schema import TABLES
from sasi_jobs.lake.tables.table import Table

THEN = manifest.load(str(RELEASED / "lake"))
MODEL = THEN.scorings[THEN.current]


@pytest.fixture
def old(tmp_path):
    lake = shutil.copytree(RELEASED / "lake", tmp_path / "lake")
    shutil.copytree(RELEASED / "models" / "hybrid", lake / "models" / MODEL.model_id)
    return lake


def test_both_are_read_as_they_are(sasi, old, tmp_path):
    for flag, source in (("--lake", old), ("--scores", RELEASED / "scores")):
        result = sasi("report", flag, source, "--out", tmp_path / "report.html", "--json")
        # Of 102, the lake has erased one. In the scores, two variants share one that has no id.
        assert json.loads(result.stdout)["totals"]["reviews"] == 101
    sasi("export", "--lake", old, "--table", "sentences", "--out", tmp_path / "out")
    exported = pq.read_table(tmp_path / "out")
    assert len(exported) == sum(len(row["sentences"]) for row in read(old, "scores"))
    assert exported["kind"].null_count == len(exported)
    assert manifest.load(str(old)) == THEN


def test_a_lake_keeps_its_rows_and_its_model_until_it_is_backfilled(
    spark, old, tmp_path, monkeypatch
):
    def killed(*_):
        raise KeyboardInterrupt

    before = by_key(read(old, "scores"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Table, "amend", killed)
        run(spark, None, old)
    night = [
        RELEASED / "night.jsonl",
        write_rows(tmp_path / "new.jsonl", [review("new", rating=1)]),
    ]
    summary = run(spark, night, old, model="hybrid", settings=Settings(threshold=MODEL.threshold))
    assert (
        summary["counts"]["new"],
        summary["counts"]["edited"],
        summary["scored"]["reviews"],
    ) == (1, 0, 1)
    assert summary["model"].items() >= MODEL.model_dump().items()
    after = by_key(read(old, "scores"))
    assert after.keys() - before.keys() == {("A", "new")}
    added = dict.fromkeys(["kind", "decided_by", "about"])
    for key, row in before.items():
        assert after[key]["sentences"] == [each | added for each in row["sentences"]]
    assert len({row["summary"]["link"] for row in after.values()}) == len(after) - 1
    for name in versions(old):
        assert pa.table(DeltaTable(old / name).scan()).column_names == TABLES[name].names

    assert all(row["expected_sarcastic_sentences"] > 0 for row in read(old, "product_counts"))

    backfill(spark, old, model="cascade")
    rows = read(old, "scores")
    assert {row["model_id"] for row in rows} == {load_model().model_id}
    assert "irony" in {each["kind"] for row in rows for each in row["sentences"]}


def test_its_lost_manifest_is_rebuilt_with_its_threshold(sasi, old):
    (old / "lake.json").unlink()
    assert "Rebuilt lake.json" in sasi("repair", "--lake", old).stdout
    now = manifest.load(str(old))
    assert now.scorings[now.current] == now.scorings[THEN.current] == MODEL


def test_a_lake_of_format_2_exports_the_same_and_its_nights_add_nothing(sasi, spark, tmp_path):
    def exported():
        for table in ("reviews", "sentences", "products", "rejected"):
            assert sasi("export", "--lake", lake, "--table", table, "--out", out).exit_code == 0
            rows = pq.read_table(out).to_pylist()
            yield sorted(repr(_rounded(row | dict.fromkeys(anew))) for row in rows)

    # What rests on the reviews' chances is estimated again, as the changelog says.
    anew = ("scores_version", "expected_sarcastic_reviews", "usual_sarcastic_reviews")
    anew += ("estimated_excess",)
    folder, out = RELEASED / "format_2", tmp_path / "out"
    lake = shutil.copytree(folder / "lake", tmp_path / "lake")
    leave_idle(lake, 40)
    before = list(exported())
    with contextlib.chdir(folder):
        for night in ("first.csv", "second.csv", "third.jsonl"):
            counts = run(spark, night, lake, settings=Settings(max_rejected=1))["counts"]
            assert counts["unchanged"] == counts["read"] - counts["rejected"]
    assert manifest.load(str(lake)).format_version == 3
    assert list(exported()) == before
    erased = (folder / "first.csv").read_text().splitlines()[5][-25:-3]
    assert erased not in on_disk(lake)


def _rounded(row):
    return {name: round(x, 9) if isinstance(x, float) else x for name, x in row.items()}
