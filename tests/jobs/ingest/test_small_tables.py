"""Small tables, read and written without a JVM."""

import csv

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sasi_core.errors import InputError
from sasi_jobs.ingest.formats.spreadsheet import write_csv
from sasi_jobs.ingest.small_tables import read_table

ROLES = {"text": ["sentence", "body"], "label": ["score"]}


def table_of(tmp_path, content, columns=None):
    (path := tmp_path / "seed").write_text(content)
    return read_table(str(path), ROLES, ["text"], columns).to_pylist()


def test_roles_are_renamed_and_other_columns_kept(tmp_path):
    rows = table_of(tmp_path, "Body;SENTENCE;Score (1-5);note;note\nb;s;05;;x\n")
    assert rows == [
        {"Body": "b", "text": "s", "label": "05", "note": None, "note_2": "x", "_line": 2}
    ]


def test_a_named_column_beats_a_recognised_one(tmp_path):
    assert table_of(tmp_path, "text,Was\na,b\n", {"text": "was"}) == [{"text": "b", "_line": 2}]


def test_json_gives_text_for_every_key_of_any_record(tmp_path):
    rows = table_of(tmp_path, '{"text": "a \\ud83d"}\n{"text": "b", "label": 5.0, "tags": ["é"]}')
    assert rows == [
        {"text": "a \ufffd", "label": None, "tags": None, "_line": 1},
        {"text": "b", "label": "5", "tags": '["é"]', "_line": 2},
    ]


def test_parquet_gives_text_too(tmp_path):
    pq.write_table(pa.table({"body": ["a"], "score": [4]}), path := tmp_path / "seed")
    assert read_table(path, ROLES, ["text"]).to_pylist() == [
        {"text": "a", "label": "4", "_line": 1}
    ]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("", None, "seed: the file is empty"),
        ("a,b\n1,2\n", None, "no text column among 'a', 'b'. Name it with --column text=NAME"),
        ("text\na\n", {"label": "Mark"}, "--column label=Mark names no column"),
        ("text,label\na,1\nb,c,2\n", None, "seed, line 3: more cells"),
    ],
)
def test_a_bad_table_is_named_with_its_cause(tmp_path, content, columns, message):
    with pytest.raises(InputError, match=message):
        table_of(tmp_path, content, columns)


def test_a_missing_file_and_a_folder_are_the_users_to_mend(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match=path.name):
            read_table(str(path), ROLES, ["text"])


def test_written_cells_are_no_formulas_and_read_back_the_same(tmp_path):
    texts = ["=1+1", "+1 from me", "-ish", "@home", "\tx", "'=quoted", "'tis", "a,\n😀"]
    path = tmp_path / "sheet.csv"
    write_csv(pa.table({"text": texts, "change": [-1.5] * len(texts)}), str(path))
    with path.open(encoding="utf-8-sig", newline="") as file:
        written = list(csv.DictReader(file))
    assert not any(row["text"][0] in "=+-@\t" for row in written)
    assert {row["change"] for row in written} == {"-1.5"}
    assert read_table(str(path), ROLES, ["text"])["text"].to_pylist() == texts
