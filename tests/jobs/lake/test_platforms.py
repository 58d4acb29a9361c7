"""What a managed platform brings: its own file systems, a catalog, and workers that may differ."""

import json
import os
import uuid

import pytest
from lake_helpers import CORPUS, assert_scored_by, read, review, versions, write_rows

import sasi_jobs
from sasi_core import load_model
from sasi_core.errors import InputError
from sasi_jobs import Settings, backfill, run
from sasi_jobs.errors import SetupError
from sasi_jobs.io import storage


@pytest.fixture
def mounted(spark, tmp_path):
    """An address that only this session can open, by one of its own options."""
    host = uuid.uuid4().hex
    option = f"fs.viewfs.mounttable.{host}.link./data"
    spark.conf.set(option, tmp_path.as_uri())
    yield f"viewfs://{host}/data"
    spark.conf.unset(option)


@pytest.mark.classic
def test_a_lake_and_its_outputs_lie_where_only_hadoop_reaches(spark, sasi, mounted, tmp_path):
    spark.conf.set("spark.delta.logStore.viewfs.impl", "io.delta.storage.LocalLogStore")
    write_rows(tmp_path / "night.jsonl", CORPUS)
    lake = f"{mounted}/the lake"
    run(spark, f"{mounted}/night.jsonl", lake, model="paper", out=f"{mounted}/out")
    assert len(read(tmp_path / "the lake", "scores")) == len(CORPUS)
    assert list((tmp_path / "out").glob("*.parquet"))
    (tmp_path / "a.csv").write_text("yesterday's")
    result = sasi("export", "--lake", lake, "--table", "reviews", "--out", f"{mounted}/a.csv")
    assert result.exit_code == 0, result.output
    assert len((tmp_path / "a.csv").read_text().splitlines()) == len(CORPUS) + 1
    assert not list((tmp_path / "the lake" / "_lock").iterdir())


@pytest.mark.classic
def test_a_night_on_sparks_default_settings(spark, lake, paper, tmp_path):
    plain = spark.newSession()
    for name, _ in plain.sql("SET").collect():
        if "spark.databricks" in name or ("catalog" not in name and plain.conf.isModifiable(name)):
            plain.conf.unset(name)
    assert plain.conf.get("spark.sql.shuffle.partitions") == "200"
    edit, new = review("r1", "B", text="Fine."), review("new", "C")
    run(plain, write_rows(tmp_path / "night.jsonl", [edit, new]), lake)
    assert_scored_by(paper, lake, [CORPUS[0], edit, new, *CORPUS[2:]])


def test_on_databricks_a_mount_and_its_address_are_one_place(monkeypatch):
    assert storage.spark_uri("/Volumes/a/b") == "file:///Volumes/a/b"
    monkeypatch.setenv("DATABRICKS_RUNTIME_VERSION", "16.4")
    assert storage.spark_uri("/Volumes/a/b") == storage.spark_uri("dbfs:/Volumes/a/b")
    assert storage.spark_uri("/dbfs/a") == storage.spark_uri("dbfs:/a") == "dbfs:///a"
    assert not storage.exists("dbfs:/Volumes/a/b")


def test_tables_are_registered_once_and_never_over_anothers(spark, lake, tmp_path):
    settings = Settings(catalog_schema="shop")
    with pytest.raises(InputError, match="catalog_schema is 'shop'"):
        run(spark, None, lake, settings=settings)
    spark.sql(f"CREATE SCHEMA shop LOCATION '{tmp_path}/warehouse'")
    try:
        for _ in range(2):
            run(spark, None, lake, settings=settings)
        assert spark.table("shop.scores").count() == len(CORPUS)
        night = write_rows(tmp_path / "night.jsonl", CORPUS)
        with pytest.raises(InputError, match="is another table"):
            run(spark, night, tmp_path / "other", settings=settings)
        assert not (tmp_path / "other").exists()
    finally:
        spark.sql("DROP SCHEMA shop CASCADE")
    assert len(read(lake, "scores")) == len(CORPUS)


def test_workers_that_cannot_score_change_nothing(spark, lake, tmp_path, monkeypatch):
    """This model is what a driver with another version of sasi would send."""
    model = load_model("paper", threshold=0.123)
    monkeypatch.setattr("sasi_core.models.base.model.TEXT_VERSION", "another version")
    before, current = versions(lake), json.loads((lake / "lake.json").read_text())["current"]
    night = write_rows(tmp_path / "night.jsonl", [review("new")])
    with pytest.raises(SetupError, match="nothing was changed.*scores differently"):
        backfill(spark, lake, model=model)
    with pytest.raises(SetupError, match="nothing was changed"):
        run(spark, night, lake, model=model)
    assert versions(lake) == before
    assert json.loads((lake / "lake.json").read_text())["current"] == current


@pytest.mark.skipif("SPARK_REMOTE" not in os.environ, reason="needs Spark Connect")
def test_a_folder_that_the_server_does_not_see_is_refused(spark, tmp_path, monkeypatch):
    night = write_rows(tmp_path / "night.jsonl", CORPUS)
    monkeypatch.setattr(storage, "spark_read_uri", lambda uri: f"file:///elsewhere{uri}")
    with pytest.raises(InputError, match="server does not see this folder"):
        run(spark, night, tmp_path / "lake", model="paper")
    assert not (tmp_path / "lake" / "lake.json").exists()


def test_the_doctor_examines_a_notebooks_session(spark, tmp_path):
    (tmp_path / "file").touch()
    found = sasi_jobs.doctor(spark, tmp_path / "file")
    status = {check["name"]: check["status"] for check in found["checks"]}
    assert not found["ok"]
    assert [status[n] for n in ("arrow_batch", "storage", "delta_merge")] == [
        "ok",
        "failed",
        "skipped",
    ]
