"""Models and baselines side by side on the same labelled rows: the paper's Table 3."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sasi_core.evaluation.baseline import low_rated, star_sentiment
from sasi_core.evaluation.bootstrap import RESAMPLES, Estimate, estimate, resample
from sasi_core.evaluation.groups import Groups, group_rows
from sasi_core.evaluation.metrics import SARCASTIC_LABEL, Ranking, flag_metrics


@dataclass(frozen=True)
class Gold:
    """What predictions are measured against. A weight is how many rows a row stands for."""

    truth: np.ndarray
    low_rated: np.ndarray
    weights: np.ndarray
    groups: Groups

    @classmethod
    def of(cls, labelled: pa.Table, weights: np.ndarray | None = None) -> "Gold":
        return cls(
            truth=labelled["label"].to_numpy() >= SARCASTIC_LABEL,
            low_rated=low_rated(labelled["rating"]),
            weights=np.ones(len(labelled)) if weights is None else weights,
            groups=group_rows(labelled),
        )


@dataclass(frozen=True)
class Prediction:
    """One method's answers. A baseline has only flags; a review has no text probability."""

    name: str
    flagged: np.ndarray
    probability: np.ndarray | None = None
    text_probability: np.ndarray | None = None

    @classmethod
    def of(cls, name: str, scored: pa.Table) -> "Prediction":
        """From a model's scored sentences or reviews. A row with nothing to score counts as 0."""
        probabilities = {
            column: scored[column].fill_null(0.0).to_numpy()
            for column in ("probability", "text_probability")
            if column in scored.column_names
        }
        flagged = np.asarray(scored["is_sarcastic"].fill_null(False), dtype=bool)
        return cls(name, flagged, **probabilities)


def baselines(labelled: pa.Table, *, reviews: bool) -> list[Prediction]:
    """What the stars give without a model. Nothing when no row has a rating."""
    texts, ratings = labelled["text"], labelled["rating"]
    if ratings.null_count == len(ratings):
        return []
    if not reviews:
        return [Prediction("star-sentiment", star_sentiment(texts, ratings))]
    whole = pc.binary_join_element_wise(labelled["title"], texts, " ", null_handling="replace")
    return [
        Prediction("star-sentiment", star_sentiment(whole, ratings)),
        Prediction("1-3 stars", low_rated(ratings)),
    ]


def measure(
    gold: Gold, prediction: Prediction, resamples: int = RESAMPLES
) -> dict[str, np.ndarray]:
    """Every metric that the prediction allows, on the rows and on their resamples."""
    overall, by_text = (
        None if scores is None else Ranking(gold.truth, scores)
        for scores in (prediction.probability, prediction.text_probability)
    )

    def metrics(drawn: np.ndarray) -> dict[str, float]:
        weights = drawn * gold.weights
        found = flag_metrics(gold.truth, prediction.flagged, weights)
        if overall:
            found["f1_at_true_count"] = overall.f1_at_true_count(weights)
            found["auc"] = overall.auc(weights)
        if by_text:
            found["text_auc"] = by_text.auc(weights)
            found["text_auc_low_rated"] = by_text.auc(weights * gold.low_rated)
        return found

    return resample(metrics, gold.groups.codes, resamples)


def estimates(measured: dict[str, np.ndarray]) -> dict[str, Estimate]:
    return {name: estimate(values) for name, values in measured.items()}


def differences(
    measured: dict[str, np.ndarray], reference: dict[str, np.ndarray]
) -> dict[str, Estimate]:
    """One model less another, resample by resample: far tighter than comparing two intervals."""
    return estimates({name: measured[name] - reference[name] for name in measured})
