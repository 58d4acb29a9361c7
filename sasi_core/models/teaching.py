"""Fits a model's correction to labelled sentences, with regard to how they were drawn.

People label what looks sarcastic, or only what is wrong. So their labels may change the ranking,
but never raise the corpus's base rate. The judge reads all that passes a screen, which is a
choice by the score alone, and so its verdicts set the level too.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np
import pyarrow as pa
from scipy import optimize, special
from sklearn.metrics import average_precision_score
from threadpoolctl import threadpool_limits

from sasi_core.errors import InputError
from sasi_core.evaluation.groups import text_key
from sasi_core.judge.passages import LONGEST_SENTENCE
from sasi_core.models.base import correction, ngrams
from sasi_core.models.base.contents import Contents
from sasi_core.models.base.learning import Rows, fit_correction, stacked
from sasi_core.models.base.model import Model, Options
from sasi_core.models.base.reviews import stars_of
from sasi_core.models.base.signals import logistic
from sasi_core.models.loading import from_contents
from sasi_core.text.sentences import Sentences, chunks, prepare, split_reviews

# A review's `labels`. A target is the chance of sarcasm, and `is_fair` says that it is the judge's.
LABEL = pa.struct([("text", pa.string()), ("target", pa.float64()), ("is_fair", pa.bool_())])

FOLDS = 5
# How far a word, and a run of two or three, may move. Runs carry a trade's idioms.
_WORD_SPREAD, _RUN_SPREAD = 1.0, 2.0
# The corpus's other sentences hold their scores as firmly as this many sarcastic ones would.
_ANCHOR_WEIGHT, _MOST_ANCHOR_IMPORTANCE = 1200, 10
# The sarcastic sentences that it takes for the judge's verdicts to set the level.
_ENOUGH_FAIR = 30
_NOISE = 2  # standard errors


class Trial(TypedDict):
    sentences: int
    sarcastic: int
    # Of sentences that were held back with their reviews. With one class there is no precision.
    average_precision_before: float | None
    average_precision_after: float | None
    loss_before: float
    loss_after: float
    # Of those labelled sincere, by the finished model.
    wrong_flags_before: int
    wrong_flags_after: int
    seed_used: bool


def uncorrected(model: Model) -> Model:
    contents = model.contents
    if correction.ARRAY not in contents.arrays:
        return model
    arrays, fitted = dict(contents.arrays), dict(contents.fitted)
    del arrays[correction.ARRAY], fitted[correction.ARRAY]
    return _like(model, replace(contents, arrays=arrays, fitted=fitted))


def teach(
    model: Model, reviews: pa.Table, lone: pa.Table, corpus: pa.Table, provenance: dict[str, Any]
) -> Model:
    """`reviews` have `labels`, `lone` sentences a `target`, and `corpus` is a sample of reviews.

    The provenance gains a `trial`. A correction that is no better is left out.
    """
    model = uncorrected(model)
    labelled, is_fair, owners, keys = _labelled(model, reviews, lone)
    anchors, folds = _anchors(model, corpus, keys), _folds(owners)
    sets_level = labelled.targets[is_fair].sum() >= _ENOUGH_FAIR
    drawn = _as_drawn(labelled, ~is_fair if sets_level else np.ones_like(is_fair))
    # One half is held in place, and the other shows what became of the corpus.
    held, watched = (anchors.take(np.arange(len(anchors.logits)) % 2 == n) for n in (0, 1))
    spreads = _spreads(labelled)

    def fitted(among: np.ndarray) -> tuple[np.ndarray, float]:
        if sets_level:
            rows, fair = drawn.take(among), drawn.take(among & is_fair)
            level = _level(fair.logits, fair.targets.sum())
            return fit_correction([replace(rows, logits=rows.logits + level)], spreads), level
        weights = fit_correction([drawn.take(among), held], spreads)
        level = _level(watched.logits + watched.features @ weights, watched.targets.sum())
        return weights, min(level, 0.0)

    with threadpool_limits(1):  # threads would change the order of sums, and so the model_id
        moves = np.zeros(len(folds))
        for back in (folds == number for number in np.unique(folds)):
            weights, level = fitted(~back)
            moves[back] = labelled.features[back] @ weights + level
        weights, level = fitted(np.ones(len(folds), bool))
    if sets_level:  # A fit is surer of the sentences that it has seen than of new ones.
        level += _level((labelled.logits + moves)[is_fair], labelled.targets[is_fair].sum())
    final = labelled.logits + labelled.features @ weights + level
    trial = _trial(labelled, drawn.logits, moves, final, model.threshold)
    contents = replace(model.contents, provenance=provenance | {"trial": trial})
    if trial["seed_used"]:
        steps = np.rint(weights / ngrams.STEP).clip(-32767, 32767).astype(np.int16)
        contents = replace(
            contents,
            arrays=contents.arrays | {correction.ARRAY: steps},
            fitted=contents.fitted | {correction.ARRAY: round(level, 4)},
        )
    return _like(model, contents)


def _like(model: Model, contents: Contents) -> Model:
    return from_contents(contents, Options(**model.options, base_model=model.base_folder))


def _rows(model: Model, table: pa.Table, sentences: Sentences) -> Rows:
    """Each with the model's own probability as its target."""
    chances = model.predict(sentences, stars_of(table)).probability.clip(1e-6, 1 - 1e-6)
    features = correction.features(sentences.tokens)
    return Rows(features, special.logit(chances), chances, np.ones(len(chances)))


