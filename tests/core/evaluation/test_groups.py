import pyarrow as pa

from sasi_core.evaluation.groups import group_rows, product_families

NAMES = ("product_id", "parent_id", "review_id", "text", "product_title")


def table(*rows):
    schema = pa.schema([(name, pa.string()) for name in NAMES])
    return pa.Table.from_pylist([dict(zip(NAMES, row, strict=False)) for row in rows], schema)


def test_a_parent_or_a_shared_review_joins_products():
    rows = table(
        ("b", "p", "1", "One."),
        ("a", "p", "2", "Two."),
        ("c", None, "2", "Two."),
        ("d", None, "2", "The same id on another review."),
        (None, None, "3", "No product."),
    )
    assert product_families(rows) == ["a", "a", "a", "d", None]


def test_too_few_families_fall_back_to_reviews_and_then_to_texts():
    assert group_rows(table(*[(f"p{n}", None, None, "Hm.") for n in range(5)])).unit == "families"
    by_review = group_rows(table(*[("p", None, str(n // 2), f"Hm {n}.") for n in range(10)]))
    assert (by_review.unit, by_review.count) == ("reviews", 5)
    by_text = group_rows(
        table(*[(None, None, None, text) for text in ("Oh, joy!", "oh joy", "No")])
    )
    assert (by_text.unit, by_text.codes.tolist()) == ("texts", [1, 1, 0])
