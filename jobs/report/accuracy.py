"""How far a report's figures can be trusted: its models, and what an audit of them found."""

from collections.abc import Mapping
from typing import Any

from sasi_jobs.results import ModelSummary

# Precision and recall of the shipped models at their own thresholds, from docs/model-card.md.
MEASURED = {
    ("cascade-a2e1230c32e9", 0.3): {"precision": 0.55, "recall": 0.32},
    ("hybrid-4f21d26e6b75", 0.27): {"precision": 0.44, "recall": 0.20},
    ("deep-e1359b94dacd", 0.37): {"precision": 0.65, "recall": 0.39},
}


def describe_models(ids: list[str], scorings: Mapping[str, ModelSummary]) -> list[dict[str, Any]]:
    """`measured` is None for a model, a threshold or a screen that the model card does not have."""
    found = []
    for scoring_id in ids:
        model = scorings[scoring_id]
        own = {name: model.get(name) for name in ("method", "model_id", "threshold")}
        key = (model["model_id"], model.get("threshold", -1.0))
        measured = MEASURED.get(key) if model.get("screen") is None else None
        found.append(own | {"scoring_id": scoring_id, "measured": measured})
    return found


def correction(audit: dict[str, Any] | None, ids: list[str]) -> tuple[dict | None, list[str]]:
    """What turns an expected count into a true one, with its interval; or why there is nothing."""
    if not audit:
        return None, []
    if audit["scoring_ids"] and not set(ids) <= set(audit["scoring_ids"]):
        return None, [
            "The audit is of another model or threshold than these scores, so its precision may "
            "not hold here, and no count is corrected. Draw a new one with sasi label --audit."
        ]
    if not audit["mean_probability"]:
        return None, [
            "The audit sheet holds no probabilities, so no count is corrected. "
            "Draw a new one with sasi label --audit."
        ]
    return times(audit["sarcastic_share"], 1 / audit["mean_probability"]), []


def times(estimate: dict[str, float], factor: float) -> dict[str, float]:
    return {name: value * factor for name, value in estimate.items()}
