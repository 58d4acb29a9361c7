import csv
import json
import re
from importlib.resources import files

import pytest
from sklearn.metrics import roc_auc_score

from sasi_core import load_model
from sasi_core.examples import bundled_seed

FEW_PATTERNS = {"SASI_MAX_PATTERNS": "16"}


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="module")
def rows():
    seed = bundled_seed().to_pylist()[::15]
    return [row | {"rating": 1 + n % 5, "product_id": f"p{n % 20}"} for n, row in enumerate(seed)]


@pytest.fixture
def sentences(tmp_path, rows):
    return write_csv(tmp_path / "sentences.csv", rows)


def test_the_figures_are_those_of_the_models_own_scores(sasi, sentences, rows):
    result = sasi("evaluate", sentences, "--model", "paper", "--json")
    document = json.loads(result.stdout)
    scored = load_model("paper").score_sentences([row["text"] for row in rows])
    expected = roc_auc_score([row["label"] >= 3 for row in rows], scored["text_probability"])
    assert document["models"][0]["text_auc"]["value"] == pytest.approx(expected)
    assert document["groups"] == {"unit": "families", "count": 20}
    assert document["in_bundled_seed"] == len(rows)
    assert "in the bundled seed" in result.stderr


def test_models_are_compared_and_plotted(sasi, sentences, tmp_path):
    folder, plot = files("sasi_core.models") / "shipped/paper", tmp_path / "curves.svg"
    result = sasi("evaluate", sentences, "--model", "paper", "--model", folder, "--plot", plot)
    assert "+0.000 (+0.00,+0.00)" in result.stdout
    assert "star-sentiment" in plot.read_text()


def test_annotators_give_a_kappa(sasi, tmp_path):
    votes = [(5, 4), (1, 2), (3, 1), (1, 1)]
    rows = [{"text": f"Line {n}.", "label_1": a, "label_2": b} for n, (a, b) in enumerate(votes)]
    document = json.loads(sasi("evaluate", write_csv(tmp_path / "f.csv", rows), "--json").stdout)
    assert document["agreement"]["fleiss_kappa"] == pytest.approx(7 / 15)
    assert (document["sarcastic"], document["baselines"]) == (1, [])


def test_rows_with_titles_are_reviews(sasi, tmp_path):
    rows = [
        {"title": "Wonderful", "text": "It leaks. I mop daily.", "rating": 1, "sarcastic": 1},
        {"title": "Leaks", "text": "It went back.", "rating": 2, "sarcastic": 0},
        {"title": "Wonderful", "text": "", "rating": 5, "sarcastic": 0},
    ]
    document = json.loads(sasi("evaluate", write_csv(tmp_path / "f.csv", rows), "--json").stdout)
    assert document["unit"] == "reviews"
    precision = {row["name"]: row["precision"]["value"] for row in document["baselines"]}
    assert precision == {"star-sentiment": 1, "1-3 stars": 0.5}


def test_cross_validation_gives_six_rows_without_spark(sasi, sentences, monkeypatch):
    monkeypatch.delattr("sasi_jobs.training.cross_validation.spark_session")
    result = sasi("evaluate", sentences, "--cross-validate", "--repeats", 2, env=FEW_PATTERNS)
    assert result.exit_code == 0, result.stderr
    assert len(re.findall(r"^ (punctuation|pat|enrich|all).*\d\)", result.stdout, re.M)) == 6
    assert "Enrichment needs --corpus" in result.stdout


def test_cross_validation_enriches_from_a_corpus(sasi, spark, sentences, rows, tmp_path):
    reviews = [
        {"product_id": f"q{n % 3}", "text": f"{row['text']} Then came day {n}."}
        for n, row in enumerate(rows)
    ]
    corpus = write_csv(tmp_path / "corpus.csv", reviews)
    options = ["--cross-validate", "--repeats", 1, "--corpus", corpus, "--json"]
    result = sasi("evaluate", sentences, *options, env=FEW_PATTERNS)
    table = json.loads(result.stdout)["cross_validation"]
    assert 0.5 * len(rows) < table["enriched"] < 1.2 * len(rows)
    assert table["rows"][5]["auc"] != table["rows"][2]["auc"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--cross-validate", "--model", "paper"], "trains its own"),
        (["--repeats", "2"], "need --cross-validate"),
        (["--plot", "curves.txt"], "must end in .png"),
        (["--column", "lable=x"], "no role 'lable'"),
        (["--model", "nowhere"], "no such model"),
    ],
)
def test_misuse_is_explained(sasi, sentences, arguments, message):
    result = sasi("evaluate", sentences, *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
