"""Adapts a shipped `hybrid` or `deep` to the user's corpus and seed."""

from typing import Any

from sasi_core.models.base.model import Model
from sasi_core.models.hybrid.adaptation import CorpusFindings, adapt_hybrid
from sasi_core.models.hybrid.model import HybridModel

__all__ = ["CorpusFindings", "adapt"]


def adapt(model: Model, findings: CorpusFindings, provenance: dict[str, Any]) -> Model:
    provenance = provenance | {"adapted_from": model.model_id}
    if isinstance(model, HybridModel):
        return adapt_hybrid(model, findings, provenance)
    from sasi_core.models.deep.adaptation import adapt_deep
    from sasi_core.models.deep.model import DeepModel

    assert isinstance(model, DeepModel)
    return adapt_deep(model, findings, provenance)
