"""Reading on Spark: files in pieces, and damaged ones."""

import gzip

import pytest
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.ingest.files import frames, splits
from sasi_jobs.ingest.reading import read_inputs
from sasi_jobs.settings.inputs import InputSettings


def test_one_big_file_is_spread_over_the_cores(spark, write, monkeypatch):
    monkeypatch.setattr(splits, "TASK_BYTES", 50_000)
    rows = [{"product_id": "one", "text": f"Review number {n}"} for n in range(4000)]
    path = write("big.jsonl", [*rows, {"text": ""}])
    monkeypatch.setattr(frames, "cores", lambda _: 2)
    with read_inputs(spark, [path], None, InputSettings()) as inputs:
        sizes = [
            row["count"] for row in inputs.reviews.groupBy(F.spark_partition_id()).count().collect()
        ]
        assert [row.line for row in inputs.rejected.collect()] == [4001]
    assert sum(sizes) == 4000 and max(sizes) < 2200


def test_the_pieces_of_several_files_keep_their_line_numbers(spark, write, monkeypatch):
    monkeypatch.setattr(splits, "TASK_BYTES", 1000)
    monkeypatch.setattr(frames, "cores", lambda _: 5)

    def lines(name, row):
        kinds = (row, row, "", "# a remark", row, "{broken", "", "")
        return write(name, "".join(f"{kinds[n % 8]}\n".replace("N", str(n)) for n in range(800)))

    files = [lines(name, f'{{"text": "{name} N"}}') for name in ("a.jsonl", "b.jsonl")]
    products = lines("products.jsonl", '{"product_id": "pN", "brand": "Acme"}')
    with read_inputs(spark, files, products, InputSettings(max_rejected=1)) as inputs:
        found = sorted((row.source, row.line) for row in inputs.rejected.collect())
        assert (inputs.counts.read, inputs.product_totals.rejected) == (800, 100)
    assert found == [(str(file), n) for file in (*files, products) for n in range(6, 801, 8)]


def test_damage_far_into_a_file_fails_the_job(read, write):
    lines = "".join(f'{{"text": "{n:0200}"}}\n' for n in range(5000))
    with pytest.raises(InputError, match="a.gz: the compressed file is cut short"):
        read([write("a.gz", gzip.compress(lines.encode())[:-50])])


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("", {}, "the input is empty"),
        ("text,rating\n", {}, "the input is empty"),
        ("a,b\n1,2\n", {}, "no text column among 'a', 'b'"),
        ('{"text": oops}\n', {}, "line 1: not valid JSON"),
        ("text\na\n", {"columns": {"colour": "x"}}, "no such role"),
        ("text\na\n", {"columns": {"rating": "Mark"}}, "rating=Mark names no column"),
        ("id,text\n1,a\n2,\n", {}, r"1 of 2 rows \(50.0%\)(?s:.*)no title or text.*line 3"),
    ],
)
def test_bad_input_is_named_with_its_cause(read, write, content, settings, message):
    with pytest.raises(InputError, match=message):
        read([write("in.csv", content)], **settings)
