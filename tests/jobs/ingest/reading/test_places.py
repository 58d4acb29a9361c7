"""Reading on Spark from files, folders, URIs and tables."""

import datetime as dt
import gzip
import json
import zipfile

import openpyxl
import pyarrow as pa
import pytest
import zstandard
from deltalake import write_deltalake

from sasi_core.errors import InputError
from sasi_core.schema import FLAT_SENTENCE, PRODUCT, REVIEW
from sasi_jobs.ingest.files import hadoop
from sasi_jobs.ingest.reading import needs_delta
from sasi_jobs.runtime.session import spark_schema
from sasi_jobs.runtime.versions import from_arrow

DAY = dt.date(2024, 2, 1)


def test_one_review_is_the_same_from_every_source_in_any_time_zone(
    spark, read, write, setting, tmp_path
):
    setting("spark.sql.session.timeZone", "Pacific/Kiritimati")
    late = dt.datetime(2024, 2, 1, 23, 30)
    own = {"user_id": ["7"], "rating": [4], "text": ["Oh, good."]}
    typed = pa.table({"asin": ["007"], "date": [late.replace(tzinfo=dt.UTC)], **own})
    nanoseconds = pa.array([late], pa.timestamp("ns"))
    write("all/typed [1].parquet", typed)
    write("all/asin=007/naive.parquet", pa.table({"date": [late], **own, "user_id": [7.0]}))
    write("all/asin=007/pandas.parquet", pa.table({"date": nanoseconds, **own}))
    write("all/strings.parquet", typed.set_column(1, "time", [["2024-02-02T00:30+01:00"]]))
    write("all/asin=007/a.csv", 'user_id,stars,date,body\n7,4.0,1706830200," Oh, good."\n')
    write("all/README.md", "Not data.")
    write("all/empty.csv", "")
    write("all/products.csv", "asin,price\n007,5\n")
    line = json.dumps(typed.to_pylist()[0], default=str).encode()
    write("globbed/a.json.gz", gzip.compress(line))
    from_arrow(spark, typed).write.format("delta").save(delta := str(tmp_path / "delta"))
    from_arrow(spark, typed).createOrReplaceTempView("one_review")

    sources = [tmp_path / "all", f"file://{tmp_path}/glob*/*.gz", delta, "table:one_review"]
    found = read(sources)
    assert found.counts == (8, 7, 0, 1)
    assert [(r["product_id"], r["date"], r["rating"]) for r in found.reviews] == [("007", DAY, 4)]
    assert any("products.csv: skipped" in line for line in found.inputs.layouts)
    assert needs_delta(sources) and not needs_delta(sources[:2])
    for frame, schema in ((found.inputs.reviews, REVIEW), (found.inputs.products, PRODUCT)):
        assert frame.dtypes[:-1] == [
            (f.name, f.dataType.simpleString()) for f in spark_schema(schema)
        ]


def test_a_file_system_that_only_hadoop_knows(read, write, setting, tmp_path, monkeypatch):
    monkeypatch.setattr(hadoop, "_WHOLE_BYTES", 300)
    setting("fs.viewfs.mounttable.shop.link./data", tmp_path.as_uri())
    # Splits each file, whose pieces must then be put back in order.
    setting("spark.sql.files.maxPartitionBytes", "64")
    texts = [f"Line {n},\ncafé" for n in range(12)]
    sheet = "text\r\n" + "".join(f'"{text}"\r\n' for text in texts)
    write("in/100% real.csv", sheet.encode("utf-16"))
    write("in/b.csv.gz", gzip.compress(sheet.encode("cp1252")))
    book = openpyxl.Workbook()
    for text in ["text", *texts]:
        book.active.append([text])
    book.save(tmp_path / "in/c.xlsx")
    write("in/d.parquet", pa.table({"text": texts}))
    found = read(["viewfs://shop/data/in"])
    assert found.counts == (48, 36, 0, 12)
    assert {review["text"] for review in found.reviews} == set(texts)


