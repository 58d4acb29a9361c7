import re

import pytest

from sasi_core.errors import InputError
from sasi_jobs.labelling.files import read_label_file, read_labelled


@pytest.fixture
def write(tmp_path):
    def write(content, name="labels.csv"):
        (tmp_path / name).write_text(content)
        return str(tmp_path / name)

    return write


def test_cells_are_typed_and_blank_labels_skipped(write):
    path = write(
        "Label;Sentence;Stars;product_id;is_title\n"
        "5,0;Oh, joy.;1,0;007;TRUE\n;Not read yet.;2;007;0\n2;It works.;;;\n"
    )
    rows = read_labelled(path).select(["text", "label", "rating", "product_id", "is_title"])
    assert [tuple(row.values()) for row in rows.to_pylist()] == [
        ("Oh, joy.", 5, 1.0, "007", True),
        ("It works.", 2, None, None, None),
    ]


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("text,label\na,1\nb,0\n", [5, 1]),
        ("text,label\na,1\nb,1\n", [1, 1]),
        ("text,label\na,1\nb,3\n", [1, 3]),
        ("text,sarcastic\na,1\nb,1\n", [5, 5]),
        ("text,label\na,Yes\nb,not_sarcastic\n", [5, 1]),
        ("text,is_sarcastic,label\na,true,2\nb,false,4\n", [2, 4]),
    ],
)
def test_what_a_one_means_follows_the_scale(write, content, labels):
    assert read_labelled(write(content))["label"].to_pylist() == labels


@pytest.mark.parametrize(
    "header",
    ["label_1,label_2,label_3", "Rater A,Rater B,Rater C", "label,label_2,label_3", "x,y,z"],
)
def test_annotators_are_averaged(write, header):
    file = read_label_file(write(f"id,text,{header}\n1,a,5,4,4\n2,b,1,1,4\n3,c,2,3,\n4,d,,,\n"))
    assert file.annotators == header.split(",")
    assert file.rows["label"].to_pylist() == [4, 2, 3]


def test_an_agreed_label_overrules_the_mean(write):
    file = read_label_file(write("text,label,label_1,label_2\na,1,5,2\nb,,5,5\n"))
    assert file.rows["label"].to_pylist() == [1, 5]


def test_annotators_can_be_named(write):
    file = read_label_file(write("text,x,y,z\na,1,1,0\nb,0,0,1\n"), {"label": "x,y"})
    assert file.rows["label"].to_pylist() == [5, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,1\nb,7\n", "line 3: label is '7'"),
        ("text,label\na,maybe\n", "line 2: label is 'maybe'"),
        ("text,label\na,0\nb,4\n", "line 2 has the label 0 and line 3 has 4"),
        ("text,label\n,4\n", "line 2: a label with no text"),
        ("text,label,rating\na,4,9\n", "line 2: rating is '9'"),
        ("text,label\na,\n", "no row has a label"),
        ("text,score\na,4\n", "no label column"),
    ],
)
def test_bad_files_are_refused_with_the_place(write, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_labelled(write(content))
