"""Adapts a shipped `cascade`, `hybrid` or `deep` to the words of the user's corpus."""

from typing import Any

from sasi_core.models.base.model import Model
from sasi_core.models.hybrid.adaptation import CorpusFindings, adapt_hybrid
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.models.network.model import NetworkModel


def adapt(model: Model, findings: CorpusFindings, provenance: dict[str, Any]) -> Model:
    provenance = provenance | {"adapted_from": model.model_id}
    if isinstance(model, NetworkModel):
        return model.with_hybrid(adapt_hybrid(model.hybrid, findings, {}), provenance)
    assert isinstance(model, HybridModel)
    return adapt_hybrid(model, findings, provenance)