def test_a_folder_behind_a_uri_has_the_same_formats_and_guards(read, write, setting, tmp_path):
    setting("fs.viewfs.mounttable.guards.link./data", tmp_path.as_uri())
    write("in/unnamed", zstandard.compress(b"text\nzstd\n"))
    with zipfile.ZipFile(tmp_path / "in/a.zip", "w") as archive:
        for name in ("one", "two"):
            archive.writestr(f"{name}.csv", f"text\n{name}\n")
    write("in/naive.parquet", pa.table({"text": ["ns"], "date": pa.array([0], pa.timestamp("ns"))}))
    write("in/out/part-0.parquet", FLAT_SENTENCE.empty_table())
    found = read(["viewfs://guards/data/in"])
    assert {review["text"] for review in found.reviews} == {"zstd", "one", "two", "ns"}
    assert "holds sentences that sasi wrote" in found.inputs.layouts[-1]
    write_deltalake(tmp_path / "in/old/table", pa.table({"text": ["a"]}))
    with pytest.raises(InputError, match="in/old/table: this is a Delta table"):
        read(["viewfs://guards/data/in"])


def test_a_table_has_paths_parts_and_a_scale_that_its_sample_hides(spark, read, write):
    rows = [
        {"about": {"gameId": 7.0, "score": 4}, "pros": f"Good {n}", "cons": None}
        for n in range(1000)
    ]
    rows += [
        {"about": {"gameId": 7.0, "score": 9}, "pros": "N/A", "cons": f"Bad {n}"} for n in range(99)
    ]
    table = write("t.parquet", pa.Table.from_pylist(rows))
    found = read([table], columns={"product_id": "about.gameId"})
    by_text = {row["text"]: (row["product_id"], row["rating"]) for row in found.reviews}
    assert (by_text["Good 0"], by_text["Bad 0"]) == (("7", 2), ("7", 4.5))


def test_remote_parquet_files_keep_the_columns_that_the_first_lacks(read, write, setting, tmp_path):
    setting("fs.viewfs.mounttable.parts.link./data", tmp_path.as_uri())
    write("in/day=1/part-0.parquet", pa.table({"text": ["a"]}))
    nanoseconds = pa.array([dt.datetime(2024, 2, 1, 12)], pa.timestamp("ns"))
    write("in/day=1/part-1.parquet", pa.table({"text": ["b"], "rating": [2], "date": nanoseconds}))
    write("in/x.parquet", pa.table({"text": ["c"], "rating": [3]}))
    write("in/y.parquet", pa.table({"text": ["d"], "stars": [4]}))
    found = read(["viewfs://parts/data/in"])
    assert {r["text"]: r["rating"] for r in found.reviews} == {"a": None, "b": 2, "c": 3, "d": 4}
    assert {review["date"] for review in found.reviews} == {None, DAY}


def test_of_a_folder_of_parquet_the_later_file_has_the_newer_version(read, write, tmp_path, caplog):
    ids = [f"R{n}" for n in range(20)]
    for day in ("monday", "tuesday"):
        write(f"{day}.parquet", pa.table({"id": ids, "text": [f"{day} {id_}" for id_ in ids]}))
    assert {review["text"].split()[0] for review in read([tmp_path]).reviews} == {"tuesday"}
    assert "the same id: 20" in caplog.text


def test_parquet_text_that_is_not_utf8_is_mended_and_the_rest_is_untouched(read, write):
    texts = pa.array([b"caf\xe9 au lait", "café 🙂".encode(), b"half \xed\xa0\xbd"]).view(
        pa.string()
    )
    found = read(write("r.parquet", pa.table({"review_id": ["a", "b", "c"], "text": texts})))
    by_id = {review["review_id"]: review["text"] for review in found.reviews}
    assert (by_id["a"], by_id["b"]) == ("caf\ufffd au lait", "café 🙂")
    assert by_id["c"].startswith("half \ufffd")


def test_a_table_may_list_each_products_reviews(read, write):
    rows = [
        {"sku": "K", "reviews": [{"text": "It broke", "stars": 1}]},
        {"sku": "L", "reviews": None},
    ]
    found = read([write("a.parquet", pa.Table.from_pylist(rows))])
    assert [(r["product_id"], r["rating"], r["text"]) for r in found.reviews] == [
        ("K", 1, "It broke")
    ]


@pytest.mark.parametrize("source", ["absent.csv", "absent/*.csv", "table:absent", "nofs://a/b"])
def test_a_missing_source_is_named(read, source):
    with pytest.raises(InputError, match="absent|nofs"):
        read([source])


def test_the_published_dumps(read, shared_data):
    rows = {
        "amazon2014": 100,
        "amazon2018": 2972,
        "amazon2023": 10,
        "aws": 1615,
        "snap": 300,
        "finefood": 400,
        "datafiniti": 100,
        "yelp": 200,
    }
    found = read([shared_data / "formats" / name for name in rows])
    assert found.counts == (sum(rows.values()), 0, 0, sum(rows.values()))
