"""Reads a filled audit sheet: how its rows were drawn, and what they say of the corpus."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from sasi_core.errors import InputError
from sasi_core.evaluation.audits import Sample, estimates
from sasi_core.evaluation.metrics import SARCASTIC_LABEL
from sasi_core.evaluation.thresholds import Suggestion, suggest_threshold
from sasi_jobs.labelling.files import LabelFile, read_label_file
from sasi_jobs.labelling.sheet import AUDIT_DRAW, AUDIT_VERSION

_STRATA = ("flagged", "near", "rest")
_UNCHANGED = "Keep one draw in a file, and leave its last columns as `sasi label` wrote them."
_MILLION = 1e6


@dataclass(frozen=True)
class Audit:
    # `audit` or `paper`, of `reviews` or `sentences`.
    draw: str
    unit: str
    population: int
    sample: Sample
    # Of each row's likeliest sentence.
    probabilities: np.ndarray | None
    scoring_ids: list[str]
    # The judge's model, or None for people.
    read_by: str | None

    def estimates(self) -> dict[str, Any]:
        own = ("draw", "unit", "population", "scoring_ids", "read_by")
        return {
            **estimates(self.sample),
            "labelled": len(self.sample.truth),
            "mean_probability": self.sample.mean_chance,
            **{name: getattr(self, name) for name in own},
        }

    def suggestion(self, precision: float) -> Suggestion | None:
        if self.probabilities is None:
            return None
        return suggest_threshold(
            self.probabilities, self.sample.truth, self.sample.weights, precision
        )


def estimate_from_file(path: str) -> dict[str, Any]:
    return read_audit(read_label_file(path)).estimates()


def is_audit(file: LabelFile) -> bool:
    return "stratum_size" in file.cells.column_names or "draw" in file.cells.column_names


def is_of_reviews(file: LabelFile) -> bool:
    return "draw" in file.cells.column_names and AUDIT_DRAW in file.cells["draw"].to_pylist()


def read_audit(file: LabelFile) -> Audit:
    draw = _one(file, "draw", _cells(file, "draw"))
    if not (found := re.fullmatch(r"(audit|paper)-v(\d+)", draw)):
        raise InputError(f"{file.path}: draw is {draw!r}. {_UNCHANGED}")
    if int(found[2]) > AUDIT_VERSION:
        raise InputError(f"{file.path}: this sheet was drawn by a newer sasi. Upgrade to read it.")
    population = _one(file, "population", _counts(file, "population"))
    truth = file.rows["label"].to_numpy() >= SARCASTIC_LABEL
    unit, design = ("reviews", _by_weights) if draw == AUDIT_DRAW else ("sentences", _by_strata)
    ids, readers = (sorted(_filled(file, name)) for name in ("scoring_id", "read_by"))
    sample, probabilities = design(file, truth, population)
    return Audit(found[1], unit, population, sample, probabilities, ids, ", ".join(readers) or None)


def _by_weights(file: LabelFile, truth: np.ndarray, _: int) -> tuple[Sample, np.ndarray | None]:
    if (drawn := _one(file, "drawn", _counts(file, "drawn"))) < len(truth):
        raise InputError(f"{file.path}: it has more rows than were drawn. {_UNCHANGED}")
    weights = np.maximum(_counts(file, "weight_per_thousand") / 1000, 1) * drawn / len(truth)
    mean = _one(file, "mean_per_million", _shares(file, "mean_per_million"))
    sample = Sample(weights, _counts(file, "flags") > 0, truth, _shares(file, "per_million"), mean)
    return sample, _shares(file, "highest_per_million")


def _by_strata(
    file: LabelFile, truth: np.ndarray, population: int
) -> tuple[Sample, np.ndarray | None]:
    names, sizes = np.array(_cells(file, "stratum")), _counts(file, "stratum_size")
    size_of: dict[str, int] = {}
    for name, size, line in zip(names, sizes, file.cells["_line"], strict=True):
        if name not in _STRATA:
            raise InputError(f"{file.path}, line {line}: stratum is {str(name)!r}. {_UNCHANGED}")
        if size_of.setdefault(name, size) != size:
            raise InputError(f"{file.path}, line {line}: this row is of another draw. {_UNCHANGED}")
    if sum(size_of.values()) != population:
        raise InputError(
            f"{file.path}: the labelled rows stand for {sum(size_of.values()):,} of {population:,}"
            f" sentences (strata: {', '.join(sorted(size_of))}). Every stratum needs labelled rows."
        )
    labelled = Counter(names)
    if crowded := [name for name in size_of if labelled[name] > size_of[name]]:
        raise InputError(f"{file.path}: more {crowded[0]} rows than there are. {_UNCHANGED}")
    weights = sizes / [labelled[name] for name in names]
    if not (_filled(file, "per_million") and _filled(file, "stratum_per_million")):
        return Sample(weights, names == "flagged", truth), None
    chances, mean = _shares(file, "per_million"), weights @ _shares(file, "stratum_per_million")
    return Sample(weights, names == "flagged", truth, chances, float(mean / population)), chances


def _filled(file: LabelFile, column: str) -> set[str]:
    has_it = column in file.cells.column_names
    return set(file.cells[column].drop_null().to_pylist()) if has_it else set()


def _cells(file: LabelFile, column: str) -> list[str]:
    if column not in file.cells.column_names:
        raise InputError(
            f"{file.path}: not a sheet from `sasi label --audit`; it has no column {column!r}."
        )
    return [(cell or "").strip() for cell in file.cells[column].to_pylist()]


def _one(file: LabelFile, column: str, values: Any) -> Any:
    """What all rows of one draw have in common."""
    values = np.asarray(values).tolist()
    for value, line in zip(values, file.cells["_line"], strict=True):
        if value != values[0]:
            raise InputError(
                f"{file.path}, line {line}: its {column} is another draw's. {_UNCHANGED}"
            )
    return values[0]


def _counts(file: LabelFile, column: str) -> np.ndarray:
    """Whole numbers, though a spreadsheet may have grouped their digits or added decimals."""
    found = []
    for cell, line in zip(_cells(file, column), file.cells["_line"], strict=True):
        digits = re.sub(r"[.,'\s](?=\d{3}(\D|$))", "", re.sub(r"[.,]0{1,2}$", "", cell))
        if not digits.isdecimal() or len(digits) > 18:
            raise InputError(f"{file.path}, line {line}: {column} is {cell!r}. {_UNCHANGED}")
        found.append(int(digits))
    return np.array(found)


def _shares(file: LabelFile, column: str) -> np.ndarray:
    if (shares := _counts(file, column) / _MILLION).max() > 1:
        line = file.cells["_line"][shares.argmax()]
        raise InputError(f"{file.path}, line {line}: {column} is over a million. {_UNCHANGED}")
    return shares
