"""What every model shares: its identity, and the way from texts to tables of scores."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from sasi_core import schema
from sasi_core.errors import InputError
from sasi_core.judge.passages import judge_id
from sasi_core.models.base import correction
from sasi_core.models.base.contents import Contents
from sasi_core.models.base.reviews import as_ratings, as_reviews, column, languages_of, stars_of
from sasi_core.patterns.word_classes import WordClasses
from sasi_core.text.language import is_foreign
from sasi_core.text.sentences import TEXT_VERSION, Sentences, chunks, prepare, split_reviews
from sasi_core.text.strings import Texts, as_arrow

if TYPE_CHECKING:
    from sasi_core.irony.rewriter import Rewriter

_KINDS, _MODEL = pa.array(["snark", "irony"]), pa.array(["model"])


@dataclass(frozen=True)
class Options:
    """How a model is used, as against what it learnt."""

    threshold: float | None = None
    screen: float | None = None
    interpret: bool = False
    base_model: str | None = None
    # The large model that reads after it. A job does the asking.
    judge: str | None = None


class Scores(NamedTuple):
    probability: np.ndarray
    text_probability: np.ndarray
    # Whether a sentence, if sarcastic, is irony and not snark. None if the model cannot tell.
    is_irony: np.ndarray | None = None
    # One per input row, where it is not that of the row's most probable sentence.
    review_probability: np.ndarray | None = None

    def without(self, rows: np.ndarray, sentences: Sentences) -> "Scores":
        """NaN for the input rows that are marked."""
        own, text = (np.where(rows[sentences.row_of], np.nan, values) for values in self[:2])
        review = self.review_probability
        return Scores(
            own, text, self.is_irony, None if review is None else np.where(rows, np.nan, review)
        )


def per_review(reduce: np.ufunc, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Reduces each review's sentences; NaN for a review that has none."""
    filled = np.diff(starts) > 0
    result = np.full((len(filled), *values.shape[1:]), np.nan)
    result[filled] = reduce.reduceat(values, starts[:-1][filled], axis=0)
    return result


