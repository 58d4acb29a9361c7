"""Reading on Spark: identity, products, and counts that add up."""

import datetime as dt
import hashlib
import json
import random
from dataclasses import astuple

import pyarrow as pa
import pytest

from sasi_core.errors import InputError
from sasi_jobs.ingest.formats import limits
from sasi_jobs.ingest.reading import read_inputs
from sasi_jobs.runtime.versions import to_arrow
from sasi_jobs.settings.inputs import InputSettings

DAY = dt.date(2024, 2, 1)


def test_identity(read, write, caplog):
    def review(text, **fields):
        return {"product_id": "P", "date": "2024-02-01", "text": text, **fields}

    rows = [
        review("alone", reviewer_id="A"),
        *[review("twice", reviewer_id="B"), review("twice", reviewer_id="B")],
        *[review(text, reviewer_id="C") for text in ("collides", "collided", "collides")],
        review("first draft", reviewer_id="D", updated_at="2024-03-01"),
        review("edited", reviewer_id="D", updated_at="2024-03-02"),
        *[review("same words", author=name) for name in ("Ann", "Bo")],
        *[review("variant", review_id="R1", product_id=product) for product in ("P", "Q", None)],
        *[review(text, review_id="1") for text in ("sheet one", "sheet two")],
        review("dated later", review_id="R2", date="2024-02-02"),
        review("dated earlier", review_id="R2"),
    ]
    found = read([write("a.jsonl", rows)])
    random.Random(0).shuffle(rows)
    shuffled = read([write("b.jsonl", rows[:8]), write("c.jsonl", rows[8:])])
    assert "the same id: 1" in caplog.text
    assert found.reviews == shuffled.reviews
    assert found.counts == (17, 3, 1, 13)
    assert len({(r["product_id"], r["review_id"]) for r in found.reviews}) == 13
    ids = {r["text"]: r["review_id"] for r in found.reviews}
    assert ids.keys() == {row["text"] for row in rows} - {"first draft", "dated earlier"}
    assert "dated earlier" in found.rejected[0].raw
    assert found.inputs.as_read.selectExpr("explode(lost_hashes)").count() == 2

    # Lakes store these recipes. Neither id depends on the text, so an edit stays the same review.
    def digest(recipe):
        return hashlib.sha256(recipe.encode()).hexdigest()[:32]

    assert ids["alone"] == digest("1:A1:P16:1706745600000000")
    assert ids["edited"] == digest("1:D1:P16:1706745600000000")
    content = digest("-5:19754-8:collides")
    assert ids["collides"] == digest(f"1:C1:P16:170674560000000032:{content}")


def test_nothing_vanishes(read, write, caplog):
    longest = "a" * limits.MAX_REVIEW_BYTES
    lines = [
        '{"title": "Only a title", "rating": 900, "date": "soon", "product_id": "N/A"}',
        '{"text": " \\n ", "note": "kept"}',
        '{"text": "cut sho',
        '{"text": ["a"]}',
        json.dumps({"text": longest}),
        json.dumps({"text": longest + "a"}),
    ]
    text = write("a.jsonl", "\n".join(lines))
    table = write("b.parquet", pa.table({"text": ["文字 😀", None], "it's `odd`": [7, 2]}))
    found = read([text, table], max_rejected=0.7)
    assert [message.split()[0] for message in caplog.messages] == ["Ratings", "Dates"]
    assert found.counts == (8, 0, 5, 3)
    assert {review["text"] for review in found.reviews} == {None, longest, "文字 😀"}
    assert {review["product_id"] for review in found.reviews} == {None}
    assert (
        [row[:4] for row in found.rejected]
        == [
            (text, 2, "no title or text", None),
            (
                text,
                3,
                "not valid JSON",
                None,
            ),  # Its cells cannot be told from those that are left out.
            (text, 4, "the text is a list or an object", None),
            (text, 6, limits.REVIEW_TOO_LONG, f'{{"text":"{longest}'[: limits.MAX_RAW_CHARACTERS]),
            (table, 2, "no title or text", None),
        ]
    )


def test_a_broken_row_is_kept_whole_where_no_column_is_left_out(read, write):
    found = read([write("a.csv", "id,text\na,Fine\nb,Fine, but\nc,\n")], max_rejected=1)
    assert [row.raw for row in found.rejected] == ["b,Fine, but", '{"review_id":"c"}']


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_an_attribute_that_is_left_out_is_counted(spark, write, caplog, name):
    rows = [{"text": f"Fine {n}", "gift": "no", "note": "a"} for n in range(1000)]
    rows += [{"text": "Odd", "gift": "ask a@b.example", "note": "a" * 2001}]
    path = write(name, pa.Table.from_pylist(rows) if "parquet" in name else rows)
    with read_inputs(spark, [path], None, InputSettings(keep=["note"]), remembered=[]) as inputs:
        kept = to_arrow(inputs.reviews.where("text IN ('Odd', 'Fine 0')").orderBy("text"))
    assert kept["attributes"].to_pylist() == [[("gift", "no"), ("note", "a")], []]
    assert "Rows that lost an attribute" in caplog.text and caplog.messages[0].endswith(": 1.")


def test_the_products_file_wins_and_review_rows_fill_the_gaps(spark, read, write):
    reviews = write(
        "reviews.csv",
        "product_id,product_title,price,date,text\n"
        "A,Old name,$5,2020-01-01,a\nA,New name,$4,2021-01-01,b\nA,,,2022-01-01,c\n"
        "B,From a review,$7,,d\nC,,,,e\n",
    )
    listed = spark.createDataFrame(
        [
            ("B", "Listed", 9.0, "eur", dt.date(2020, 1, 1), 3),
            ("B", None, 8.0, "eur", DAY, 3),
            ("D", "Unreviewed", 0.0, None, None, None),
        ],
        "asin string, name string, price double, currency string, price_date date, buttons int",
    )
    found = read([reviews], listed)
    facts = {
        key: (p.product_title, p.price, p.currency, p.price_date, p.attributes)
        for key, p in found.products.items()
    }
    assert facts == {
        "A": ("New name", 4, "USD", None, {}),
        "B": ("Listed", 8, "EUR", DAY, {"buttons": "3"}),
        "C": (None, None, None, None, {}),
        "D": ("Unreviewed", None, None, None, {}),
    }
    assert astuple(found.inputs.product_totals) == (3, 2, 0)


def test_products_alone(read, write):
    found = read(None, write("p.csv", "sku,price\n1,$2\n,$3\n"), max_rejected=0.5)
    assert (found.reviews, found.counts) == ([], (0, 0, 0, 0))
    assert astuple(found.inputs.product_totals) == (1, 1, 1)


def test_day_and_month_are_told_apart_by_the_whole_column(read, write):
    filler = "".join(f"2020-01-01,{n}\n" for n in range(5000))
    british = write("a.csv", f"date,text\n01/02/2024,british\n{filler}13/02/2024,x\n")
    american = write("b.csv", "date,text\n02/01/2024,american\n02/13/2024,x\n")
    unclear = write("c.csv", "date,text\n02/01/2024,unclear\n")
    found = read([british, american, unclear], date_order="mdy")
    dated = {review["text"] for review in found.reviews if review["date"] == DAY}
    assert dated == {"british", "american", "unclear"}
    with pytest.raises(InputError, match=r"c.csv, line 2: .*'02/01/2024'.*--date-order dmy"):
        read([unclear])
