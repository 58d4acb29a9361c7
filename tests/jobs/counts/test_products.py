import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from rich.console import Console
from scipy.stats import binomtest
from scored_frames import THRESHOLDS, batch, flat, nested, products, review, sentence

from sasi_core.irony.sentiment import polarity
from sasi_core.models.base.chance import INDEPENDENCE
from sasi_jobs.cli.render.report import render_top_products
from sasi_jobs.counts.products import ESTIMATES, PRODUCT_COUNTS, product_counts
from sasi_jobs.counts.ranking import top_products
from sasi_jobs.counts.reviews import summaries
from sasi_jobs.counts.shrinkage import MOST_PRIOR, with_priors
from sasi_jobs.runtime.versions import from_arrow, to_arrow

SHAPES = [nested, flat]
SHARED = batch("snide", 100, 20)
CORPUS = [
    *SHARED,
    *(each | {"product_id": "snide-red"} for each in SHARED[:50]),
    *batch("calm", 297, 9),
    *batch("tiny", 2, 1),
    *batch("wordy", 40, 16, length=25),
    review("mixed", "1", flagged=2, length=4, rating=1.0),
    review("mixed", "2", flagged=1, length=4, rating=None, scoring_id="two"),
    review(None, "1"),
    review("calm", "foreign", sentences=[sentence("Toll.", probability=None)], language="de"),
]


@pytest.fixture(scope="module", params=SHAPES, ids=["nested", "flat"])
def counts(request, spark):
    frame = request.param
    known = products(spark, [{"product_id": "snide", "price": 9.5}, {"product_id": "unsold"}])
    return to_arrow(product_counts(summaries(frame(spark, CORPUS), THRESHOLDS), known))


@pytest.fixture(scope="module")
def row(counts):
    return {each["product_id"]: each for each in counts.to_pylist()}


def test_columns_are_the_public_ones_and_rows_add_up(counts, row):
    types = [(field.name, field.type) for field in counts.schema]
    assert types[:-6] == [(field.name, field.type) for field in PRODUCT_COUNTS][:-1]
    assert counts.column_names[-6:] == ["scoring_ids", "attributes", *ESTIMATES.names]
    assert sum(each["reviews"] for each in row.values()) == len(CORPUS) - 1
    assert "unsold" not in row
    assert (row["snide"]["price"], row["calm"]["price"]) == (9.5, None)
    assert row["snide-red"]["family_id"] == "snide"


def test_each_scoring_has_its_own_threshold(row):
    names = ("sentences", "sarcastic_sentences", "text_sarcastic_sentences", "sarcastic_reviews")
    assert [row["mixed"][name] for name in names] == [8, 3, 2, 2]
    assert row["mixed"]["scoring_ids"] == ["one", "two"]
    assert row["mixed"]["mean_rating"] == 1


def test_the_interval_is_wilsons(row):
    for each in row.values():
        wilson = binomtest(each["sarcastic_reviews"], each["reviews"]).proportion_ci(
            method="wilson"
        )
        assert (each["rate_low"], each["rate_high"]) == pytest.approx(wilson, abs=1e-6)
        assert each["rate_low"] <= each["rate"] <= each["rate_high"]


def test_expected_rates_are_of_distinct_reviews_of_like_length(row):
    assert row["snide"]["expected_rate"] == pytest.approx(30 / 400)
    assert 0.075 < row["snide"]["rate_shrunk"] < 0.2
    assert (row["wordy"]["rate"], row["wordy"]["excess"]) == pytest.approx((0.4, 0))


def test_expected_counts_add_up_probabilities(row):
    assert row["tiny"]["expected_sarcastic_sentences"] == pytest.approx(0.9 + 3 * 0.1)
    # Beside the likeliest sentence, another counts for less than if they were independent.
    flagged, other = (1 - none * 0.9**INDEPENDENCE for none in (0.1, 0.9))
    assert row["tiny"]["expected_sarcastic_reviews"] == pytest.approx(flagged + other)
    usual = other + (flagged - other) * 30 / 400
    assert row["tiny"]["usual_sarcastic_reviews"] == pytest.approx(2 * usual)


