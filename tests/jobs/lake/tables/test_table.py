import re
from pathlib import Path

import pyarrow.parquet as pq
from deltalake import DeltaTable
from lake_helpers import read

from sasi_jobs.lake.tables.schema import TABLES
from sasi_jobs.lake.tables.table import Table
from sasi_jobs.runtime.session import spark_schema

DOCS = Path(__file__).parents[4] / "docs"


def reviews(spark, count, text, files=1):
    given = {"review_id": "'id-' || id", "text": f"'{text}'"}
    fields = spark_schema(TABLES["reviews"])
    columns = (f"{given.get(field.name, 'NULL')} AS {field.name}" for field in fields)
    return spark.range(count, numPartitions=files).selectExpr(*columns)


def statements(page, heading, lake):
    section = (DOCS / page).read_text().split(heading)[1]
    code = re.search(r"```sql\n(.*?)```", section, re.DOTALL)[1].replace("/data/lake", str(lake))
    return [statement for statement in code.split(";") if statement.strip()]


def test_small_files_are_compacted(spark, tmp_path):
    table = Table(spark, str(tmp_path), "reviews", 200, lambda: None)
    table.create(reviews(spark, 14, "text", files=14))
    assert len(DeltaTable(tmp_path / "reviews").file_uris()) == 1
    assert len(read(tmp_path, "reviews")) == 14
    assert spark.conf.get("spark.databricks.delta.optimize.maxFileSize", None) is None


def test_a_large_table_keeps_its_files_until_purged(spark, tmp_path):
    table = Table(spark, str(tmp_path), "reviews", 0, lambda: None)
    table.create(reviews(spark, 3, "secret"))
    [first] = (tmp_path / "reviews").glob("*.parquet")
    table.upsert(reviews(spark, 1, "edited"), 1)
    assert sorted(row["text"] for row in read(tmp_path, "reviews")) == [
        "edited",
        "secret",
        "secret",
    ]
    assert any(uri.endswith(first.name) for uri in DeltaTable(tmp_path / "reviews").file_uris())

    assert table.delete(table.read().where("text = 'secret'")) == 2
    table.maintain(purge=True)
    assert spark.conf.get("spark.databricks.delta.retentionDurationCheck.enabled") == "true"
    on_disk = [pq.read_table(file) for file in (tmp_path / "reviews").rglob("part-*.parquet")]
    assert [text for part in on_disk for text in part["text"].to_pylist()] == ["edited"]
    assert not any("secret" in log.read_text() for log in tmp_path.rglob("[0-9]*.json"))


def test_a_commit_by_a_stranger_is_noticed(spark, tmp_path):
    ours, theirs = (Table(spark, str(tmp_path), "reviews", 200, lambda: None) for _ in range(2))
    ours.known_version = ours.version()
    ours.create(reviews(spark, 1, "text"))
    assert ours.known_version == 0
    theirs.append(reviews(spark, 1, "text"))
    ours.append(reviews(spark, 1, "text"))
    assert ours.known_version is None


def test_the_documented_queries_run(spark, first_lake):
    queries = statements("tables.md", "## SQL", first_lake)
    sentences, months, prices = (spark.sql(query).collect() for query in queries)
    assert len(sentences) == sum(len(row["sentences"]) for row in read(first_lake, "scores"))
    assert sum(month.sentences for month in months) == len(sentences)
    assert sorted(price.price for price in prices) == [10, 20]