def _keys(sentences: Sentences) -> list[str]:
    return [text_key(text[:LONGEST_SENTENCE]) for text in sentences.texts.to_arrow().to_pylist()]


def _labelled(
    model: Model, reviews: pa.Table, lone: pa.Table
) -> tuple[Rows, np.ndarray, list[str], set[str]]:
    """The rows, whether each is fair, the text of its review, and their wordings."""

    def parts() -> Iterator[tuple[Rows, list[dict[str, Any]]]]:
        for part in chunks(reviews) if len(reviews) else ():
            sentences, own = split_reviews(part), part.to_pylist()
            # A person's word comes last, and so stands.
            known = [
                {
                    text_key(label["text"][:LONGEST_SENTENCE]): label
                    for label in sorted(review["labels"], key=lambda x: not x["is_fair"])
                }
                for review in own
            ]
            pairs = list(zip(sentences.row_of, _keys(sentences), strict=True))
            found = [
                known[row][key] | {"key": key, "owner": own[row]["text"] or key}
                for row, key in pairs
                if key in known[row]
            ]
            is_labelled = np.array([key in known[row] for row, key in pairs], bool)
            yield _rows(model, part, sentences).take(is_labelled), found
        if len(lone):
            sentences = prepare(lone)
            found = [
                row | {"is_fair": False, "key": key, "owner": row.get("review_id") or key}
                for row, key in zip(lone.to_pylist(), _keys(sentences), strict=True)
            ]
            yield _rows(model, lone, sentences), found

    both = list(parts())
    if not (labels := [label for _, found in both for label in found]):
        raise InputError("No labelled sentence is in a stored English review, so none can teach.")
    targets, is_fair = (np.array([x[name] for x in labels]) for name in ("target", "is_fair"))
    rows = replace(stacked([rows for rows, _ in both]), targets=targets)
    return rows, is_fair, [x["owner"] for x in labels], {x["key"] for x in labels}


def _anchors(model: Model, corpus: pa.Table, labelled: set[str]) -> Rows:
    sentences = split_reviews(corpus)
    others = np.array([key not in labelled for key in _keys(sentences)], bool)
    rows = _rows(model, corpus, sentences).take(others)
    importance = min(2 * _ANCHOR_WEIGHT / max(rows.targets.sum(), 1), _MOST_ANCHOR_IMPORTANCE)
    return replace(rows, importance=importance * rows.importance)


def _folds(owners: list[str]) -> np.ndarray:
    return np.array([zlib.crc32(owner.encode()) % FOLDS for owner in owners])


def _as_drawn(rows: Rows, chosen: np.ndarray) -> Rows:
    """Where the `chosen` hold more sarcasm than the model expects, that is put down to the choice,
    as in a case-control study."""
    targets = rows.targets[chosen]
    if len(set(targets >= 0.5)) < 2:
        return rows
    offset = max(0, _level(rows.logits[chosen], targets.sum()))
    return replace(rows, logits=rows.logits + offset * chosen)


def _spreads(labelled: Rows) -> np.ndarray:
    """A sentence's n-grams come as word, pair and triple in turn, and end with two of its close."""
    matrix = labelled.features
    sizes = np.diff(matrix.indptr)
    places = np.arange(matrix.nnz) - np.repeat(matrix.indptr[:-1], sizes)
    spreads = np.full(matrix.shape[1], _RUN_SPREAD)
    spreads[matrix.indices[places % 3 == 0]] = _WORD_SPREAD
    return spreads


def _level(logits: np.ndarray, total: float) -> float:
    """What to add to the logits for their probabilities to sum to `total`."""
    if not 0 < total < len(logits):
        return 0.0
    return float(optimize.brentq(lambda by: logistic(logits + by).sum() - total, -60, 60))


def _trial(
    labelled: Rows, drawn: np.ndarray, moves: np.ndarray, final: np.ndarray, threshold: float
) -> Trial:
    targets, truth = labelled.targets, labelled.targets > 0.4
    before, after = (np.logaddexp(0, x) - targets * x for x in (drawn, drawn + moves))
    # A few hundred labels seldom show a gain on other reviews, but they do show harm.
    is_harmless = (after - before).mean() <= _NOISE * (after - before).std() / len(truth) ** 0.5
    flags = [logistic(logits) >= threshold for logits in (labelled.logits, final)]
    mends = (flags[1] != truth).sum() < (flags[0] != truth).sum()

    def precision(logits: np.ndarray) -> float | None:
        return round(average_precision_score(truth, logits), 4) if len(set(truth)) > 1 else None

    return Trial(
        sentences=len(truth),
        sarcastic=int(truth.sum()),
        average_precision_before=precision(labelled.logits),
        average_precision_after=precision(labelled.logits + moves),
        loss_before=round(float(before.mean()), 4),
        loss_after=round(float(after.mean()), 4),
        wrong_flags_before=int((flags[0] & ~truth).sum()),
        wrong_flags_after=int((flags[1] & ~truth).sum()),
        seed_used=bool(after.mean() < before.mean() or (is_harmless and mends)),
    )
