"""A sheet of corrections: its marks, and the stored sentences that they are about."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_core.evaluation.groups import text_key
from sasi_core.judge.verdicts import LEAST_SARCASTIC_GRADE
from sasi_jobs.ingest.small_tables import read_table
from sasi_jobs.ingest.values.cells import bare_ids
from sasi_jobs.labelling.keys import KEY_FORM, review_key, sentence_key
from sasi_jobs.labelling.labels import number, parse_labels
from sasi_jobs.runtime.versions import from_arrow, to_arrow

Row = dict[str, Any]

_ROLES = {
    "label": ("label", "mark"),
    "sarcastic": ("sarcastic",),
    "text": ("text", "sentence"),
    **dict.fromkeys(("key", "review_id", "product_id", "draw"), ()),
}


@dataclass(frozen=True)
class Mark:
    line: int
    grade: int
    # A row is known by its key, or else by the rest.
    key: tuple[str, ...] | None
    review_id: str | None
    product_id: str | None
    text: str | None

    def sentences_of(self, review: Row) -> list[Row]:
        """None, if the one that was marked has since been edited."""
        sentences = [each for each in review["sentences"] if each["probability"] is not None]
        if self.key:
            marked = [each for each in sentences if sentence_key(each["text"]) == self.key[2]]
        elif self.text:
            marked = [each for each in sentences if text_key(each["text"]) == text_key(self.text)]
        else:
            marked = sorted(sentences, key=lambda each: -each["probability"])[:1]
        is_whole = self.key[0] == "r" if self.key else not self.text
        if marked and is_whole and self.grade < LEAST_SARCASTIC_GRADE:
            return marked + [each for each in sentences if each["is_sarcastic"]]
        return marked


def read_marks(path: str) -> list[Mark] | None:
    """None for the sheet of an audit."""
    table = read_table(path, _ROLES, [])
    if "draw" in table.column_names:
        return None
    names = [name for name in ("label", "sarcastic") if name in table.column_names][:1]
    if not names or not {"key", "review_id"} & set(table.column_names):
        raise InputError(
            f"{path}: it needs a column `label`, and `key` or `review_id`. "
            "`sasi export --table queue` writes such a sheet."
        )
    grades = parse_labels(table, names, path)[:, 0]
    if not (marked := table.filter(~np.isnan(grades))):
        raise InputError(f"{path}: no row is marked. Write yes or no under `{names[0]}`.")
    if names == ["label"] and all(number(cell) == 1 for cell in marked["label"].to_pylist()):
        raise InputError(f"{path}: every mark is 1, which may mean yes or no. Write the word.")
    for name in {"review_id", "product_id"} & set(marked.column_names):
        marked = marked.set_column(marked.column_names.index(name), name, bare_ids(marked[name]))
    pairs = zip(marked.to_pylist(), grades[~np.isnan(grades)], strict=True)
    return [_mark(row, int(grade + 0.5), path) for row, grade in pairs]


def is_marked(path: str) -> bool:
    try:
        return read_table(path, _ROLES, ["label"])["label"].drop_null().length() > 0
    except InputError:
        return False


def _mark(row: Row, grade: int, path: str) -> Mark:
    key = KEY_FORM.fullmatch((row.get("key") or "").lower())
    if not key and (row.get("key") or not row.get("review_id")):
        raise InputError(f"{path}, line {row['_line']}: its key has been changed or deleted.")
    known = (row.get(name) for name in ("review_id", "product_id", "text"))
    return Mark(row["_line"], grade, key.groups() if key else None, *known)


def corrections(marks: list[Mark], scores: DataFrame, path: str) -> tuple[list[Row], list[Mark]]:
    """Rows of `verdicts`, for every copy of a marked review; and the marks that fit no sentence."""
    reviews = _marked_reviews(marks, scores)
    named: dict[str, list[Row]] = {}
    for review in reviews:
        for name in (f"key {review['key']}", f"id {review['review_id']}", f"link {review['link']}"):
            named.setdefault(name, []).append(review)
    found: dict[tuple[str, str, str], Mark] = {}
    lapsed = []
    for mark in marks:
        own = named.get(f"key {mark.key[1]}" if mark.key else f"id {mark.review_id}", [])
        own = [x for x in own if mark.key or mark.product_id in (None, x["product_id"])]
        if len(links := {review["link"] for review in own if mark.sentences_of(review)}) > 1:
            raise InputError(f"{path}, line {mark.line}: it fits several reviews. Add product_id.")
        for review in (copy for link in links for copy in named[f"link {link}"]):
            for sentence in mark.sentences_of(review):
                key = review["product_id"], review["review_id"], sentence["text"]
                other = found.setdefault(key, mark)
                if len({x.grade >= LEAST_SARCASTIC_GRADE for x in (mark, other)}) > 1:
                    raise InputError(f"{path}: lines {other.line} and {mark.line} disagree.")
        lapsed += [] if links else [mark]
    names = ("product_id", "review_id", "text", "grade", "decided_by")
    rows = [dict(zip(names, (*key, x.grade, "person"), strict=True)) for key, x in found.items()]
    return rows, lapsed


def _marked_reviews(marks: list[Mark], scores: DataFrame) -> list[Row]:
    """With their copies under other products."""
    wanted = [mark.key[1] if mark.key else mark.review_id for mark in marks]
    names = F.broadcast(from_arrow(scores.sparkSession, pa.table({"name": wanted})))
    known = scores.select(
        "summary.link", F.explode(F.array(review_key(), "review_id")).alias("name")
    )
    links = F.broadcast(known.join(names, "name", "semi").select("link"))
    rows = scores.select(
        "product_id", "review_id", review_key().alias("key"), "summary.link", "sentences"
    )
    return to_arrow(rows.join(links, "link", "semi")).to_pylist()
