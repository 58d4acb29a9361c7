import json
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable
from lake_helpers import (
    CORPUS,
    assert_scored_by,
    read,
    review,
    time_zone,
    versions,
    write_rows,
    write_text,
)

from sasi_core import load_model
from sasi_core.errors import InputError
from sasi_core.schema import FLAT_SENTENCE
from sasi_jobs import run
from sasi_jobs.lake.tables.schema import PASTS, TABLES
from sasi_jobs.runtime.versions import from_arrow
from sasi_jobs.settings import Settings


def test_a_first_run_stores_and_scores_everything(first_lake, paper):
    assert_scored_by(paper, first_lake, CORPUS)
    [record] = read(first_lake, "runs")
    assert (record["outcome"], record["model_id"]) == ("succeeded", paper.model_id)
    assert (record["read"], record["new"], record["duplicate"]) == (16, 15, 1)
    assert load_model(first_lake / "models" / paper.model_id).scoring_id == paper.scoring_id


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_small_lake_opens_in_readers_without_deletion_vectors(first_lake):
    for name in TABLES.keys() - {"erased", "verdicts", *PASTS.values()}:
        table = DeltaTable(first_lake / name).to_pyarrow_dataset().to_table()
        assert table.column_names == TABLES[name].names


def test_a_night_scores_only_its_changes_and_a_replay_undoes_nothing(
    sasi, lake, first_lake, paper, tmp_path
):
    edit, late = review("r1", "B", "2015-01-01", "Fine."), review("late", day="2001-02-03")
    night = write_rows(tmp_path / "night.jsonl", [edit, late, CORPUS[2]])
    summary = json.loads(
        sasi("run", night, "--lake", lake, "--out", tmp_path / "out", "--json").stdout
    )
    assert [summary["counts"][name] for name in ("new", "edited", "unchanged")] == [1, 1, 1]
    assert summary["scored"]["reviews"] == 2
    assert_scored_by(paper, lake, [CORPUS[0], edit, late, *CORPUS[2:]])
    out = pq.read_table(tmp_path / "out")
    assert out.column_names == FLAT_SENTENCE.names
    assert sorted(out["review_id"].to_pylist()) == ["late", "late", "r1"]

    before = versions(lake)
    replay = sasi("run", first_lake.parent / "first.jsonl", "--lake", lake)
    assert "16 read = 0 new + 0 edited + 15 unchanged + 1 duplicate" in replay.stdout
    assert "Products:  2, of which 2 (100%) have a price" in replay.stdout
    assert versions(lake) == before


def test_a_night_makes_one_commit_in_a_table_and_signs_it(spark, lake, tmp_path):
    rows = [review("r1", "B", text="Fine."), review("new", "C"), review("blank", text="")]
    keys, before = write_text(tmp_path / "keys.csv", "review_id\nr2\n"), versions(lake)
    manifest = (lake / "lake.json").read_text()
    night = write_rows(tmp_path / "night.jsonl", rows)
    run_id = run(spark, night, lake, delete=keys, settings=Settings(max_rejected=1))["run_id"]
    for name, version in versions(lake).items():
        assert version == before.get(name, -1) + 1, name
        assert next(iter(DeltaTable(lake / name).history(1)))["userMetadata"] == run_id
    assert (lake / "lake.json").read_text() == manifest


def test_a_chosen_scoring_is_remembered_and_applies_to_the_input_only(spark, lake):
    frame = from_arrow(spark, pa.Table.from_pylist([CORPUS[1] | {"date": date(2019, 6, 1)}]))
    model = load_model("paper", threshold=0.9)
    with time_zone(spark, "Pacific/Kiritimati"):
        summary = run(spark, frame, lake, model=model)
    assert (summary["counts"]["unchanged"], summary["scored"]["reviews"]) == (1, 1)
    [row] = [row for row in read(lake, "scores") if row["scoring_id"] == model.scoring_id]
    assert (row["review_id"], row["date"]) == ("r1", date(2019, 6, 1))
    later = run(spark, None, f"file:{lake}")
    assert (later["model"]["threshold"], later["scored"]["reviews"]) == (0.9, 0)


def test_products_alone_score_nothing_and_a_new_name_is_due_later(spark, lake, paper, tmp_path):
    products = write_text(tmp_path / "p.csv", "product_id,brand,price\nA,,8\nB,Acme,20\n")
    scores_version = versions(lake)["scores"]
    summary = run(spark, None, lake, products=products)
    assert (summary["left_due"], versions(lake)["scores"]) == (7, scores_version)
    stored = {row["product_id"]: row for row in read(lake, "products")}
    assert [entry["price"] for entry in stored["A"]["price_history"]] == [10, 8]
    counted = {row["product_id"]: row for row in read(lake, "product_counts")}
    assert (counted["A"]["price"], counted["A"]["brand"]) == (8, "Acme")
    assert run(spark, None, lake)["scored"]["reviews"] == 7
    assert_scored_by(paper, lake, CORPUS)