def test_neither_length_nor_one_review_in_two_tops_the_list(spark, counts):
    leading = [each["product_id"] for each in top_products(from_arrow(spark, counts))]
    assert leading == ["snide", "wordy", "calm"]


def test_a_prior_is_the_variance_within_products_over_that_between_them(spark):
    random = np.random.default_rng(0)
    product = np.repeat(np.arange(2000), random.integers(1, 60, 2000))
    noise = random.normal(0, 1, len(product))
    values = {"real": noise + random.normal(0, 0.2, 2000)[product], "chance": noise}
    groups = {"key": np.arange(2000), "reviews": np.bincount(product)}
    for name, value in values.items():
        groups[f"{name}_sum"] = np.bincount(product, value)
        groups[f"{name}_squares"] = np.bincount(product, value**2)
    found = with_priors(spark.createDataFrame(pd.DataFrame(groups)), "key", list(values)).first()
    assert found.real_prior == pytest.approx(1 / 0.2**2, rel=0.15)
    assert found.chance_prior > MOST_PRIOR / 3


def test_without_interpretation_there_is_no_sentiment(counts):
    assert counts["sentiment_written"].null_count == counts.num_rows
    assert counts["sentiment_meant"].null_count == counts.num_rows


@pytest.mark.parametrize("frame", SHAPES)
def test_text_is_not_read_unless_needed(spark, tmp_path, capsys, frame):
    frame(spark, batch("a", 3, 1)).write.parquet(str(tmp_path / "scores"))
    scores = spark.read.parquet(str(tmp_path / "scores"))
    summaries(scores, THRESHOLDS).explain("formatted")
    (read,) = (
        line for line in capsys.readouterr().out.splitlines() if line.startswith("ReadSchema")
    )
    assert "is_sarcastic" in read
    assert "text:" not in read


@pytest.mark.parametrize("frame", SHAPES)
def test_sentiment_as_meant_reads_the_literal_or_else_a_complaint(spark, frame):
    said, meant, plain = "I love how it bent.", "I hate how it bent.", "The box is nice."
    reviews = [
        review("a", "1", sentences=[sentence(plain), sentence(said, True, literal=meant)]),
        review("b", "1", sentences=[sentence(said, True, markers=[])]),
        review("c", "1", sentences=[sentence(plain)], scoring_id="two"),
    ]
    counted = product_counts(summaries(frame(spark, reviews), THRESHOLDS), products(spark))
    found = {r.product_id: (r.sentiment_written, r.sentiment_meant) for r in counted.collect()}
    said, meant, plain = polarity(pa.array([said, meant, plain]))
    assert said > 0 > meant
    assert found["a"] == pytest.approx(((plain + said) / 2, (plain + meant) / 2))
    assert found["b"] == pytest.approx((said, -0.3))
    assert found["c"] == (None, None)


def test_no_reviews_give_no_rows(spark):
    counted = product_counts(summaries(nested(spark, []), {}), products(spark))
    assert top_products(counted) == []


def test_the_terminal_table_shows_a_title_as_text():
    title = "[bold]Fan[/] \x1b[2J"
    figures = {"reviews": 1200, "sarcastic_reviews": 60, "estimated_excess": 0.029}
    figures |= {"expected_sarcastic_reviews": 96.0, "usual_sarcastic_reviews": 60.0}
    rest = {"product_title": title, "mean_rating": None}
    console = Console(file=io.StringIO(), width=100)
    render_top_products(console, [figures | rest])
    words = console.file.getvalue().split()[-8:]
    assert words == ["[bold]Fan[/]", "[2J", "1,200", "-", "60", "8.0%", "5.0%", "+2.9"]
