"""Read, mark, feed back."""

import csv
import json
import shutil

import pytest
from judge_server import serving
from lake_helpers import by_key, on_disk, read, review, write_rows, write_text

FLAGS = "Oh great, the café lid broke on day {}. Just what I always wanted!"
SHARED = review("shared-long-id", text=FLAGS.format("one"), rating=1)
NIGHT = [
    SHARED,
    SHARED | {"product_id": "B"},
    *(review(f"00{n}", text=FLAGS.format(n), rating=1) for n in (7, 8)),
    *(
        review(f"plain{n}", text=f"The handle is made of steel, grade {n}.", rating=5)
        for n in range(9)
    ),
]


@pytest.fixture(scope="module")
def job(sasi):
    def run(*words):
        result = sasi(*words, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return run


@pytest.fixture(scope="module")
def morning(job, tmp_path_factory):
    folder = tmp_path_factory.mktemp("morning")
    night, outputs = write_rows(folder / "in.jsonl", NIGHT), ("--queue", folder / "queue.csv")
    digest = job("run", night, "--lake", folder / "lake", "--model", "hybrid", *outputs)["digest"]
    assert (digest["new_reviews"], digest["flagged_reviews"]) == (13, 3)
    return folder


@pytest.fixture
def folder(morning, tmp_path):
    return shutil.copytree(morning, tmp_path / "copy")


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save_as_excel(path, rows):
    with path.open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"review_id": row["review_id"].lstrip("0")} for row in rows)


def flags(lake):
    return {row["review_id"] for row in read(lake, "scores") if row["is_sarcastic"]}


def test_a_dismissed_flag_stays_dismissed(job, folder):
    lake, queue = folder / "lake", folder / "queue.csv"
    marks = {"shared-long-id": "No", "007": "no", "008": "yes"}
    assert sorted(row["review_id"] for row in rows_of(queue)) == sorted(marks)
    save_as_excel(queue, [row | {"label": marks[row["review_id"]]} for row in rows_of(queue)])
    taken = job("review", "--lake", lake, queue)["corrections"]
    assert taken == {"confirmed": 1, "dismissed": 2, "lapsed_lines": []}
    assert flags(lake) == {"008"}
    assert sum(row["sarcastic_reviews"] for row in read(lake, "product_counts")) == 1

    # One review gains a sentence, and the other has its flagged ones reworded.
    longer = [row | {"text": f"{row['text']} It is blue."} for row in NIGHT[:2]]
    reworded = NIGHT[2] | {"text": "Oh great, it broke again. Thanks for nothing!"}
    job(
        "run",
        write_rows(folder / "next.jsonl", [*longer, reworded]),
        "--lake",
        lake,
        "--ids",
        "stable",
        "--queue",
        queue,
    )
    assert [row["review_id"] for row in rows_of(queue)] == ["007"]
    assert "yes" in next(folder.glob("queue.marked-*.csv")).read_text("cp1252")
    job("backfill", "--lake", lake, "--model", "cascade")
    assert flags(lake) == {"007", "008"}
    assert "person" in [
        x["decided_by"] for x in by_key(read(lake, "scores"))["A", "008"]["sentences"]
    ]
    assert (
        job("report", "--lake", lake, "--out", folder / "r.html")["totals"]["sarcastic_reviews"]
        == 2
    )

    trained = job("train", "--lake", lake, "--out", folder / "model", "--method", "hybrid")
    assert trained["training"]["trial"]["sarcastic"] == 1


def test_a_correction_is_undone_and_is_erased_with_its_review(job, folder):
    lake, sheet = (
        folder / "lake",
        write_text(folder / "own.csv", "review_id,label\n007,no\ngone,no\n"),
    )
    assert job("review", "--lake", lake, sheet)["corrections"]["lapsed_lines"] == [3]
    assert "007" not in flags(lake) and "day 7" in on_disk(lake / "verdicts")
    job("undo", "--lake", lake)
    assert "007" in flags(lake) and not read(lake, "verdicts")
    job("run", "--lake", lake, "--delete", write_text(folder / "keys.csv", "review_id\n007\n"))
    assert "day 7" not in on_disk(lake)


def test_the_lake_keeps_the_judges_audit(job, folder):
    lake, sheet = folder / "lake", folder / "audit.csv"
    with serving() as server:
        judge = ("--judge", "large", "--judge-url", server.url, "--no-judge-exam")
        assert job("label", "--lake", lake, "--audit", "--out", sheet, *judge)["reviews"] == 12
    assert {(row["label"], row["read_by"]) for row in rows_of(sheet)} == {("1", "large")}
    rows = [row | {"label": "yes" if "great" in row["text"] else "no"} for row in rows_of(sheet)]
    save_as_excel(sheet, rows)
    job("review", "--lake", lake, sheet)
    shares = [
        x["sarcastic_share"]["value"]
        for x in json.loads((lake / "lake.json").read_text())["audits"]
    ]
    assert shares == pytest.approx([0, 0.25], abs=1e-4)
    share = job("report", "--lake", lake, "--out", folder / "r.html")["totals"]["sarcastic_share"]
    assert (share["value"], share["basis"]) == (pytest.approx(0.25, abs=1e-4), "audit")
    assert "audit of 12 reviews, read by large" in (folder / "r.html").read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("review_id,label\n007,\n", "no row is marked"),
        ("review_id,label\n007,1\n", "may mean yes or no"),
        ("review_id,label\n007,maybe\n", "line 2: label is 'maybe'"),
        ("key,label\nr12,no\n", "line 2: its key has been changed"),
        ("sentence,label\nBravo.,no\n", "`key` or `review_id`"),
    ],
)
def test_a_doubtful_sheet_is_refused(sasi, morning, tmp_path, content, cause):
    result = sasi("review", "--lake", morning / "lake", write_text(tmp_path / "sheet.csv", content))
    assert (result.exit_code, cause in result.stderr) == (2, True)