def test_colliding_reviews_are_known_in_any_company(spark, lake, tmp_path):
    def feed(*rows, **options):
        counts = run(spark, write_rows(tmp_path / "night.jsonl", rows), lake, **options)["counts"]
        texts = sorted(row["text"] for row in read(lake, "reviews") if row["product_id"] == "C")
        return counts["unchanged"], texts

    draft, edit = (review(None, "C", text=text, user_id="U") for text in ("Draft.", "Edit."))
    one, two = (review("12", "C", text=text) for text in ("One.", "Two."))
    with pytest.raises(InputError, match="--ids per-file"):
        feed(draft, one, two)
    assert feed(draft, one, two, settings=Settings(ids="per-file"))[1] == ["Draft.", "One.", "Two."]
    assert feed(edit, one) == (1, ["Edit.", "One.", "Two."])
    everything = [draft, edit, two]
    assert feed(*everything, full_snapshot=True, force=True) == (3, ["Edit.", "Two."])
    ids = "".join(f"{row['review_id']}\n" for row in read(lake, "reviews"))
    assert feed(*everything, delete=write_text(tmp_path / "keys.csv", f"review_id\n{ids}")) == (
        3,
        [],
    )


def test_a_short_snapshot_is_refused_and_recorded_unless_forced(sasi, lake, paper, tmp_path):
    snapshot, before = write_rows(tmp_path / "short.jsonl", CORPUS[:5]), versions(lake)
    refused = sasi("run", snapshot, "--lake", lake, "--full-snapshot")
    assert refused.exit_code == 2 and "lacks 10 of the lake's 15" in refused.stderr
    assert versions(lake) == before
    checked = sasi("status", "--lake", lake, "--check")
    assert checked.exit_code == 1 and "failed: The snapshot lacks" in checked.stdout
    forced = sasi("run", snapshot, "--lake", lake, "--full-snapshot", "--force")
    assert "Removed:   10 reviews" in forced.stdout
    assert_scored_by(paper, lake, CORPUS[:5])


def test_training_on_the_lake_makes_a_stored_current_model(spark, lake, first_lake, paper):
    settings = Settings(min_families=1, threshold=0.9)
    summary = run(spark, first_lake.parent / "first.jsonl", lake, train=True, settings=settings)
    trained = load_model(lake / "models" / summary["model"]["model_id"], threshold=0.9)
    assert trained.method == "paper" and trained.model_id != paper.model_id
    assert_scored_by(trained, lake, CORPUS)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no lake here"),
        (["--full-snapshot"], "needs the reviews"),
        (["REVIEWS", "--model", "nonesuch"], "no such model"),
        (["missing.jsonl"], "missing.jsonl"),
    ],
)
def test_a_refused_first_run_leaves_nothing(sasi, tmp_path, words, message):
    reviews = write_rows(tmp_path / "reviews.jsonl", CORPUS)
    words = [reviews if word == "REVIEWS" else word for word in words]
    result = sasi("run", *words, "--lake", tmp_path / "lake")
    assert result.exit_code == 2 and message in result.stderr
    assert not (tmp_path / "lake").exists()


def test_the_demo_can_be_repeated(sasi, tmp_path):
    (tmp_path / "reviews").mkdir()
    first = sasi("demo", "--out", tmp_path)
    assert "Most sarcasm, against reviews with the same stars" in first.stdout
    assert f"Report:    {tmp_path / 'report.html'}\n" in first.stdout
    again = json.loads(sasi("demo", "--out", tmp_path, "--json").stdout)
    assert again["scored"]["reviews"] == 0 and len(again["top_products"]) == 5
    assert "<html" in (tmp_path / "report.html").read_text()


def test_the_same_files_again_are_not_read_until_they_or_the_lake_change(sasi, lake, tmp_path):
    def night():
        result = sasi("run", file, "--lake", lake, "--json")
        return json.loads(result.stdout), "Reading" in result.stderr

    file = write_rows(tmp_path / "night.jsonl", [review("x1"), CORPUS[0]])
    first, _ = night()
    before = versions(lake)
    again, is_read = night()
    assert (is_read, again["counts"]["unchanged"], again["counts"]["new"]) == (False, 2, 0)
    assert (again["top_products"], versions(lake)) == (first["top_products"], before)
    assert again["run_id"] in {row["run_id"] for row in read(lake, "runs")}
    sasi("undo", "--lake", lake, "--run", first["run_id"])
    assert night()[0]["counts"]["new"] == 1
    write_rows(file, [review("x2"), CORPUS[0]])
    assert night()[0]["counts"]["new"] == 1


@pytest.mark.classic
def test_deltas_own_python_package_reads_the_tables(spark, first_lake):
    delta = pytest.importorskip("delta.tables", reason="needs the delta extra")
    table = delta.DeltaTable.forPath(spark, str(first_lake / "scores"))
    assert table.toDF().count() == len(CORPUS)
    assert table.history(1).first().userMetadata == read(first_lake, "runs")[0]["run_id"]
