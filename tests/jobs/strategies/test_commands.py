"""`sasi strategies`, `sasi interpret` and `--interpret`, as a user runs them."""

import json

import pyarrow.parquet as pq
import pytest

from sasi_core.schema import INTERPRETATION

pytest.importorskip("en_core_web_sm", reason="needs the irony extra")

PAIRS = """message,interpretation,hearer,incongruity,strategies,batch
I love being ignored!,I hate being ignored,$ann$,explicit,lexical_antonym,one
The hinge is sturdy,The hinge is not sturdy,[bo],,lexical_antonym,two
Fine weather,fine weather,[bo],,,three
"""
REVIEWS = """review_id,product_id,rating,text
R1,P1,1,I love waiting in line. What a helpful manual!
R2,P1,1,"Oh great, it broke in a day. Thanks for losing my order. The box is blue."
R3,P2,5,The handle is steel.
"""


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "pairs.csv").write_text(PAIRS)
    return tmp_path / "pairs.csv"


def document(result):
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_pairs_are_written_with_evidence_and_their_other_columns(sasi, pairs, tmp_path):
    study = document(sasi("strategies", pairs, "--out", tmp_path / "out.parquet", "--json"))
    rows = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert [row["strategies"] for row in rows] == [["lexical_antonym"], ["simple_negation"], []]
    assert rows[0]["evidence"] == [
        {"strategy": "lexical_antonym", "message": "love", "interpretation": "hate"}
    ]
    assert [row["batch"] for row in rows] == ["one", "two", "three"]
    antonyms = study["accuracy"]["lexical_antonym"]
    assert (antonyms["precision"]["value"], antonyms["recall"]["value"]) == (1, 0.5)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "json", "parquet"])
@pytest.mark.parametrize("has_gold", [True, False])
def test_its_own_output_gives_the_same_study(sasi, pairs, tmp_path, ending, has_gold):
    if not has_gold:
        pairs.write_text(PAIRS.replace("strategies", "note"))
    out = tmp_path / f"out.{ending}"
    first = document(sasi("strategies", pairs, "--out", out, "--json"))
    assert document(sasi("strategies", out, "--json")) == first | {"out": None}


@pytest.mark.slow
def test_tables_and_charts(sasi, pairs, tmp_path):
    result = sasi("strategies", pairs, "--charts", tmp_path / "charts")
    for shown in ("Table 3", "Table 4", "Table 5", "[bo]", "being ignored"):
        assert shown in result.stdout
    charts = {path.stem: path.read_bytes()[1:4] for path in (tmp_path / "charts").iterdir()}
    names = ("distribution", "by_hearer", "by_incongruity", "by_markers", "situations")
    assert charts == dict.fromkeys(names, b"PNG")


def test_a_file_of_plain_copies_has_empty_studies(sasi, pairs, tmp_path):
    pairs.write_text("said,meant\nFine,fine\n")
    named = ("--column", "message=said", "--column", "interpretation=meant")
    study = document(sasi("strategies", pairs, *named, "--charts", tmp_path / "charts", "--json"))
    assert (study["unchanged"], study["charts"], study["by_markers"]) == (1, [], {})


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", (), "empty"),
        ("message,interpretation\n", (), "no pairs"),
        ("message,other\na,b\n", (), "interpretation"),
        ("message,interpretation,incongruity\na,b,maybe\n", (), "line 2: incongruity is 'maybe'"),
        ("message,interpretation,strategies\na,b,pun\n", (), "line 2: 'pun' is not a strategy"),
        (PAIRS, ("--column", "speaker=x"), "ROLE is one of"),
        (PAIRS, ("--out", "."), "this is a folder"),
        (PAIRS, ("--out", "pairs.csv"), "this is the input file"),
        (PAIRS, ("--charts", "pairs.csv"), "takes a folder"),
        (PAIRS, ("absent.csv",), "absent.csv: no such file"),
    ],
)
def test_bad_input_is_explained(sasi, pairs, monkeypatch, content, options, cause):
    monkeypatch.chdir(pairs.parent)
    pairs.write_text(content)
    result = sasi("strategies", pairs, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert pairs.read_text() == content


@pytest.mark.slow
def test_interpret(sasi):
    assert sasi("interpret", "I love waiting in line").stdout.splitlines() == [
        "I hate waiting in line",
        "Strategy: lexical_antonym",
    ]
    reading = document(sasi("interpret", "I love waiting in line!", "--json"))
    assert reading["markers"] == ["exclamation"]
    negated = {"text": "I don't like waiting in line!", "strategy": "simple_negation"}
    assert negated in reading["alternatives"]


@pytest.mark.slow
def test_interpret_says_when_there_is_no_safe_rewrite(sasi):
    assert "No safe rewrite" in sasi("interpret", "The box is blue.", "--ironic").stdout
    empty = sasi("interpret", " ")
    assert empty.exit_code == 2 and "TEXT is empty" in empty.stderr


@pytest.mark.slow
def test_interpret_reverses_a_compliment_only_when_told_that_it_is_irony(sasi):
    praise = "I love this kettle."
    assert "does not read as sarcasm" in sasi("interpret", praise).stdout
    reading = document(sasi("interpret", praise, "--json"))
    assert (reading["reads_as_sarcasm"], reading["text"]) == (False, None)
    assert "I hate this kettle." in sasi("interpret", praise, "--ironic").stdout


def test_interpret_gives_no_probability_for_another_language(sasi):
    spanish = "Me encanta esperar tres semanas para recibir una cafetera que no funciona."
    assert "does not read as English" in sasi("interpret", spanish).stdout
    assert document(sasi("interpret", spanish, "--json"))["probability"] is None


def test_score_interprets_the_flagged_sentences_and_only_those(sasi, tmp_path):
    (tmp_path / "reviews.csv").write_text(REVIEWS)
    options = ("--threshold", 0.3, "--interpret", "--json")
    document(sasi("score", tmp_path / "reviews.csv", "--out", tmp_path / "out", *options))
    rows = pq.read_table(tmp_path / "out").to_pylist()
    assert "Shame on you for losing my order." in {row["literal"] for row in rows}
    for row in rows:
        assert any(row[name] for name in INTERPRETATION.names) == row["is_sarcastic"]
    products = {p["product_id"]: p for p in pq.read_table(tmp_path / "out/_products").to_pylist()}
    assert products["P1"]["sentiment_meant"] < products["P1"]["sentiment_written"]
    assert products["P2"]["sentiment_meant"] == products["P2"]["sentiment_written"]
