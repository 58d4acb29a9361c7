"""Adapts a shipped `hybrid` or `deep` to the user's corpus and seed."""

from typing import Any

from sasi_core.models.hybrid.adaptation import Lessons, adapt_hybrid
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.models.model import Model

__all__ = ["Lessons", "adapt"]


def adapt(model: Model, lessons: Lessons, provenance: dict[str, Any]) -> Model:
    provenance = provenance | {"adapted_from": model.model_id}
    if isinstance(model, HybridModel):
        return adapt_hybrid(model, lessons, provenance)
    from sasi_core.models.deep.adaptation import adapt_deep
    from sasi_core.models.deep.model import DeepModel

    assert isinstance(model, DeepModel)
    return adapt_deep(model, lessons, provenance)
