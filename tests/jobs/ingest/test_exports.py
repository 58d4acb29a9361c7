"""Files as tools and sites export them give their expected reviews, with no flags."""

import json
from collections import defaultdict
from contextlib import ExitStack
from itertools import pairwise

import pyarrow as pa
import pytest
from pyspark.sql import functions as F
from samples import EXPORTS

from sasi_core.errors import InputError
from sasi_core.text.language import is_foreign, languages
from sasi_core.text.sentences import split_reviews
from sasi_jobs.ingest.files.finding import find_inputs
from sasi_jobs.ingest.files.frames import STARS_ONLY, clean_rows
from sasi_jobs.ingest.guessing.layouts import review_kind
from sasi_jobs.ingest.products import day_of
from sasi_jobs.ingest.reading import read_inputs
from sasi_jobs.runtime.versions import to_arrow
from sasi_jobs.settings.inputs import InputSettings

CASES = {
    path.parent / name: case
    for path in sorted(EXPORTS.glob("*/expected.json"))
    for name, case in json.loads(path.read_text()).items()
}
READ = [path for path, case in CASES.items() if "reviews" in case and path.is_file()]
TEXTS = [*map(json.loads, (EXPORTS / "scraped" / "texts.jsonl").read_text().splitlines())]


@pytest.fixture(scope="module")
def everything(spark):
    """The rows before they are compared, as many of the files hold the same reviews."""
    alone = [
        find_inputs(spark, [str(path)], review_kind(InputSettings()), ExitStack()) for path in READ
    ]
    found = alone[0]
    sources = [each.reading(each.inputs[0]).source for each in alone]
    found.inputs = [each.inputs[0] for each in alone]
    rows = clean_rows(spark, found, sources).withColumn("date", F.expr(f"string({day_of('date')})"))
    by_file = defaultdict(list)
    for row in sorted(to_arrow(rows).to_pylist(), key=lambda row: row["line"]):
        by_file[row["source"]] += [row] * (row["reason"] != STARS_ONLY)
    return by_file


def sentences_of(texts):
    found = split_reviews(pa.table({"text": texts}))
    sentences = found.texts.to_arrow().to_pylist()
    return [sentences[first:end] for first, end in pairwise(found.starts)]


def comparable(rows):
    """The text as its sentences stand in the scores, without markup."""
    texts = map(" ".join, sentences_of([row["text"] for row in rows]))
    names = ("product_id", "rating", "date", "title")
    return [[*(row[name] for name in names), text] for row, text in zip(rows, texts, strict=True)]


@pytest.mark.parametrize("path", READ, ids=lambda path: path.name)
def test_an_export_is_read_right(everything, path):
    rows, case = everything[str(path)], CASES[path]
    assert comparable(rows) == comparable(case["reviews"])
    stored = str([row | {"reviewer_name": None} for row in rows])
    assert [text for text in case.get("absent", ()) if text in stored] == []
    stated = pa.array([row["language"] for row in rows], pa.string())
    english = ~is_foreign(languages([row["text"] for row in rows], stated))
    assert list(english) == [
        x.get("english", own) for x, own in zip(case["reviews"], english, strict=True)
    ]


def test_an_id_in_a_link_makes_an_edit_one_review(spark):
    folder = EXPORTS / "scraped" / "play_console_edited"
    with read_inputs(spark, [folder], None, InputSettings()) as inputs:
        rows = to_arrow(inputs.reviews.withColumn("date", F.expr("string(date)"))).to_pylist()
    assert sorted(comparable(rows)) == sorted(comparable(CASES[folder]["reviews"]))


@pytest.mark.parametrize("case", TEXTS, ids=lambda case: case["text"][:20])
def test_a_text_has_its_sentences_and_its_language(case):
    if "sentences" in case:
        assert sentences_of([case["text"]]) == [case["sentences"]]
    else:
        assert is_foreign(languages([case["text"]])).tolist() == [not case["english"]]


def test_thumbs_are_not_stars(everything):
    rows = everything[str(EXPORTS / "known" / "steam_plus_minus_one.csv")]
    assert [row["recommended"] for row in rows] == [False, True, False, True]


@pytest.mark.parametrize("path", [x for x in CASES if "refused" in CASES[x]], ids=lambda x: x.name)
def test_a_broken_export_is_refused(spark, path):
    with pytest.raises(InputError, match=CASES[path]["refused"]):
        with read_inputs(spark, [path], None, InputSettings()):
            pass
