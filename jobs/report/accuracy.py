"""How far a report's share can be trusted: by what is known of its models, or by an audit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scipy import special

from sasi_jobs.results import ModelSummary

Range = dict[str, float]

# Precision and recall of the shipped models at their own thresholds, from docs/model-card.md.
MEASURED = {
    ("cascade-a2e1230c32e9", 0.3): {"precision": 0.55, "recall": 0.32},
    ("hybrid-4f21d26e6b75", 0.27): {"precision": 0.44, "recall": 0.20},
    ("deep-e1359b94dacd", 0.37): {"precision": 0.65, "recall": 0.39},
}
# The shipped models' `error_between_trades`: the root mean square of log(true / estimated share).
ERRORS = {"cascade": 0.43, "hybrid": 0.48, "deep": 0.41}
_JUDGES_ERROR, _UNMEASURED_ERROR = 0.2, 1.0
# A range in such errors. It is lopsided, as the models overrate the trades with little sarcasm.
_BELOW, _ABOVE = 1.55, 1.0
# An audit is stale once the corpus's size, or the model's estimate, has changed by this factor.
_MOST_GROWTH, _MOST_DRIFT = 1.5, 1.2


@dataclass(frozen=True)
class Correction:
    """What turns the model's estimate into the truth."""

    factor: Range
    # `model` or `audit`.
    basis: str

    def share(self, expected: float, reviews: int) -> Range:
        """With few reviews, the range is as wide as chance alone would make it."""
        found = times(self.factor, expected)
        if self.basis == "model":
            low = special.gammaincinv(expected + 0.5, 0.025)
            found["low"] = min(found["low"], low)
            found["high"] = max(found["high"], special.gammaincinv(expected + 0.5, 0.975))
        return {name: min(float(count) / reviews, 1.0) for name, count in found.items()}


def by_the_models(models: Sequence[ModelSummary], judged: float) -> Correction:
    """`judged` is the part of the summed probabilities that the judge or a person decided."""
    local = max(ERRORS.get(model["method"], _UNMEASURED_ERROR) for model in models)
    low = math.exp(-(1 - judged) * _BELOW * local - judged * _JUDGES_ERROR)
    high = math.exp((1 - judged) * _ABOVE * local + judged * _JUDGES_ERROR)
    return Correction({"value": 1.0, "low": low, "high": high}, "model")


def by_an_audit(audit: Mapping[str, Any]) -> Correction:
    return Correction(times(audit["sarcastic_share"], 1 / audit["mean_probability"]), "audit")


def why_stale(audit: Mapping[str, Any], ids: list[str], reviews: int, mean: float) -> str | None:
    """Of an audit, given the whole corpus's scoring ids, its size and its mean chance."""
    if not audit["mean_probability"]:
        return "its sheet holds no probabilities"
    if audit["scoring_ids"] and not set(ids) <= set(audit["scoring_ids"]):
        return "it is of another model, judge or threshold than these scores"
    if audit["unit"] != "reviews":
        return None
    if not 1 / _MOST_GROWTH <= reviews / audit["population"] <= _MOST_GROWTH:
        return f"the corpus had {audit['population']:,} reviews then, and has {reviews:,} now"
    if not 1 / _MOST_DRIFT <= mean / audit["mean_probability"] <= _MOST_DRIFT:
        return "the scores have shifted since"
    return None


def describe_models(ids: list[str], scorings: Mapping[str, ModelSummary]) -> list[dict[str, Any]]:
    """`measured` is None for settings that the model card does not have."""
    found = []
    for scoring_id in ids:
        model = scorings[scoring_id]
        own = {name: model.get(name) for name in ("method", "model_id", "threshold", "judge")}
        is_as_shipped = model.get("screen") is None and not model.get("judge")
        measured = MEASURED.get((model["model_id"], model.get("threshold", -1.0)))
        found.append(
            own | {"scoring_id": scoring_id, "measured": measured if is_as_shipped else None}
        )
    return found


def times(estimate: Mapping[str, float], factor: float) -> Range:
    return {name: value * factor for name, value in estimate.items()}
