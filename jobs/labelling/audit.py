"""Reading a filled audit sheet, and estimating precision and recall from it."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from sasi_core.errors import InputError
from sasi_core.evaluation.metrics import SARCASTIC_LABEL
from sasi_core.evaluation.stratified import Stratum, estimate_corpus
from sasi_jobs.labelling.files import DESIGN_COLUMNS, LabelFile, read_label_file
from sasi_jobs.labelling.sheet import AUDIT_VERSION

_STRATA = ("flagged", "near", "rest")
_UNCHANGED = "Keep one draw in a file, and leave its last columns as `sasi label` wrote them."


@dataclass(frozen=True)
class Audit:
    """The design of a sample: `draw` is `audit` or `paper`, and there is a stratum per row."""

    draw: str
    stratum_of_row: np.ndarray
    strata: dict[str, Stratum]

    @property
    def flagged(self) -> np.ndarray:
        return self.stratum_of_row == "flagged"

    @property
    def weights(self) -> np.ndarray:
        """How many of the corpus's sentences each labelled row stands for."""
        weight = {name: stratum.size / stratum.labelled for name, stratum in self.strata.items()}
        return np.array([weight[name] for name in self.stratum_of_row])

    def estimates(self) -> dict[str, Any]:
        strata = list(self.strata.values())
        return {
            **estimate_corpus(strata),
            "sentences": len(self.stratum_of_row),
            "population": sum(stratum.size for stratum in strata),
            "draw": self.draw,
        }


def estimate_from_file(path: str) -> dict[str, Any]:
    """`precision` and `recall` (each `value`, `low`, `high`) of the scores that were audited."""
    return read_audit(read_label_file(path)).estimates()


def is_audit(file: LabelFile) -> bool:
    return "stratum_size" in file.cells.column_names or "draw" in file.cells.column_names


def read_audit(file: LabelFile) -> Audit:
    if missing := [name for name in DESIGN_COLUMNS if name not in file.cells.column_names]:
        raise InputError(
            f"{file.path}: not a sheet from `sasi label --audit`; it has no column {missing[0]!r}."
        )
    rows = file.cells.select([*DESIGN_COLUMNS, "_line"]).to_pylist()
    draws, sizes = set(), dict[str, int]()
    for row in rows:
        place = f"{file.path}, line {row['_line']}"
        draws.add((_draw(row, place), _count(row, "population", place)))
        if row["stratum"] not in _STRATA:
            raise InputError(f"{place}: stratum is {row['stratum']!r}. {_UNCHANGED}")
        size = _count(row, "stratum_size", place)
        if sizes.setdefault(row["stratum"], size) != size or len(draws) > 1:
            raise InputError(f"{place}: this row is of another draw. {_UNCHANGED}")
    draw, population = draws.pop()
    if sum(sizes.values()) != population:
        raise InputError(
            f"{file.path}: the labelled rows stand for {sum(sizes.values()):,} of {population:,}"
            f" sentences (strata: {', '.join(sorted(sizes))}). Every stratum needs labelled rows."
        )
    stratum_of_row = np.array([row["stratum"] for row in rows])
    labelled = Counter(stratum_of_row)
    if crowded := [name for name in sizes if labelled[name] > sizes[name]]:
        raise InputError(f"{file.path}: more {crowded[0]} rows than there are. {_UNCHANGED}")
    sarcastic = Counter(stratum_of_row[file.rows["label"].to_numpy() >= SARCASTIC_LABEL])
    strata = {
        name: Stratum(name == "flagged", sizes[name], labelled[name], sarcastic[name])
        for name in sorted(sizes)
    }
    return Audit(draw, stratum_of_row, strata)


def _draw(row: dict, place: str) -> str:
    found = re.fullmatch(r"([a-z]+)-v(\d+)", (row["draw"] or "").strip())
    if found and int(found[2]) > AUDIT_VERSION:
        raise InputError(f"{place}: this sheet was drawn by a newer sasi. Upgrade to read it.")
    if not found or found[1] not in ("audit", "paper"):
        raise InputError(f"{place}: draw is {row['draw']!r}. {_UNCHANGED}")
    return found[1]


def _count(row: dict, column: str, place: str) -> int:
    """A whole number, though a spreadsheet may have grouped its digits or added decimals."""
    cell = re.sub(r"[.,]0{1,2}$", "", (row[column] or "").strip())
    digits = re.sub(r"[.,'\s](?=\d{3}(\D|$))", "", cell)
    if not digits.isdecimal():
        raise InputError(f"{place}: {column} is {row[column]!r}. {_UNCHANGED}")
    return int(digits)