class Model(ABC):
    classes: WordClasses
    has_screen = False

    def __init__(self, contents: Contents, options: Options | None = None) -> None:
        options = options or Options()
        for name in ("threshold", "screen"):
            if (value := getattr(options, name)) is not None and not 0 <= value <= 1:
                raise InputError(f"{name} is a probability, from 0 to 1, not {value}")
        if options.screen is not None and not self.has_screen:
            raise InputError(f"screen applies to cascade and deep only, not to {contents.method}")
        self.contents, self.method, self.model_id = contents, contents.method, contents.model_id
        own = contents.settings["threshold"]
        self.threshold = float(own if options.threshold is None else options.threshold)
        self.screen = None if options.screen is None else float(options.screen)
        self.interpret = options.interpret
        self.judge, self.base_folder = options.judge, options.base_model
        self._interpretation = None
        if self.interpret:
            from sasi_core.irony import annotation

            annotation.require_extra()
            self._interpretation = annotation.VERSION
        self.scoring_id_in_format_1 = self._scoring_id("1" if self.interpret else None, 1)

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("threshold", "screen", "interpret", "judge")}

    @property
    def scoring_id(self) -> str:
        judge = [judge_id(self.judge)] if self.judge else []
        return self._scoring_id(self._interpretation, TEXT_VERSION, *judge)

    def judged_by(self, judge: str | None) -> Self:
        judged = copy(self)
        judged.judge = judge
        return judged

    def _scoring_id(self, *versions: object) -> str:
        scoring = [self.model_id, self.threshold, self.screen, *versions]
        return hashlib.sha256(json.dumps(scoring).encode()).hexdigest()[:16]

    def __repr__(self) -> str:
        return f"<sasi model {self.model_id}, threshold {self.threshold:g}>"

    @cached_property
    def files(self) -> Mapping[str, bytes]:
        """The stored form, by file name."""
        return self.contents.to_files()

    def runtime_files(self) -> dict[str, bytes]:
        """All that a worker with no network needs to score."""
        return {**self.files, **(self._rewriter_files() if self.interpret else {})}

    def _rewriter_files(self) -> Mapping[str, bytes]:
        from sasi_core.irony import rewriter

        is_sent = any(name.startswith(rewriter.PREFIX) for name in self.files)
        return self.files if is_sent else rewriter.runtime_files(self.base_folder)

    @cached_property
    def _rewriter(self) -> "Rewriter":
        from sasi_core.irony.rewriter import Rewriter

        return Rewriter(self._rewriter_files())

    def predict(self, sentences: Sentences, ratings: np.ndarray) -> Scores:
        """`ratings` has an entry per input row: 1 to 5, or NaN."""
        scores, contents = self._predict(sentences, ratings), self.contents
        if (weights := contents.arrays.get(correction.ARRAY)) is None:
            return scores
        by = correction.shifts(weights, contents.fitted[correction.ARRAY], sentences.tokens)
        own, text = (correction.shifted(values, by) for values in scores[:2])
        return Scores(own, text, scores.is_irony)

    @abstractmethod
    def _predict(self, sentences: Sentences, ratings: np.ndarray) -> Scores:
        """Before any correction."""

    def text_logits(self, sentences: Sentences) -> np.ndarray:
        unrated = np.full(len(sentences.starts) - 1, np.nan)
        chances = self.predict(sentences, unrated).text_probability.clip(1e-12, 1 - 1e-12)
        return np.log(chances / (1 - chances))

    @abstractmethod
    def evidence(self, sentences: Sentences) -> list[dict[str, Any]]:
        """Per sentence, what moved its score."""

    def score_sentences(self, texts: Texts, ratings: Iterable[Any] | None = None) -> pa.Table:
        """A row per text, in order. A text is not split."""
        if isinstance(texts, str):
            raise InputError("score_sentences takes a list of texts; put a single one in a list")
        rows = pa.table({"text": as_arrow(texts)})
        if ratings is not None:
            stars = as_ratings(ratings)
            if len(stars) != len(rows):
                raise InputError(f"there are {len(rows):,} texts but {len(stars):,} ratings")
            rows = rows.append_column("rating", stars)
        return self.score_rows(rows)

    def score_rows(self, rows: pa.Table) -> pa.Table:
        """`score_sentences` for a table, which may also have `is_title` and product names."""
        return pa.concat_tables(self._score(part, prepare(part))[0] for part in chunks(rows))

    def score_reviews(self, reviews: Any, *, columns: Mapping[str, str] | None = None) -> pa.Table:
        """A row per review of an Arrow table or a pandas frame, in order, with its scored
        sentences as a list. `columns` names those that are not called by their roles."""
        return pa.concat_tables(map(self._nested, chunks(as_reviews(reviews, columns))))

    def score_flat(self, reviews: pa.Table) -> pa.Table:
        """A row per sentence, with its review's columns."""
        return pa.concat_tables(map(self._flat, chunks(as_reviews(reviews))))

    def _flat(self, reviews: pa.Table) -> pa.Table:
        sentences = split_reviews(reviews)
        own = [column(reviews, n).take(sentences.row_of) for n in schema.FLAT_SENTENCE.names[:4]]
        codes = languages_of(reviews)
        *scored, kind, by, about = self._score(reviews, sentences, is_foreign(codes))[0].columns
        last = [*self._identity(len(sentences)), kind, codes.take(sentences.row_of), by, about]
        return pa.table([*own, *scored, *last], schema.FLAT_SENTENCE)

    def _score(
        self, rows: pa.Table, sentences: Sentences, foreign: np.ndarray | None = None
    ) -> tuple[pa.Table, Scores]:
        scores = self.predict(sentences, stars_of(rows))
        if foreign is not None and foreign.any():
            scores = scores.without(foreign, sentences)
        texts, flagged = sentences.texts.to_arrow(), scores.probability >= self.threshold
        numbers = (pa.array(x, from_pandas=True) for x in (1 + 4 * scores.probability, *scores[:2]))
        columns = [sentences.positions, texts, *numbers, flagged]
        if self.interpret and flagged.any():
            readings = self._interpreted(rows, sentences, scores, np.flatnonzero(flagged))
            columns += readings.take(pa.array(np.cumsum(flagged) - 1, mask=~flagged)).columns
        else:
            columns += [pa.nulls(len(texts), field.type) for field in schema.INTERPRETATION]
        kinds = about = pa.nulls(len(texts), pa.string())
        if scores.is_irony is not None:
            kinds = _KINDS.take(pa.array(scores.is_irony.astype(np.int8), mask=~flagged))
        unscored = np.isnan(scores.probability)
        by = _MODEL.take(pa.array(np.zeros(len(texts), np.int8), mask=unscored))
        return pa.table([*columns, kinds, by, about], schema.SCORED_SENTENCE), scores

    def _interpreted(
        self, rows: pa.Table, sentences: Sentences, scores: Scores, flagged: np.ndarray
    ) -> pa.Table:
        from sasi_core.irony.annotation import annotate

        def are_flagged(texts: list[str], numbers: list[int]) -> np.ndarray:
            stars = stars_of(rows)[sentences.row_of[numbers]]
            found = self.predict(prepare(pa.table({"text": texts})), stars)
            return found.probability >= self.threshold

        ironic = flagged if scores.is_irony is None else flagged[scores.is_irony[flagged]]
        return annotate(self._rewriter, sentences, flagged, ironic, are_flagged)

    def _identity(self, rows: int) -> list[pa.Array]:
        return [pa.repeat(self.model_id, rows), pa.repeat(self.scoring_id, rows)]

    def _nested(self, reviews: pa.Table) -> pa.Table:
        sentences = split_reviews(reviews)
        codes = languages_of(reviews)
        scored, scores = self._score(reviews, sentences, is_foreign(codes))
        flagged = scores.probability >= self.threshold
        probability = scores.review_probability
        if probability is None:
            probability = per_review(np.maximum, scores.probability, sentences.starts)
        parts = [part.combine_chunks() for part in scored.columns]
        structs = pa.StructArray.from_arrays(parts, fields=list(schema.SCORED_SENTENCE))
        columns = [
            *(column(reviews, name) for name in schema.SCORED_REVIEW.names[:4]),
            pa.array(probability, from_pandas=True),
            np.bincount(sentences.row_of[flagged], minlength=len(reviews)) > 0,
            *self._identity(len(reviews)),
            pa.ListArray.from_arrays(sentences.starts.astype(np.int32), structs),
            codes,
        ]
        return pa.table(columns, schema.SCORED_REVIEW)
